"""Derivatives and extrapolation move a parameter. Python's part of a model runs before the library does, so it is run
at the values that a move could have, as if those were further points of the sweep: first at the usual ones, and at all
if the library then asks for another."""

import bisect
import copy
import itertools
import re
from collections.abc import Callable, Mapping
from typing import Any, TypedDict

import numpy as np

from ._errors import InputError
from ._model import unknown_name

# Each parameter's value at each point, or one for all.
Values = dict[str, list[Any]]


class Move(TypedDict):
    point: int
    key: str
    value: float


def _split(key: str) -> tuple[str, tuple[int, ...]]:
    """The name and the indices of a path such as weights[2]."""
    return key.partition("[")[0], tuple(map(int, re.findall(r"\[(\d+)\]", key)))


def value_at(values: Values, key: str, point: int) -> float:
    name, indices = _split(key)
    if name not in values:
        raise unknown_name("parameter", name, values)
    value = at_point(values, point)[name]
    try:
        number = np.asarray(value)[indices]
        if np.ndim(number) == 0 and np.asarray(number).dtype.kind in "iuf":
            return float(number)
    except (IndexError, ValueError):
        pass
    raise InputError(f"{key} cannot be moved: it must be a number, or an element of an array as in weights[2]")


def moved(parameters: Mapping[str, Any], changes: Mapping[str, float]) -> dict[str, Any]:
    """One point's parameters, with these paths set."""
    result = dict(parameters)
    for key, value in changes.items():
        name, indices = _split(key)
        if indices:
            array = np.array(result[name], np.result_type(np.asarray(result[name]), value))
            array[indices] = value
            result[name] = array if isinstance(result[name], np.ndarray) else type(result[name])(array.tolist())
        else:
            result[name] = value
    return result


def point_count(values: Values) -> int:
    return max(map(len, values.values()), default=1)


def at_point(values: Values, point: int) -> dict[str, Any]:
    return {name: each[point % len(each)] for name, each in values.items()}


def with_moves(values: Values, points: list[int], moves: list[Move]) -> Values:
    """At these points, and then at each move."""
    names = {_split(move["key"])[0] for move in moves}
    rows = [at_point(values, point) for point in points]
    rows += [moved(at_point(values, move["point"]), {move["key"]: move["value"]}) for move in moves]
    return {
        name: [row[name] for row in rows] if name in names or len(each) > 1 else copy.copy(each)
        for name, each in values.items()
    }


def moves_that_work(values: Values, moves: list[Move], works: Callable[[Values], bool]) -> list[Move]:
    """To each side of each value, those up to the first at which the model fails, as past the end of a range."""

    def distance(move: Move) -> float:
        return move["value"] - value_at(values, move["key"], move["point"])

    def side(move: Move) -> tuple[int, str, bool]:
        return move["point"], move["key"], distance(move) > 0

    def count_working(point: int, outwards: list[Move]) -> int:
        def fails(last: int) -> bool:
            return not works(with_moves(values, [point], outwards[: last + 1]))

        return bisect.bisect(range(len(outwards)), False, key=fails) if fails(len(outwards)) else len(outwards)

    kept: list[Move] = []
    for (point, _, _), group in itertools.groupby(sorted(moves, key=side), side):
        outwards = sorted(group, key=lambda move: abs(distance(move)))
        kept += outwards[: count_working(point, outwards)]
    return kept
