"""Calls, attributes and operators, on values of any kind."""

import abc
import collections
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
from .arrays import is_array
from .functions import OF_ELEMENTS, OF_NUMBERS, Function
from .known import compute, constant, is_known, make_changeable, opened
from .numbers import COMPARISONS, binary, negation, truth_of, unary
from .plain_calls import FROZEN, ChangesArgument, guarded, is_draw
from .sequences import GROWS, changeable, fold, sequence_of, set_item, unpack
from .source import is_library
from .values import (
    CONTEXT,
    Array,
    Closure,
    Fixed,
    Method,
    Random,
    Record,
    Refusal,
    Value,
    describe,
    examples,
    kind_of,
    remake_tuple,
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
        if isinstance(value, Array):
            raise Refusal("an array is neither true nor false; use np.any, np.all or np.where")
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
        example = next(iter(examples(owner)), None)
        own_type = owner.type if isinstance(owner, Record) else type(example)
        if name in _GROWING and (own_type in (list, dict, set, collections.deque) or isinstance(owner, Array)):
            raise Refusal(GROWS)
        if isinstance(owner, Array):
            found = attribute_of_array(w, owner, name)
            return Method(owner, name) if found is None else found
        if isinstance(owner, Random) or (own_type in (list, dict) and isinstance(owner, Record)):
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
        self.w.note_write(owner)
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
            except ChangesArgument:
                if name_of(functions[0]) == "numpy.fill":
                    make_changeable(w, compute(w, getattr, callee, "__self__"))
                if is_library(functions[0]):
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
        if callee is dict and not arguments:
            return (w.new_record(dict, keywords),)
        if not (isinstance(callee, type) and dataclasses.is_dataclass(callee)):
            return None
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
        elif name in ("copy.copy", "copy.deepcopy"):
            return self._call_method(arguments[0], "copy", [], {})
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

    def _call_method(self, owner: Value, name: str, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        w = self.w
        if owner is CONTEXT:
            return draws.call_context(w, name, arguments, keywords)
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
            return tuple(getattr(items, name)())
        if name == "_asdict":
            return w.new_record(dict, owner._asdict())
        if is_known(w, owner, *arguments):
            return self.call(compute(w, getattr, owner, name), arguments, keywords)
        raise Refusal(f"{describe(owner)} that depends on the draws has no {name} in a sampler")

    def operate(self, function: Callable[..., Any], *operands: Value) -> Value:
        """One of the `operator` module's, on one or two operands."""
        w = self.w
        if function in (operator.is_, operator.is_not) and any(isinstance(each, Record) for each in operands):
            return function(*operands)
        if is_known(w, *operands) and not any(self._special(each, function, "") for each in operands):
            return compute(w, function, *operands)
        if function in (operator.is_, operator.is_not):
            if not any(each is None for each in operands):
                raise Refusal("`is` cannot compare what depends on the draws, except with None; use ==")
            return function is operator.is_not
        if function is operator.contains:
            equal = lambda so_far, item: binary(w, operator.or_, so_far, self.operate(operator.eq, operands[1], item))  # noqa: E731
            return fold(w, sequence_of(w, operands[0]), False, equal)
        for prefix, ordered in (("", operands), ("r", operands[::-1])):
            if (member := self._special(ordered[0], function, prefix)) is not None:
                return self.inline(member, list(ordered), {})
        if function is operator.matmul:
            return matrix_product(w, *operands)
        apply = functools.partial(unary if len(operands) == 1 else binary, w, function)
        if any(is_array(each) and not getattr(each, "is_list", False) for each in operands):
            return elementwise(w, functools.partial(apply, of_array=True), *operands)
        if all(kind_of(each) is not None for each in operands) or len(operands) == 1:
            return apply(*operands)
        return self._operate_on_sequences(function, *operands)

    def _special(self, value: Value, function: Callable[..., Any], prefix: str) -> types.FunctionType | None:
        """The user's own method for an operator, of a dataclass or a named tuple that the model made."""
        name = f"__{prefix}{_SPECIAL_NAMES.get(function, function.__name__)}__"
        member = getattr(value.type if isinstance(value, Record) else type(value), name, None)
        is_own = isinstance(value, Record | tuple) and isinstance(member, types.FunctionType)
        return member if is_own and member.__code__.co_filename != "<string>" else None  # type: ignore[union-attr]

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
        if (opened(self.w, target) or (None,))[0] is list or getattr(target, "is_list", False):
            raise Refusal(GROWS)
        result = self.operate(function, target, operand)
        if not is_array(target):
            return result
        if isinstance(target, Array) and result.store.kind > target.store.kind:
            raise Refusal("an array of whole numbers cannot take floats in place; make it with floats, as [0.0, 0.0]")
        set_item(self.w, target, ..., result)
        return target
