"""The JSON's values at every point of a sweep, as arrays."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np


class Fields(Mapping[str, Any]):
    """Named values, as attributes or by name. Where the JSON has a list of these, as for quantiles, that list is each
    array's last axis, and a number picks one of it."""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        self._fields = dict(fields)

    def __getitem__(self, key: str | int) -> Any:
        if isinstance(key, str):
            return self._fields[key]
        return Fields({name: value[..., key][()] for name, value in self._fields.items()})

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._fields:
            known = "" if name.startswith("_") else f"; it has {', '.join(self._fields)}"
            raise AttributeError(f"this has no {name}{known}")
        return self._fields[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._fields]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self._fields.items())})"


def _first_leaf(nested: Any) -> Any:
    while isinstance(nested, list) and nested:
        nested = nested[0]
    return nested


def _each_leaf(nested: Any, function: Callable[[Any], Any]) -> Any:
    return [_each_leaf(each, function) for each in nested] if isinstance(nested, list) else function(nested)


def gather(by_point: list[Any], sweep: tuple[int, ...]) -> Any:
    """The sweep's dimensions come first. Without any, a number stays one. Null is NaN."""
    if isinstance(leaf := _first_leaf(by_point), dict):
        return Fields({key: gather(_each_leaf(by_point, lambda each: each[key]), sweep) for key in leaf})  # noqa: B023
    array = np.array(by_point)
    array = array.astype(float) if array.dtype == object else array
    return array.reshape(sweep + array.shape[1:])[()]


def gather_objects(by_point: list[Any], sweep: tuple[int, ...], own: tuple[int, ...] = ()) -> Any:
    """For what is a list at each place, such as its doubts. `own` are the dimensions within a point."""
    for _ in own:
        by_point = [item for each in by_point for item in each]
    return np.fromiter(by_point, object, len(by_point)).reshape(sweep + own)[()]
