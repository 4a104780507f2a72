"""The statements of one call of a function. Every call is written out where it is made."""

import ast
import importlib
import inspect
import types
from collections.abc import Callable
from typing import Any

from .arrays import as_array, copy_of, is_array
from .draws import name_tally
from .expressions import OPERATORS, Expressions
from .flow import Join, branch, loop
from .known import is_known
from .liveness import Liveness, names_written
from .sequences import for_each, get_item, set_item, unpack
from .source import Definition, definition_of, place_of
from .tracing import trace
from .values import NOTHING, Closure, Kind, Random, Refusal, Value, examples
from .views import picks_items

_REFUSED = {
    ast.Try: "a sampler has no exceptions; in place of try, test for the case with if",
    ast.With: "a sampler has no context managers; leave out the with",
    ast.Global: "a model cannot change a global, since all samples share it; return the value, or keep it in the state",
    ast.Nonlocal: "an inner function cannot assign the variables around it; have it return the value",
    ast.Match: "in place of match, write if and elif",
    ast.ClassDef: "define the class outside the model",
    ast.Delete: "a sampler cannot delete; leave out the del",
}


def _signature(definition: Definition, defaults: dict[str, Value]) -> inspect.Signature:
    given, make = definition.args, inspect.Parameter
    groups = [
        (given.posonlyargs, make.POSITIONAL_ONLY),
        (given.args, make.POSITIONAL_OR_KEYWORD),
        ([given.vararg] if given.vararg else [], make.VAR_POSITIONAL),
        (given.kwonlyargs, make.KEYWORD_ONLY),
        ([given.kwarg] if given.kwarg else [], make.VAR_KEYWORD),
    ]
    return inspect.Signature(
        [make(each.arg, kind, default=defaults.get(each.arg, make.empty)) for names, kind in groups for each in names]
    )


def _local_names(definition: Definition) -> frozenset[str]:
    names: set[str] = set()
    waiting: list[ast.AST] = list(definition.body) if isinstance(definition.body, list) else [definition.body]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.FunctionDef):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name):
            names |= names_written(node)
        elif isinstance(node, ast.comprehension):
            waiting += [node.iter, *node.ifs]
        elif not isinstance(node, ast.Lambda):
            waiting += ast.iter_child_nodes(node)
    return frozenset(names)


