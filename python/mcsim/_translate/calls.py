"""Calls, attributes and operators, on values of any kind."""

import abc
import collections
import contextlib
import dataclasses
import difflib
import functools
import inspect
import operator
import types
from collections.abc import Callable
from typing import Any

import numpy as np

from . import draws
from .array_functions import OF_ARRAYS, SEQUENCES, attribute_of_array, elementwise, matrix_product, reduce_by
from .arrays import copy_of, is_array
from .flow import branch
from .functions import OF_ELEMENTS, OF_NUMBERS, Function
from .known import compute, constant, is_known, make_changeable, opened
from .numbers import COMPARISONS, binary, negation, select, truth_of, unary
from .objects import is_library
from .plain_calls import FROZEN, guarded, is_draw
from .sequences import GROWS, changeable, deep_copy, enumerate_of, fold, get_item, sequence_of, set_item, unpack
from .sharing import note_write
from .values import (
    CONTEXT,
    NOTHING,
    Array,
    Closure,
    Fixed,
    Method,
    NotForPython,
    Random,
    Record,
    Refusal,
    Sequence,
    Value,
    describe,
    examples,
    kind_of,
    remake_tuple,
    type_of,
)
from .writer import Writer

_GROWING = {
    "append",
    "appendleft",
    "extend",
    "insert",
    "pop",
    "popleft",
    "remove",
    "clear",
    "add",
    "update",
    "setdefault",
}
_TAKE_RECORDS = ("copy.copy", "builtins.min", "builtins.max")
_SPECIAL_NAMES = {operator.and_: "and", operator.or_: "or"}


def name_of(function: Any) -> str:
    """As the tables of functions have it: "math.exp", "numpy.maximum.reduce"."""
    owner, name = getattr(function, "__self__", None), getattr(function, "__name__", type(function).__name__)
    if isinstance(function, np.ufunc):
        return f"numpy.{name}"
    if isinstance(owner, np.ufunc):
        return f"numpy.{owner.__name__}.{name}"
    if type(owner).__name__ == "norm_gen":
        return f"scipy.norm.{name}"
    if isinstance(owner, np.ndarray):
        return f"numpy.{name}"
    return f"{(getattr(function, '__module__', None) or '').partition('.')[0]}.{name}"


def _is_generated(method: Any) -> bool:
    """As by @dataclass."""
    return isinstance(method, types.FunctionType) and method.__code__.co_filename == "<string>"


def _on_elements(function: Function, w: Writer, *values: Value, **keywords: Value) -> Value:
    return elementwise(w, functools.partial(function, w, **keywords), *values)


