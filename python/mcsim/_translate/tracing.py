"""Translating a function whose source cannot be had, by calling it with values that record what is done to them.

That cannot see a condition or a loop that depends on the draws.
"""

import builtins
import math
import operator
import types
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from .calls import Caller
from .known import constant, is_known
from .objects import is_library
from .plain_calls import FROZEN
from .sequences import get_item, set_item, unpack
from .source import names_in, outer_values
from .values import Array, Fixed, Marker, Method, Random, Record, Refusal, Sequence, Value, remake_tuple

_NEEDS_SOURCE = (
    "this function's source cannot be found, or its file has changed since it was imported. Without it, a condition, a "
    "loop or a float() cannot depend on the draws. Define it in a file or in a cell without %%, reload it, or use "
    "np.where"
)


class Traced:
    def __init__(self, caller: Caller, value: Value) -> None:
        self._caller, self._value = caller, value

    def _do(self, function: Callable[..., Value], *operands: Any) -> Any:
        return _wrap(self._caller, function(*(_unwrap(self._caller, each) for each in operands)))

    def _constant(self, value: Value) -> Any:
        if not is_known(self._caller.w, value):
            raise Refusal(_NEEDS_SOURCE)
        return constant(value, "in a function without source, a parameter that steers it")

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return _call(self._caller, self._value, arguments, keywords)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self._do(self._caller.attribute, self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("_caller", "_value"):
            object.__setattr__(self, name, value)
        else:
            self._do(self._caller.set_attribute, self, name, value)

    def __getitem__(self, index: Any) -> Any:
        return self._do(lambda *both: get_item(self._caller.w, *both), self, index)

    def __setitem__(self, index: Any, value: Any) -> None:
        self._do(lambda *all: set_item(self._caller.w, *all), self, index, value)

    def __iter__(self) -> Iterator[Any]:
        return (_wrap(self._caller, item) for item in unpack(self._caller.w, self._value))

    def __len__(self) -> int:
        return int(self._constant(self._caller.call(len, [self._value], {})))

    def __bool__(self) -> bool:
        return bool(self._constant(self._caller.truth(self._value)))

    def __index__(self) -> int:
        return operator.index(self._constant(self._value))

    def __float__(self) -> float:
        return float(self._constant(self._value))

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *arguments: Any, **keywords: Any) -> Any:
        return _call(self._caller, ufunc if method == "__call__" else getattr(ufunc, method), arguments, keywords)

    def __array_function__(self, function: Any, _: Any, arguments: Any, keywords: Any) -> Any:
        return _call(self._caller, function, arguments, keywords)


def _add_operators() -> None:
    def method(function: Callable[..., Any], order: int) -> Callable[..., Any]:
        return lambda self, *other: self._do(lambda *all: self._caller.operate(function, *all[::order]), self, *other)

    for name in "add sub mul truediv floordiv mod pow matmul and or xor lshift rshift".split():
        setattr(Traced, f"__{name}__", method(getattr(operator, f"__{name}__"), 1))
        setattr(Traced, f"__r{name}__", method(getattr(operator, f"__{name}__"), -1))
    for name in "lt le gt ge eq ne neg pos abs invert".split():
        setattr(Traced, f"__{name}__", method(getattr(operator, name), 1))


_add_operators()


def _wrap(caller: Caller, value: Value) -> Any:
    if isinstance(value, tuple):
        return remake_tuple(type(value), [_wrap(caller, item) for item in value])
    is_ours = isinstance(value, Random | Fixed | Array | Record | Sequence | Method | Marker)
    return Traced(caller, value) if is_ours else value


def _unwrap(caller: Caller, value: Any) -> Value:
    if isinstance(value, Traced):
        return value._value
    if isinstance(value, tuple):
        return remake_tuple(type(value), [_unwrap(caller, item) for item in value])
    if isinstance(value, slice):
        return slice(*_unwrap(caller, (value.start, value.stop, value.step)))
    if isinstance(value, list | dict) or hasattr(type(value), "__dataclass_fields__"):
        items = (
            enumerate(value) if isinstance(value, list) else (value if isinstance(value, dict) else vars(value)).items()
        )
        return caller.w.new_record(type(value), {key: _unwrap(caller, item) for key, item in items})
    return value


def _call(caller: Caller, function: Value, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    given = {name: _unwrap(caller, value) for name, value in keywords.items()}
    return _wrap(caller, caller.call(function, [_unwrap(caller, each) for each in arguments], given))


def _diverted(caller: Caller, thing: Any) -> Any:
    """`math`, np.array and the like would turn their arguments into floats, so their calls go to the translator."""
    if thing is math or thing is np:
        names = dir(math) if thing is math else ["array", "asarray", "stack"]
        module = types.ModuleType(thing.__name__)
        vars(module).update(vars(thing), **{name: _diverted(caller, getattr(thing, name)) for name in names})
        return module
    if (isinstance(thing, types.FunctionType) and not is_library(thing)) or any(thing is each for each in _DIVERTED):
        return lambda *arguments, **keywords: _call(caller, thing, arguments, keywords)
    return thing


_BUILT_INS = ("min", "max", "round", "any", "all")
_DIVERTED = [
    np.array,
    np.asarray,
    np.stack,
    *filter(callable, vars(math).values()),
    *(getattr(builtins, name) for name in _BUILT_INS),
]


def trace(caller: Caller, function: types.FunctionType, arguments: list[Value], keywords: dict[str, Value]) -> Value:
    outer = outer_values(function)
    is_generator = (type(each).__module__.startswith(("random", "numpy.random")) for each in outer.values())
    if names_in(function) & {"random", "rvs", "default_rng"} or any(is_generator):
        raise Refusal(f"a number from NumPy, SciPy or random {FROZEN}")
    names = {name: getattr(builtins, name) for name in _BUILT_INS} | outer
    scope = function.__globals__ | {name: _diverted(caller, value) for name, value in names.items()}
    diverted = types.FunctionType(
        function.__code__, scope, function.__name__, function.__defaults__, function.__closure__
    )
    diverted.__kwdefaults__ = function.__kwdefaults__
    result = diverted(
        *_wrap(caller, tuple(arguments)), **{name: _wrap(caller, value) for name, value in keywords.items()}
    )
    return _unwrap(caller, result)
