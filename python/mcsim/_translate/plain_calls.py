"""Calling a function in Python while a model is translated, which is sound only if it is pure.

Such a call happens once, and not once a sample. So it may not draw from NumPy or `random`, nor change its arguments.
"""

import copy
import pickle
import random
import types
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from .source import is_library, outer_values
from .values import Refusal

FROZEN = (
    "would be drawn once, and then be the same in every sample; take every draw from the model's s, as in s.normal() "
    "or s.uniform()"
)
_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState, np.random.BitGenerator)


class ChangesArgument(Refusal):
    """The function works in place. What it changed has been put back."""


def is_draw(function: Any) -> bool:
    owner = getattr(function, "__self__", None)
    module = getattr(function, "__module__", None) or ""
    is_sampling = getattr(function, "__name__", "") in ("rvs", "sample") and owner is not None and is_library(owner)
    return (
        isinstance(owner, _GENERATORS)
        or module.startswith(("numpy.random", "secrets"))
        or module == "random"
        or is_sampling
    )


def _mutable_parts(value: Any, depth: int = 0) -> Iterator[Any]:
    """Its arrays, lists and dicts, among which are the attributes of the user's own objects."""
    if not is_library(value) and not callable(value):
        value = getattr(value, "__dict__", None)
    if isinstance(value, np.ndarray | list | dict):
        yield value
    if isinstance(value, tuple | list | dict) and depth < 4:
        for item in value.values() if isinstance(value, dict) else value:
            if not isinstance(item, int | float | str):
                yield from _mutable_parts(item, depth + 1)


def _restore(part: Any, before: Any) -> bool:
    """Returns whether it had changed."""
    if isinstance(part, np.ndarray):
        changed = part.tobytes() != before.tobytes()
    else:
        items = [[*each, *each.values()] if isinstance(each, dict) else each for each in (part, before)]
        changed = list(map(id, items[0])) != list(map(id, items[1]))
    if changed and isinstance(part, dict):
        part.clear()
        part.update(before)
    elif changed:
        part[... if isinstance(part, np.ndarray) else slice(None)] = before
    return bool(changed)


def _generator_states(function: Any, arguments: tuple[Any, ...]) -> bytes:
    reached = outer_values(function).values() if isinstance(function, types.FunctionType) else ()
    generators = [each for each in (*reached, *arguments) if isinstance(each, _GENERATORS)]
    return pickle.dumps((random.getstate(), np.random.get_state(), generators))


def _differ(first: Any, second: Any) -> bool:
    if isinstance(first, tuple | list):
        return len(first) != len(second) or any(map(_differ, first, second))
    return (
        isinstance(first, int | float | np.generic | np.ndarray)
        and np.asarray(first).dtype != object
        and (np.asarray(first).tobytes() != np.asarray(second).tobytes())
    )


def guarded(function: Any, names: tuple[str, ...] = ()) -> Callable[..., Any]:
    """The last arguments go by these names. With None for the function, the first argument is it."""
    is_first = True

    def call(*arguments: Any) -> Any:
        nonlocal is_first
        callee, arguments = (function, arguments) if function is not None else (arguments[0], arguments[1:])
        split = len(arguments) - len(names)
        keywords = dict(zip(names, arguments[split:], strict=True))
        parts = [(part, copy.copy(part)) for part in _mutable_parts((getattr(callee, "__self__", None), *arguments))]
        # The user's own function is tried twice, at the first point only.
        states = _generator_states(callee, arguments) if is_first and not is_library(callee) else None
        is_first = False
        try:
            result = callee(*arguments[:split], **keywords)
        finally:
            changes = [_restore(*each) for each in parts]
        name = getattr(callee, "__name__", "this")
        if any(changes):
            raise ChangesArgument(
                f"{name} changes an array or a list in place; assign its items, or use what returns a new one"
            )
        if states is not None:
            if states != _generator_states(callee, arguments) or _differ(
                result, callee(*arguments[:split], **keywords)
            ):
                raise Refusal(f"{name} gives a new value each time, which {FROZEN}")
        return result

    return call
