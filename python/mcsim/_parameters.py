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
        if wanted == Kind.FLOAT:
            return float(value)
        return int(value) if wanted == Kind.INT and abs(value) < 2**63 and value == int(value) else value
    if wanted is not None and isinstance(value, str):
        raise InputError(f"{name}: must be a number, not {value!r}")
    if hasattr(value, "__array__") or (isinstance(default, np.ndarray) and isinstance(value, list | tuple)):
        if hasattr(value, "columns"):  # A table is left for the model to take its columns.
            return value
        array = np.array(value)
        return (
            array.astype(float)
            if getattr(default, "dtype", None) == np.float64 and array.dtype.kind in "biu"
            else array
        )
    if isinstance(default, list | tuple) and type(value) in (list, tuple) and float in map(type, default):
        if all(isinstance(each, int | float) for each in default):
            return type(value)(float(each) if kind_of_plain(each) == Kind.INT else each for each in value)
    return value


def swept_values(name: str, values: Any) -> list[Any]:
    if isinstance(values, str) or not isinstance(values, Iterable) or not (listed := list(values)):
        raise InputError(f"sweep.{name}: must be a list of one or more values, not {values!r}")
    return listed


def shown(value: Any, portrait: Portrait) -> Any:
    """As a config would have it; or if none could, text that tells it from other values."""
    if isinstance(value, bool | int | float | str):
        return value
    is_numbers = isinstance(value, np.ndarray) and value.dtype.kind in "biuf"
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
