"""Truth and operators, on values of any kind."""

import abc
import contextlib
import dataclasses
import functools
import operator
import types
from collections.abc import Callable
from typing import Any

from .arrays import is_array
from .known import compute, constant, is_known, opened
from .numbers import COMPARISONS, binary, negation, truth_of, unary
from .objects import is_library
from .reductions import matrix_product
from .sequences import GROWS, fold, sequence_of, set_item, unpack
from .values import (
    Array,
    Closure,
    NotForPython,
    Random,
    Record,
    Refusal,
    Value,
    describe,
    kind_of,
    type_of,
)
from .whole_arrays import elementwise
from .writer import Writer

_SPECIAL_NAMES = {operator.and_: "and", operator.or_: "or"}


def is_generated(method: Any) -> bool:
    """As by @dataclass."""
    return isinstance(method, types.FunctionType) and method.__code__.co_filename == "<string>"


class Operators(abc.ABC):
    def __init__(self, w: Writer) -> None:
        self.w = w

    @abc.abstractmethod
    def inline(
        self, function: types.FunctionType | Closure, arguments: list[Value], keywords: dict[str, Value]
    ) -> Value:
        """Writes the function's body here."""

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
        is_own = isinstance(member, types.FunctionType) and not is_library(member) and not is_generated(member)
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
            are_alike = left[0] is right[0] or (issubclass(left[0], tuple) and issubclass(right[0], tuple))
            equal: Value = are_alike and left[1].keys() == right[1].keys()
            for key in left[1] if equal else ():
                equal = binary(w, operator.and_, equal, self.operate(operator.eq, left[1][key], right[1][key]))
            return equal if function is operator.eq else negation(w, equal)
        else:
            advice = (
                "compare them item by item" if function in COMPARISONS else "for arithmetic, use numbers or np.array"
            )
            raise Refusal(f"this operator cannot take {describe(first)} and {describe(second)}; {advice}")
        return w.new_list(joined) if own_type is list else tuple(joined)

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