class Frame(Expressions):
    liveness: Liveness
    end: Join
    # Where `break` and `continue` go, in each loop around the statement in hand.
    exits: tuple[tuple[Join, Join], ...] = ()

    def inline(
        self, function: types.FunctionType | Closure, arguments: list[Value], keywords: dict[str, Value]
    ) -> Value:
        w = self.w
        identity = function.node if isinstance(function, Closure) else function.__code__
        if identity in w.calls:
            raise Refusal("a sampler has no recursion; write a loop, or for a cascade a walk with s.push")
        calls, place = w.calls, w.place
        w.calls = (*calls, identity)
        if isinstance(function, Closure):
            value = self._run(
                function.node,
                _signature(function.node, function.defaults),
                function.frame.function,
                function.frame,
                arguments,
                keywords,
            )
        elif (definition := definition_of(function)) is not None:
            value = self._run(
                definition, inspect.signature(function, follow_wrapped=False), function, None, arguments, keywords
            )
        else:
            w.place = place_of(function)
            value = trace(self, function, arguments, keywords)
        w.calls, w.place = calls, place
        return value

    def _run(
        self,
        definition: Definition,
        signature: inspect.Signature,
        function: types.FunctionType,
        parent: "Frame | None",
        arguments: list[Value],
        keywords: dict[str, Value],
    ) -> Value:
        w = self.w
        bound = signature.bind(*arguments, **keywords)
        bound.apply_defaults()
        frame = Frame(w, function, _local_names(definition) | frozenset(bound.arguments), parent)
        if definition not in w.lessons.computed:
            w.lessons.computed[definition] = (Liveness(definition), None)
        frame.liveness = w.lessons.computed[definition][0]
        frame.end = Join(w, (frame, frame.liveness.captured))
        for name, value in bound.arguments.items():
            is_keywords = signature.parameters[name].kind == inspect.Parameter.VAR_KEYWORD
            frame.write(name, w.new_record(dict, value) if is_keywords else value)
        if isinstance(definition, ast.Lambda):
            frame.end.arrive(frame.evaluate(definition.body))
        else:
            frame.execute(definition.body)
            frame.end.arrive(NOTHING if w.path.doomed else None)
        frame.go_to(definition)
        value = frame.end.finish()
        if not w.reachable:
            raise Refusal("this function never returns")
        for name in frame.names - frame.liveness.captured:
            w.path.slots.pop((frame, name), None)
        return value

    def write(self, name: str, value: Value) -> None:
        name_tally(self.w, value, name)
        self.w.path.slots[self.frame_of(name), name] = value

    def assign(self, target: ast.expr, value: Value) -> None:
        w = self.w
        match target:
            case ast.Name():
                self.write(target.id, value)
            case ast.Attribute():
                self.evaluate(target.value, lambda owner: self.set_attribute(owner, target.attr, value))
            case ast.Subscript():
                self.evaluate(target.value, lambda whole: set_item(w, whole, self.evaluate(target.slice), value))
            case ast.Tuple() | ast.List():
                items, count = unpack(w, value), len(target.elts)
                for i, each in enumerate(target.elts):
                    if isinstance(each, ast.Starred) and (rest := len(items) - count + 1) >= 0:
                        items[i : i + rest] = [w.new_list(items[i : i + rest])]
                if len(items) != count:
                    raise Refusal(f"{len(items)} values cannot be unpacked into {count}")
                for each, item in zip(target.elts, items, strict=True):
                    self.assign(each.value if isinstance(each, ast.Starred) else each, item)

    def execute(self, body: list[ast.stmt]) -> None:
        for node in body:
            if self.w.reachable:
                self.go_to(node)
                self._execute(node)

    def _execute(self, node: ast.stmt) -> None:
        w = self.w
        match node:
            case ast.Expr():
                self.evaluate(node.value)
            case ast.Assign():
                value = self.evaluate(node.value)
                for target in node.targets:
                    self.assign(target, value)
            case ast.AnnAssign():
                if node.value is not None:
                    self.assign(node.target, self.evaluate(node.value))
            case ast.AugAssign():
                self._update(node)
            case ast.If():
                sides = [lambda body=body: self._side(node, body) for body in (node.body, node.orelse)]
                branch(w, self.test(node.test), sides[0], sides[1], (self, self.liveness.after[node]))
            case ast.For() | ast.While():
                self._loop(node)
            case ast.Break() | ast.Continue():
                after, following = self.exits[-1]
                (after if isinstance(node, ast.Break) else following).jump()
            case ast.Return():
                self.end.jump(node.value and self.evaluate(node.value))
            case ast.Assert():
                branch(w, self.test(node.test), lambda: None, lambda: self._raise(AssertionError, node.msg))
            case ast.Raise(exc=ast.Call(func=function, args=arguments)):
                self._raise(self.evaluate(function), arguments[0] if arguments else None)
            case ast.Raise(exc=ast.expr() as error):
                self._raise(self.evaluate(error), None)
            case ast.FunctionDef(decorator_list=[]):
                self.write(node.name, self.closure(node))
            case ast.Import() | ast.ImportFrom():
                self._import(node)
            case ast.Pass():
                pass
            case _:
                raise Refusal(_REFUSED.get(type(node), "a sampler cannot have this statement"))

    def _side(self, node: ast.If, body: list[ast.stmt]) -> None:
        self.execute(body)
        self.go_to(node)

    def _update(self, node: ast.AugAssign) -> None:
        w, target, function = self.w, node.target, OPERATORS[type(node.op)]
        site, w.site = w.site, (*w.site, node)

        def change(old: Value, put_back: Callable[[Value], None]) -> None:
            if (new := self.operate_in_place(function, old, self.evaluate(node.value))) is not old:
                put_back(new)

        def change_part(whole: Value) -> None:
            if isinstance(target, ast.Attribute):
                change(self.attribute(whole, target.attr), lambda new: self.set_attribute(whole, target.attr, new))
            elif isinstance(target, ast.Subscript):
                index = self.evaluate(target.slice)
                old = get_item(w, whole, index)
                if is_array(whole) and picks_items(index):
                    # They are a copy, which is changed and then written back.
                    change(items := copy_of(w, as_array(w, old)), lambda new: None)
                    set_item(w, whole, index, items)
                else:
                    change(old, lambda new: set_item(w, whole, index, new))

        if isinstance(target, ast.Name):
            self._refuse_if_shared(old := self.read(target.id), target.id, node)
            change(old, lambda new: self.write(target.id, new))
        else:
            self.evaluate(target.value, change_part)
        w.site = site

    def _refuse_if_shared(self, value: Value, name: str, node: ast.stmt) -> None:
        """In mc.propagate a number stands for an array, which `+=` changes under all its names."""
        if self.w.lessons.vectorised and isinstance(value, Random):
            for (frame, other), held in self.w.path.slots.items():
                if held is value and (frame is not self or (other != name and other in self.liveness.after[node])):
                    raise Refusal(
                        f"NumPy would change {other} too, which is the same array; write {name} = {name} + ..."
                    )

    def _loop(self, node: ast.For | ast.While) -> None:
        w, outer = self.w, self.exits
        iterable = self.evaluate(node.iter) if isinstance(node, ast.For) else None
        at_head, after = (self, self.liveness.at_head[node]), Join(w, (self, self.liveness.after[node]))
        # Where a while loop goes when its condition fails. Its `else` follows that.
        ended = Join(w, at_head)

        def turn(item: Value) -> None:
            following = Join(w, at_head)
            self.exits = (*outer, (after, following))
            self.go_to(node)
            if isinstance(node, ast.For):
                self.assign(node.target, item)
            else:
                branch(w, self.test(node.test), lambda: None, ended.jump)
            self.execute(node.body)
            self.go_to(node)
            following.arrive()
            following.finish()
            if isinstance(node, ast.While) and w.reachable and w.checks:
                branch(w, Random("any(failed != 0)", Kind.BOOL, "bool"), lambda: self._give_up(ended), lambda: None)

        try:
            if isinstance(node, ast.For):
                for_each(w, iterable, turn, at_head)
            else:
                if w.path.mask is not None:
                    w.needs_scalars("whether a while loop is entered depends on the draws")
                loop(w, None, turn, at_head)
        finally:
            self.exits = outer
        ended.arrive()
        ended.finish()
        self.execute(node.orelse)
        self.go_to(node)
        after.arrive()
        after.finish()

    def _give_up(self, ended: Join) -> None:
        """A sample that has failed goes on with wrong values, and might never leave the loop."""
        self.w.path.doomed = True
        ended.jump()

    def _raise(self, error: Any, message: ast.expr | None) -> None:
        """The sample fails, and goes on. A message that shows random values is given as it was written."""
        w = self.w
        known = self.in_python(message) if message is not None else ("",)
        texts = examples(known[0]) if known is not None and is_known(w, known[0]) else []
        reached = next((point for point, live in enumerate(w.path.live) if live), 0)
        text = str(texts[reached % len(texts)]) if texts else ast.unparse(message or ast.Constant(""))
        if not (isinstance(error, type) and issubclass(error, Exception)):
            raise Refusal("raise needs the name of an exception, as in raise ValueError(...)")
        if w.path.chance != 0:
            w.check(True, error, text or "this line was reached")
        elif any(w.path.live):
            raise error(text)
        w.path.doomed = True

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        for each in node.names:
            if isinstance(node, ast.Import):
                module = importlib.import_module(each.name)
                self.write(each.asname or each.name.partition(".")[0], module if each.asname else __import__(each.name))
            else:
                module = __import__(node.module or "", self.function.__globals__, None, [each.name], node.level)
                self.write(each.asname or each.name, getattr(module, each.name))
