"""Calling a function in Python while a model is translated, which is sound only if it is pure.

Such a call happens once, and not once a sample. So it may not draw from NumPy or `random`, nor change its arguments.
"""

import copy
import functools
import pickle
import random
import sys
import types
from collections.abc import Callable
from typing import Any

import numpy as np

from .known import settled
from .objects import attributes_of, contents_of, is_library, mutable_parts
from .source import Portrait, outer_values
from .values import NotForPython, Refusal

FROZEN = (
    "would be drawn once, and then be the same in every sample; take every draw from the model's s, as in s.normal() "
    "or s.uniform()"
)
_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState, np.random.BitGenerator)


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


def _restore(part: Any, before: Any) -> bool:
    """Returns whether it had changed."""
    now = contents_of(part)
    if isinstance(part, np.ndarray):
        changed = bool(part.tobytes() != before.tobytes())
    else:
        items = [[*each, *each.values()] if isinstance(each, dict) else each for each in (now, before)]
        changed = list(map(id, items[0])) != list(map(id, items[1]))
    if changed and isinstance(part, np.ndarray | list):
        part[:] = before
    elif changed and isinstance(part, dict):
        part.clear()
        part.update(before)
    elif changed:
        for name, value in before.items():
            object.__setattr__(part, name, value)
    return changed


def _generator_states(*things: Any) -> bytes:
    """Of Python's and NumPy's own, and of those that these reach through the user's functions and objects."""
    reached, waiting = {}, list(things)
    while waiting:
        thing = waiting.pop()
        if id(thing) not in reached:
            reached[id(thing)] = thing
            if isinstance(thing, functools.partial):
                waiting += [thing.func, *thing.args, *thing.keywords.values()]
            elif isinstance(thing, np.vectorize):
                waiting.append(thing.pyfunc)
            elif hasattr(thing, "__self__"):
                waiting += [getattr(thing, "__func__", None), thing.__self__]
            elif isinstance(thing, types.FunctionType) and not is_library(thing):
                waiting += [*outer_values(thing).values(), *(thing.__defaults__ or ())]
            elif not is_library(thing) and not isinstance(thing, types.ModuleType):
                waiting += attributes_of(thing).values()
    generators = [each for each in reached.values() if isinstance(each, _GENERATORS)]
    return pickle.dumps((random.getstate(), np.random.get_state(), generators))


def _never_draws(thing: Any) -> bool:
    """That is so of data, and of NumPy's and Python's own functions. SciPy's and others may draw under any name."""
    if not callable(thing) or isinstance(thing, np.ufunc):
        return True
    if is_draw(thing) or isinstance(thing, functools.partial | np.vectorize):
        return False
    package = (getattr(thing, "__module__", None) or type(thing).__module__).partition(".")[0]
    # SciPy integrates a normal of several dimensions with random points, which moves only its last digits.
    is_integral = package == "scipy" and getattr(thing, "__name__", "") in ("cdf", "logcdf")
    return package in ("numpy", "mcsim") or package in sys.stdlib_module_names or is_integral


def guarded(function: Any, names: tuple[str, ...] = ()) -> Callable[..., Any]:
    """The last arguments go by these names. With None for the function, the first argument is it."""
    is_first = True

    def call(*arguments: Any) -> Any:
        nonlocal is_first
        callee, arguments = (function, arguments) if function is not None else (arguments[0], arguments[1:])
        split = len(arguments) - len(names)
        keywords = dict(zip(names, arguments[split:], strict=True))
        parts = [
            (part, copy.copy(contents_of(part)))
            for part in mutable_parts(getattr(callee, "__self__", None), *arguments)
        ]
        # A call that might draw is tried twice, at the first point only.
        is_tried = is_first and not all(map(_never_draws, (callee, *arguments)))
        states = _generator_states(callee, *arguments) if is_tried else None
        is_first = False
        try:
            result = settled(callee(*arguments[:split], **keywords))
        finally:
            changes = [_restore(*each) for each in parts]
        name = getattr(callee, "__name__", "this")
        if any(changes):
            raise NotForPython(
                f"{name} changes an array or a list in place; assign its items, or use what returns a new one"
            )
        if states is not None:
            has_drawn = states != _generator_states(callee, *arguments)
            again = settled(callee(*arguments[:split], **keywords))
            if has_drawn or Portrait().of(result) != Portrait().of(again):
                raise Refusal(f"{name} gives a new value each time, which {FROZEN}")
        return result

    return call
