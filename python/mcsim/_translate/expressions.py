"""The expressions of one call of a function."""

import abc
import ast
import builtins
import contextlib
import operator
import types
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Self

from .arrays import MOST_LOCAL_ITEMS, ONLY_NUMBERS, build
from .calls import Caller
from .copies import changeable
from .draws import name_tally
from .flow import branch
from .known import compute, constant, is_known, opened
from .liveness import names_read, names_written
from .numbers import negation
from .plain_calls import guarded
from .sequences import GROWS, Then, for_each, get_item, itself, sequence_of, unpack
from .source import outer_values
from .values import (
    NOTHING,
    UNASSIGNED,
    Closure,
    Failed,
    Fixed,
    Generator,
    Maybe,
    NotForPython,
    Random,
    Refusal,
    Value,
    examples,
    kind_of,
    point_values,
)
from .writer import Writer

OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod, ast.Pow: operator.pow, ast.MatMult: operator.matmul,
    ast.BitAnd: operator.and_, ast.BitOr: operator.or_, ast.BitXor: operator.xor, ast.LShift: operator.lshift,
    ast.RShift: operator.rshift, ast.USub: operator.neg, ast.UAdd: operator.pos, ast.Invert: operator.invert,
    ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge, ast.Eq: operator.eq,
    ast.NotEq: operator.ne, ast.Is: operator.is_, ast.IsNot: operator.is_not,
}  # fmt: skip

Comprehension = ast.ListComp | ast.GeneratorExp | ast.DictComp | ast.SetComp