class Caller(abc.ABC):
    def __init__(self, w: Writer) -> None:
        self.w = w

    @abc.abstractmethod
    def inline(
        self, function: types.FunctionType | Closure, arguments: list[Value], keywords: dict[str, Value]
    ) -> Value:
        """Writes the function's body here."""

    @abc.abstractmethod
    def to_python(self, closure: Closure) -> Value:
        """The Python function that it is, or the closure itself if it depends on the draws."""

    def truth(self, value: Value) -> Value:
        if isinstance(value, Array) and not value.is_list:
            raise Refusal("an array is neither true nor false; use np.any, np.all or np.where")
        if isinstance(value, Array):
            return binary(self.w, operator.gt, value.shape[0], 0)
        member = self._special(value, "bool") or self._special(value, "len")
        if member is not None and not is_known(self.w, value):
            return truth_of(self.w, self.inline(member, [value], {}))
        if isinstance(value, tuple) or (isinstance(value, Record) and value.type in (list, dict)):
            return len(value if isinstance(value, tuple) else value.keys) > 0
        return truth_of(self.w, value) if isinstance(value, Random) or is_known(self.w, value) else True

    def attribute(self, owner: Value, name: str) -> Value:
        w = self.w
        if owner is CONTEXT:
            if name not in draws.NAMES:
                near = difflib.get_close_matches(name, draws.NAMES, 1)
                raise Refusal(
                    f"s has no {name}; " + (f"did you mean {near[0]}?" if near else f"it has {', '.join(draws.NAMES)}")
                )
            return Method(owner, name)
        own_type = type_of(owner)
        if name in _GROWING and (own_type in (list, dict, set, collections.deque) or isinstance(owner, Array)):
            raise Refusal(GROWS)
        if isinstance(owner, Array | Random):
            found = attribute_of_array(w, owner, name)
            return Method(owner, name) if found is None else found
        if own_type in (list, dict) and isinstance(owner, Record):
            return Method(owner, name)
        if isinstance(owner, Record) and name in owner.keys:
            return w.items_of(owner)[name]
        if isinstance(owner, tuple) and name in getattr(owner, "_fields", ()):
            return getattr(owner, name)
        if isinstance(owner, Record | tuple):
            member = inspect.getattr_static(own_type, name)
            if isinstance(member, property):
                return self.call(member.fget, [owner], {})
            return (
                Method(owner, name)
                if isinstance(member, types.FunctionType | types.MethodDescriptorType)
                else getattr(own_type, name)
            )
        if not is_known(w, owner):
            raise Refusal(f"{describe(owner)} has no attribute {name} in a sampler")
        value = compute(w, getattr, owner, name)
        draws.name_tally(w, value, name)
        return value

    def set_attribute(self, owner: Value, name: str, value: Value) -> None:
        if not isinstance(owner, Record):
            if is_known(self.w, owner):
                make_changeable(self.w, owner)
            raise Refusal(f"{describe(owner)} has no attribute to assign; for a named tuple, use _replace")
        if name not in owner.keys or owner.type.__dataclass_params__.frozen:  # type: ignore[attr-defined]
            raise Refusal(f"{owner.type.__name__} has no field {name} that can be assigned")
        note_write(self.w, owner)
        self.w.path.slots[owner, name] = value

    def call(self, callee: Value, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        w = self.w
        if isinstance(callee, Method):
            return self._call_method(callee.owner, callee.name, arguments, keywords)
        if isinstance(callee, Closure):
            return self.inline(callee, arguments, keywords)
        if not is_known(w, callee):
            return self._call_method(callee, "__call__", arguments, keywords)
        functions = examples(callee)
        if not functions:
            return callee
        if any(map(is_draw, functions)):
            raise Refusal(
                f"{getattr(functions[0], '__name__', 'this')} is of NumPy, SciPy or random. What it gives {FROZEN}"
            )
        if not isinstance(callee, Fixed) and (made := self._make(callee, arguments, keywords)) is not None:
            return made[0]
        given = [
            self.to_python(each) if isinstance(each, Closure) else each for each in (*arguments, *keywords.values())
        ]
        if is_known(w, *given):
            try:
                if isinstance(callee, Fixed):
                    return compute(w, operator.call, callee, *given, through=guarded(None, tuple(keywords)))
                return compute(w, callee, *given, through=guarded(callee, tuple(keywords)))
            except NotForPython:
                if name_of(functions[0]) == "numpy.fill":
                    make_changeable(w, compute(w, getattr, callee, "__self__"))
                if is_library(functions[0]) and name_of(functions[0]) not in (*_TAKE_RECORDS, *OF_ARRAYS):
                    raise
        return self._call_with_draws(callee, arguments, keywords)

    def _make(self, callee: Any, arguments: list[Value], keywords: dict[str, Value]) -> tuple[Value] | None:
        """What is made here even of known values, since it may come to hold random ones."""
        w = self.w
        if isinstance(callee, type) and hasattr(callee, "_fields"):
            return (callee(*arguments, **keywords),)
        if name_of(callee) in SEQUENCES:
            return (SEQUENCES[name_of(callee)](w, *arguments, **keywords),)
        if callee is dataclasses.replace and isinstance(arguments[0], Record):
            return self._make(arguments[0].type, [], w.items_of(arguments[0]) | keywords)
        if callee is iter or callee is next:
            raise Refusal("a sampler has no iterators; use a for loop, or an index")
        if callee is dict and not arguments:
            return (w.new_record(dict, keywords),)
        if not (isinstance(callee, type) and dataclasses.is_dataclass(callee)):
            return None
        if not _is_generated(callee.__init__):
            if is_known(w, *arguments, *keywords.values()):
                return None
            raise Refusal(
                f"{callee.__name__} has an __init__ of its own; leave that to @dataclass, and use __post_init__"
            )
        given = inspect.signature(callee).bind(*arguments, **keywords).arguments
        items = {}
        for each in dataclasses.fields(callee):
            if each.name not in given and each.default_factory is not dataclasses.MISSING:
                given[each.name] = changeable(w, self.call(each.default_factory, [], {}))
            items[each.name] = given.get(each.name, each.default)
        record = w.new_record(callee, items)
        if hasattr(callee, "__post_init__"):
            self.inline(callee.__post_init__, [record], {})
        return (record,)

    def _call_with_draws(self, callee: Value, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        first = examples(callee)[0]
        if isinstance(getattr(first, "__self__", None), np.ndarray):
            return self._call_method(compute(self.w, getattr, callee, "__self__"), first.__name__, arguments, keywords)
        if isinstance(first, types.MethodType) and not is_library(first):
            function, owner = (compute(self.w, getattr, callee, name) for name in ("__func__", "__self__"))
            return self._call_with_draws(function, [owner, *arguments], keywords)
        if isinstance(first, functools.partial):
            function, bound, named = (compute(self.w, getattr, callee, name) for name in ("func", "args", "keywords"))
            return self.call(
                function, unpack(self.w, bound) + arguments, (opened(self.w, named) or (dict, {}))[1] | keywords
            )
        if not is_library(first) and not isinstance(first, types.FunctionType | type):
            return self._call_with_draws(compute(self.w, getattr, callee, "__call__"), arguments, keywords)
        function = constant(callee, "a function that is given the draws")
        # What Numba or np.vectorize wraps.
        function = getattr(function, "py_func", None) or getattr(function, "pyfunc", function)
        if isinstance(function, types.FunctionType) and not is_library(function):
            return self.inline(function, arguments, keywords)
        return self._call_by_name(name_of(function), arguments, keywords)

    def _call_by_name(self, name: str, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        w, stem = self.w, name.removesuffix(".reduce")
        function: Function | None = OF_NUMBERS.get(name) or OF_ARRAYS.get(name)
        if name in OF_ELEMENTS:
            function = functools.partial(_on_elements, OF_ELEMENTS[name])
        elif stem in OF_ELEMENTS:
            function = reduce_by(OF_ELEMENTS[stem])
        elif name == "builtins.bool":
            return self.truth(*arguments)
        elif name == "copy.deepcopy":
            return deep_copy(w, arguments[0], {})
        elif name == "copy.copy":
            return (
                self._call_method(arguments[0], "copy", [], {})
                if isinstance(arguments[0], Array | Record)
                else arguments[0]
            )
        if name in ("builtins.min", "builtins.max") and keywords:
            return self._best_by_key(operator.lt if name.endswith("min") else operator.gt, arguments, **keywords)
        shown = name.removeprefix("builtins.")
        if function is None:
            raise Refusal(
                f"{shown} cannot take what depends on the draws. Write it with arithmetic, loops and the functions "
                "that the manual lists, or tabulate it beforehand for np.interp"
            )
        try:
            return function(w, *arguments, **keywords)
        except TypeError as error:
            if "argument" not in str(error):
                raise
            raise Refusal(f"{shown} does not take these arguments in a sampler; give it only its plain ones") from None

    def _best_by_key(self, beats: Any, items: list[Value], key: Value = None, default: Value = NOTHING) -> Value:
        w = self.w

        def step(so_far: Value, item: Value) -> Value:
            seen, score, _ = so_far
            own = item if key is None else self.call(key, [item], {})
            wins = seen is False or binary(w, operator.or_, negation(w, seen), binary(w, beats, own, score))
            return branch(w, wins, lambda: (True, own, item), lambda: so_far)

        seen, _, best = fold(w, tuple(items) if len(items) > 1 else items[0], (False, False, default), step)
        if default is NOTHING and seen is not True:
            w.check(negation(w, seen), ValueError, "an empty sequence has no least or greatest item")
        return best

    def _index_in(self, items: Value, value: Value) -> Value:
        w = self.w

        def step(found: Value, item: Value) -> Value:
            is_first = binary(
                w, operator.and_, binary(w, operator.lt, found, 0), self.operate(operator.eq, item[1], value)
            )
            return select(w, is_first, item[0], found)

        found = fold(w, enumerate_of(w, items), -1, step)
        w.check(binary(w, operator.lt, found, 0), ValueError, "the value is not in the list")
        return found

    def _call_method(self, owner: Value, name: str, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        w = self.w
        if owner is CONTEXT:
            return draws.call_context(w, name, arguments, keywords)
        if name == "index" and not is_known(w, owner, *arguments):
            return self._index_in(owner, *arguments)
        if name == "copy" and isinstance(owner, Array):
            return copy_of(w, owner)
        if isinstance(owner, Random) or is_array(owner):
            return self._call_by_name(f"numpy.{name}", [owner, *arguments], keywords)
        own_type, items = opened(w, owner) or (object, {})
        if isinstance(member := getattr(own_type, name, None), types.FunctionType) and name not in (
            "_replace",
            "_asdict",
        ):
            return self.inline(member, [owner, *arguments], keywords)
        if name == "_replace":
            return remake_tuple(own_type, list(owner._replace(**keywords)))
        if name == "copy" and isinstance(owner, Record):
            return w.new_record(own_type, items)
        if own_type is dict and name in ("keys", "values", "items"):
            view = (operator.methodcaller(name), (owner,))
            # As in Python, it shows later changes.
            return Sequence(len(items), lambda i: list(getattr(w.items_of(owner), name)())[i], True, view)
        if own_type is dict and name == "get" and not isinstance(arguments[0], Random):
            is_there = compute(w, operator.contains, tuple(items), arguments[0])
            return branch(w, is_there, lambda: get_item(w, owner, arguments[0]), lambda: (*arguments, None)[1])
        if name == "_asdict":
            return w.new_record(dict, owner._asdict())
        if is_known(w, owner, *arguments) and isinstance(own_type, type) and hasattr(own_type, name):
            return self.call(getattr(own_type, name), [owner, *arguments], keywords)
        raise Refusal(f"{describe(owner)} that depends on the draws has no {name} in a sampler")

    def operate(self, function: Callable[..., Any], *operands: Value) -> Value:
        """One of the `operator` module's, on one or two operands."""
        w = self.w
        if function in (operator.is_, operator.is_not) and any(isinstance(each, Record) for each in operands):
            return function(*operands)
        name = _SPECIAL_NAMES.get(function, function.__name__)
        if is_known(w, *operands):
            with contextlib.suppress(NotForPython):
                return compute(w, function, *operands)
        if function in (operator.is_, operator.is_not):
            if not any(each is None for each in operands):
                raise Refusal("`is` cannot compare what depends on the draws, except with None; use ==")
            return function is operator.is_not
        if function is operator.contains:
            items = sequence_of(w, operands[0])
            equal = dataclasses.replace(items, item=lambda i: self.operate(operator.eq, operands[1], items.item(i)))
            return fold(w, equal, False, functools.partial(binary, w, operator.or_))
        for prefix, ordered in (("", operands), ("r", operands[::-1])):
            if (member := self._special(ordered[0], prefix + name)) is not None:
                return self.inline(member, list(ordered), {})
        if function is operator.matmul:
            return matrix_product(w, *operands)
        apply = functools.partial(unary if len(operands) == 1 else binary, w, function)
        if any(is_array(each) and not getattr(each, "is_list", False) for each in operands):
            return elementwise(w, functools.partial(apply, of_array=True), *operands)
        if all(kind_of(each) is not None for each in operands) or len(operands) == 1:
            return apply(*operands)
        return self._operate_on_sequences(function, *operands)

    def _special(self, value: Value, name: str) -> types.FunctionType | None:
        """The user's own __name__ method."""
        member = getattr(type_of(value), f"__{name}__", None)
        is_own = isinstance(member, types.FunctionType) and not is_library(member) and not _is_generated(member)
        return member if is_own else None

    def _operate_on_sequences(self, function: Callable[..., Any], first: Value, second: Value) -> Value:
        w = self.w
        left, right = opened(w, first), opened(w, second)
        if function is operator.or_ and left and right and left[0] is right[0] is dict:
            return w.new_record(dict, left[1] | right[1])
        if function is operator.mul and (left is None) != (right is None):
            own_type, items = left or right or (tuple, {})
            joined = list(items.values()) * constant(
                second if left else first, "how often a tuple or a list is repeated"
            )
        elif function is operator.add and left and right:
            own_type, joined = left[0], unpack(w, first) + unpack(w, second)
        elif function in (operator.eq, operator.ne) and left and right:
            equal: Value = left[1].keys() == right[1].keys()
            for key in left[1] if equal else ():
                equal = binary(w, operator.and_, equal, self.operate(operator.eq, left[1][key], right[1][key]))
            return equal if function is operator.eq else negation(w, equal)
        else:
            advice = (
                "compare them item by item" if function in COMPARISONS else "for arithmetic, use numbers or np.array"
            )
            raise Refusal(f"this operator cannot take {describe(first)} and {describe(second)}; {advice}")
        return w.new_record(list, dict(enumerate(joined))) if own_type is list else tuple(joined)

    def operate_in_place(self, function: Callable[..., Any], target: Value, operand: Value) -> Value:
        """What `target += operand` assigns."""
        if (member := self._special(target, "i" + _SPECIAL_NAMES.get(function, function.__name__))) is not None:
            return self.inline(member, [target, operand], {})
        if type_of(target) in (list, dict) or getattr(target, "is_list", False):
            raise Refusal(GROWS)
        result = self.operate(function, target, operand)
        if not is_array(target):
            return result
        if isinstance(target, Array) and result.store.kind > target.store.kind:
            raise Refusal("an array of whole numbers cannot take floats in place; make it with floats, as [0.0, 0.0]")
        set_item(self.w, target, ..., result)
        return target
