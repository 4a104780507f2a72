"""Looking into plain Python objects."""

import sys
import types
from typing import Any

import numpy as np

_LIBRARIES = {"numpy", "scipy", "pandas", "torch", "jax", "numba", "mcsim"} | sys.stdlib_module_names


def is_library(thing: object) -> bool:
    """Whether it comes from Python or a numerical package, whose insides are not for translating."""
    owner = thing if isinstance(thing, types.FunctionType | types.MethodType | type) else type(thing)
    module = thing.__name__ if isinstance(thing, types.ModuleType) else owner.__module__ or ""
    return module.partition(".")[0] in _LIBRARIES


def attributes_of(thing: object) -> dict[str, Any]:
    slots = (name for base in type(thing).__mro__ for name in vars(base).get("__slots__", ()))
    own = {name: getattr(thing, name) for name in slots if not name.startswith("__") and hasattr(thing, name)}
    return own | dict(getattr(thing, "__dict__", {}))


def contents_of(part: Any) -> Any:
    """An array, a list, a dict, or the attributes of one of the user's own objects. None for anything else."""
    if isinstance(part, list | dict) or (isinstance(part, np.ndarray) and part.ndim > 0):
        return part
    is_code = isinstance(part, types.FunctionType | types.MethodType | types.ModuleType | type)
    return None if is_code or isinstance(part, tuple) or is_library(part) else attributes_of(part)


def mutable_parts(*values: Any) -> list[Any]:
    """All that has contents, among them and within them."""
    found: dict[int, Any] = {}
    waiting = list(values)
    while waiting:
        value = waiting.pop()
        if isinstance(value, int | float | str) or id(value) in found:
            continue
        if (contents := contents_of(value)) is not None:
            found[id(value)] = value
        waiting += contents.values() if isinstance(contents, dict) else value if isinstance(value, tuple | list) else ()
    return list(found.values())


def owner_of(value: Any) -> Any:
    """What has the memory of an array."""
    return value.base if isinstance(value, np.ndarray) and value.base is not None else value