class Expressions(Caller):
    """A frame: the path in hand has its variables, under (frame, name)."""

    def __init__(self, w: Writer, function: types.FunctionType, names: frozenset[str], parent: "Self | None") -> None:
        super().__init__(w)
        # The Python function that this is, or is written within.
        self.function, self.names, self.parent = function, names, parent
        self.outer: dict[str, Any] = parent.outer if parent else function.__globals__ | outer_values(function)

    @abc.abstractmethod
    def assign(self, target: ast.expr, value: Value) -> None: ...

    def go_to(self, node: ast.expr | ast.stmt) -> None:
        self.w.place = (self.function.__code__.co_filename, node.lineno)

    def evaluate(self, node: ast.expr, then: Then = itself) -> Value:
        """then(its value). get_item says why that is not left to the caller."""
        w = self.w
        place, outer, site = w.place, w.site, (*w.site, node)
        self.go_to(node)
        w.site = site

        def finish(value: Value) -> Value:
            w.site = site
            if site in w.lessons.changed and is_known(w, value):
                value = changeable(w, value, site)
            w.place, w.site = place, outer
            return then(value)

        match node:
            case ast.Attribute():
                return self.evaluate(node.value, lambda owner: finish(self.attribute(owner, node.attr)))
            case ast.Subscript():
                return self.evaluate(node.value, lambda whole: get_item(w, whole, self.evaluate(node.slice), finish))
            case ast.Call():
                value = self.evaluate(node.func, lambda callee: self._evaluate_call(node, callee))
                return finish(value)
        return finish(self._evaluate(node))

    def _evaluate(self, node: ast.expr) -> Value:
        w = self.w
        match node:
            case ast.Constant():
                return node.value
            case ast.Name():
                return self.read(node.id)
            case ast.Slice():
                return slice(*(each and self.evaluate(each) for each in (node.lower, node.upper, node.step)))
            case ast.Tuple():
                return tuple(self._evaluate_all(node.elts))
            case ast.List():
                return w.new_list(self._evaluate_all(node.elts))
            case ast.Dict():
                return w.new_record(dict, self._evaluate_pairs(list(zip(node.keys, node.values, strict=True))))
            case ast.UnaryOp(op=ast.Not()):
                return negation(w, self.truth(self.evaluate(node.operand)))
            case ast.UnaryOp():
                return self.operate(OPERATORS[type(node.op)], self.evaluate(node.operand))
            case ast.BinOp():
                return self.operate(OPERATORS[type(node.op)], self.evaluate(node.left), self.evaluate(node.right))
            case ast.BoolOp():
                return self._short_circuit(isinstance(node.op, ast.And), node.values, self.evaluate)
            case ast.Compare():
                return self._compare(self.evaluate(node.left), list(zip(node.ops, node.comparators, strict=True)))
            case ast.IfExp():
                return branch(
                    w, self.test(node.test), lambda: self.evaluate(node.body), lambda: self.evaluate(node.orelse)
                )
            case ast.NamedExpr():
                self.assign(node.target, value := self.evaluate(node.value))
                return value
            case ast.Lambda():
                return self.closure(node)
        return self._evaluate_rest(node)

    def _evaluate_rest(self, node: ast.expr) -> Value:
        if isinstance(node, ast.Yield | ast.YieldFrom | ast.Await):
            raise Refusal("a sampler cannot yield or await; use a loop, or a generator expression")
        # A lambda among the items would have to see later changes to the variables.
        if not isinstance(getattr(node, "elt", None), ast.Lambda):
            with contextlib.suppress(NotForPython):
                if (known := self.in_python(node)) is not None:
                    return known[0]
        if isinstance(node, ast.GeneratorExp):
            return self._generator(node, node.elt)
        if isinstance(node, ast.DictComp):
            pairs = unpack(
                self.w, self._generator(node, ast.copy_location(ast.Tuple([node.key, node.value], ast.Load()), node))
            )
            return self.w.new_record(dict, {constant(key, "a dict's key"): value for key, value in pairs})
        if isinstance(node, ast.ListComp):
            return self._list(node)
        raise Refusal("text and sets cannot depend on the draws; use numbers, and tuples")

    def test(self, node: ast.expr) -> Value:
        """Its truth. The operands of `and` and `or` need then not be alike."""
        if isinstance(node, ast.BoolOp):
            return self._short_circuit(isinstance(node.op, ast.And), node.values, self.test)
        return self.truth(self.evaluate(node))

    def frame_of(self, name: str) -> "Self | None":
        return self if name in self.names else self.parent and self.parent.frame_of(name)

    def read(self, name: str) -> Value:
        w, frame = self.w, self.frame_of(name)
        if frame is None:
            scope = self.outer if name in self.outer else vars(builtins)
            if name not in scope:
                raise NameError(f"name {name!r} is not defined")
            name_tally(w, scope[name], name)
            return scope[name]
        value = w.path.slots.get((frame, name), UNASSIGNED)
        if value is not UNASSIGNED and value is not NOTHING and not isinstance(value, Maybe):
            return value
        error = UnboundLocalError(f"{name} is read before it is assigned")
        assigned = value.assigned if isinstance(value, Maybe) else w.path.doomed
        if isinstance(assigned, Random):
            w.check(negation(w, assigned), UnboundLocalError, str(error))
        else:
            w.fail_at(tuple(not each for each in point_values(assigned)), error)
        return value.value if isinstance(value, Maybe) and value.value is not NOTHING else Fixed([Failed(error)])

    def _evaluate_all(self, nodes: list[ast.expr]) -> list[Value]:
        values = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                values += unpack(self.w, self.evaluate(node.value))
            else:
                values.append(self.evaluate(node))
        return values

    def _evaluate_pairs(self, pairs: list[tuple[ast.expr | str | None, ast.expr]]) -> dict[Any, Value]:
        """A pair without a key is a dict to spread."""
        items: dict[Any, Value] = {}
        for key, node in pairs:
            if key is None:
                items |= (opened(self.w, self.evaluate(node)) or (dict, {}))[1]
            else:
                name = key if isinstance(key, str) else constant(self.evaluate(key), "a dict's key")
                items[name] = self.evaluate(node)
        return items

    def _evaluate_call(self, node: ast.Call, callee: Value) -> Value:
        if callee is print:
            # Only a replay prints. Its text is left alone, since that may show random values.
            for each in node.args:
                for part in each.values if isinstance(each, ast.JoinedStr) else [each]:
                    self.evaluate(part.value if isinstance(part, ast.FormattedValue | ast.Starred) else part)
            return None
        arguments = self._evaluate_all(node.args)
        return self.call(callee, arguments, self._evaluate_pairs([(each.arg, each.value) for each in node.keywords]))

    def _short_circuit(self, is_and: bool, nodes: list[ast.expr], evaluate: Callable[[ast.expr], Value]) -> Value:
        first = evaluate(nodes[0])
        if len(nodes) == 1:
            return first
        sides = [lambda: self._short_circuit(is_and, nodes[1:], evaluate), lambda: first]
        return branch(self.w, self.truth(first), *(sides if is_and else sides[::-1]))  # type: ignore[arg-type]

    def _compare(self, left: Value, rest: list[tuple[ast.cmpop, ast.expr]]) -> Value:
        comparison, node = rest[0]
        is_among = isinstance(comparison, ast.In | ast.NotIn)
        right = tuple(self._evaluate_all(node.elts)) if is_among and isinstance(node, ast.Set) else self.evaluate(node)
        if is_among:
            result = self.operate(operator.contains, right, left)
            result = negation(self.w, result) if isinstance(comparison, ast.NotIn) else result
        else:
            result = self.operate(OPERATORS[type(comparison)], left, right)
        if len(rest) == 1:
            return result
        return branch(self.w, self.truth(result), lambda: self._compare(right, rest[1:]), lambda: False)

    def closure(self, node: ast.Lambda | ast.FunctionDef) -> Closure:
        given = node.args
        names = [each.arg for each in given.posonlyargs + given.args][::-1] + [each.arg for each in given.kwonlyargs]
        nodes = [
            *given.defaults[::-1],
            *[None] * (len(given.posonlyargs + given.args) - len(given.defaults)),
            *given.kw_defaults,
        ]
        return Closure(node, self, {name: self.evaluate(each) for name, each in zip(names, nodes, strict=True) if each})

    def to_python(self, closure: Closure) -> Value:
        known = closure.frame.in_python(closure.node)
        return closure if known is None else known[0]

    def in_python(self, node: ast.expr | ast.FunctionDef) -> tuple[Value] | None:
        """Has Python evaluate a part of the function, or gives None if that depends on the draws. The value comes in a
        tuple, since it may itself be None."""
        w = self.w
        own = names_written(node) | {each.arg for each in ast.walk(node) if isinstance(each, ast.arg)}
        first = names_read(node.generators[0].iter) if isinstance(node, Comprehension) else frozenset()
        values = {}
        for name in sorted(names_read(node) - own - {getattr(node, "name", "")} | first):
            if frame := self.frame_of(name):
                value = w.path.slots.get((frame, name), UNASSIGNED)
                values[name] = self.to_python(value) if isinstance(value, Closure) else value
        if any(isinstance(each, Maybe) for each in values.values()) or not is_known(w, *values.values()):
            return None
        key = (node, self.function, tuple(values))
        if key not in w.lessons.computed:
            maker = ast.parse(f"def this({', '.join(values)}): return {getattr(node, 'name', None)}")
            body = maker.body[0].body  # type: ignore[attr-defined]
            body.insert(0, node if isinstance(node, ast.FunctionDef) else ast.copy_location(ast.Return(node), node))
            scope = self.outer | {"__name__": "model"}
            exec(compile(maker, self.function.__code__.co_filename, "exec"), scope)
            w.lessons.computed[key] = (scope["this"], None)
        function = w.lessons.computed[key][0]
        listed = (lambda *given: tuple(function(*given))) if isinstance(node, ast.GeneratorExp) else function
        listed.__module__ = "model"
        return (compute(w, function, *values.values(), through=guarded(listed)),)

    def _inner_frame(self, node: Comprehension) -> Self:
        return type(self)(
            self.w, self.function, frozenset().union(*(names_written(each.target) for each in node.generators)), self
        )

    def _generator(self, node: Comprehension, element: ast.expr, first: Value = None) -> Generator:
        w, frame = self.w, self._inner_frame(node)
        first = self.evaluate(node.generators[0].iter) if first is None else first

        def run(consume: Callable[[Value], None], depth: int = 0) -> None:
            if depth == len(node.generators):
                return consume(frame.evaluate(element))
            clause = node.generators[depth]

            def passing(tests: list[ast.expr]) -> None:
                if not tests:
                    return run(consume, depth + 1)
                return branch(w, frame.test(tests[0]), lambda: passing(tests[1:]), lambda: None, (frame, outer))  # type: ignore[no-any-return]

            def turn(item: Value) -> None:
                frame.assign(clause.target, item)
                passing(clause.ifs)

            outer = frozenset().union(*(names_written(each.target) for each in node.generators[:depth]))
            return for_each(w, frame.evaluate(clause.iter) if depth else first, turn, (frame, outer))

        return Generator(run)

    def _list(self, node: ast.ListComp) -> Value:
        """A list of a constant length holds anything. One whose length a parameter decides holds numbers."""
        w, clause = self.w, node.generators[0]
        items = sequence_of(w, self.evaluate(clause.iter))
        if isinstance(items.length, Random):
            raise Refusal(GROWS + ". A sum, a least or a greatest can take a generator, without the square brackets")
        is_long = getattr(items.length, "loose", False) or max(examples(items.length), default=0) > MOST_LOCAL_ITEMS
        if is_long and not (items.unrolled or items.opening or clause.ifs or len(node.generators) > 1):
            frame, take_back = self._inner_frame(node), w.checkpoint()

            def item(at: tuple[Value, ...]) -> Value:
                frame.assign(clause.target, items.item(at[0]))
                if kind_of(value := frame.evaluate(node.elt)) is None:
                    raise NotForPython(ONLY_NUMBERS)
                return value

            try:
                return replace(build(w, (items.length,), item), is_list=True)
            except NotForPython:
                if max(examples(items.length)) > MOST_LOCAL_ITEMS:
                    raise
                take_back()
        return w.new_list(unpack(w, self._generator(node, node.elt, items)))
