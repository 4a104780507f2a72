"""The parameters of a Python model: checking them, and how a result file shows them."""

import inspect
import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ._errors import InputError
from ._translate.source import Portrait
from ._translate.values import Fixed, Kind, kind_of_plain

REQUIRED = inspect.Parameter.empty

# A longer array is known to the file by its digest.
_MOST_ITEMS_SHOWN = 1000


def like_default(name: str, value: Any, default: Any) -> Any:
    """The value in the type of the default where that loses nothing, so that the same code serves both."""
    kind, wanted = kind_of_plain(value), kind_of_plain(default)
    if kind is not None:
        value = np.asarray(value).item() if isinstance(value, np.generic | np.ndarray) else value
        if math.isnan(value):
            raise InputError(f"{name}: must be a number, not NaN")
        return float(value) if wanted == Kind.FLOAT else value
    if wanted is not None and isinstance(value, str):
        raise InputError(f"{name}: must be a number, not {value!r}")
    if type(value) is np.ndarray or (type(default) is np.ndarray and isinstance(value, list | tuple)):
        array = np.array(value)
        is_widened = getattr(default, "dtype", None) == np.float64 and array.dtype.kind in "biu"
        return array.astype(float) if is_widened else array
    if isinstance(default, list | tuple) and type(value) in (list, tuple) and float in map(type, default):
        if all(isinstance(each, int | float) for each in default):
            return type(value)(float(each) if kind_of_plain(each) == Kind.INT else each for each in value)
    return value


def as_count(value: Any, default: Any) -> Any:
    """A float such as 1e3 as an int, if the default is one."""
    return int(value) if type(default) is int and isinstance(value, float) and value.is_integer() else value


def swept_values(name: str, values: Any) -> list[Any]:
    if isinstance(values, str) or not isinstance(values, Iterable) or not (listed := list(values)):
        raise InputError(f"sweep.{name}: must be a list of one or more values, not {values!r}")
    return listed


def shown(value: Any, portrait: Portrait) -> Any:
    """As a config would have it; or if none could, text that tells it from other values."""
    if isinstance(value, str) and portrait.of(value) != repr(value):
        portrait.add("a file", value)
    if isinstance(value, bool | int | float | str):
        return value
    is_numbers = type(value) is np.ndarray and value.dtype.kind in "biuf"
    is_flat = isinstance(value, list | tuple) and all(type(each) in (bool, int, float, str) for each in value)
    if (is_numbers or is_flat) and np.size(value) <= _MOST_ITEMS_SHOWN:
        return value
    return portrait.of(value)


def labels_for(values: list[Any], portrait: Portrait) -> list[Any]:
    """Two objects that look alike may differ, as lambdas do. They then get their numbers."""
    labels = [shown(value, portrait) for value in values]
    texts = [label for label, value in zip(labels, values, strict=True) if label is not value]
    return [f"{label} ({i})" for i, label in enumerate(labels)] if len(set(texts)) < len(texts) else labels


def at_each_point(values: Mapping[str, list[Any]]) -> dict[str, list[Any]]:
    """Of a grid, in which the last key runs fastest."""
    if not values:
        return {}
    places = np.indices([len(each) for each in values.values()]).reshape(len(values), -1)
    return {name: [each[i] for i in at] for (name, each), at in zip(values.items(), places.tolist(), strict=True)}


def as_fixed(values: list[Any]) -> Fixed:
    return Fixed(values, loose=any(kind_of_plain(each) == Kind.INT for each in values))
