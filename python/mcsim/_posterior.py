"""Models that are only a log density."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ._draws import Draws
from ._errors import InputError
from ._model import unknown_name
from ._moves import Values
from ._parameters import as_fixed
from ._translate import models
from ._translate.source import Portrait
from ._translated import PythonModel, parameters_of

_MOST_DIMENSIONS = 100


def _numbers(what: str, given: Any) -> Any:
    try:
        return np.array(given, float)
    except (TypeError, ValueError):
        raise InputError(f"{what} must be a number or an array of numbers, not {given!r}") from None


def _coordinates(name: str, start: Any, bounds: Any) -> list[tuple[float, float, float]]:
    """The least value, the greatest and the start of each of a name's coordinates."""
    if start.ndim > 2 or not np.all(np.isfinite(start)):
        raise InputError(f"the start of {name} must be finite, and have two dimensions at most")
    # NumPy reads None as NaN.
    pairs = _numbers(f"the bounds of {name}", bounds)
    if pairs.shape not in ((2,), (*start.shape, 2)):
        raise InputError(f"the bounds of {name} must be (low, high), or such a pair for each of its items")
    pairs = np.broadcast_to(np.where(np.isnan(pairs), (-math.inf, math.inf), pairs), (*start.shape, 2))
    found = [
        (low, high, at) for (low, high), at in zip(pairs.reshape(-1, 2).tolist(), start.ravel().tolist(), strict=True)
    ]
    for low, high, at in found:
        if not low < at < high:
            raise InputError(f"{name} starts at {at}, and must lie strictly between its bounds, {low} and {high}")
    return found


class _Posterior(PythonModel):
    def __init__(self, log_density: Any, start: Any, bounds: Any, measure: Any) -> None:
        own = parameters_of(log_density, 0)
        if not isinstance(start, Mapping):
            first = next(iter(own), "x")
            start, bounds = {first: start}, None if bounds is None else {first: bounds}
        if not isinstance(bounds := bounds or {}, Mapping):
            raise InputError("the start is given by name, so the bounds must be too, as in bounds={'sigma': (0, None)}")
        for name in start.keys() - own.keys():
            raise unknown_name("argument", name, own)
        for name in bounds.keys() - start.keys():
            raise unknown_name("coordinate", name, start)
        starts = {name: _numbers(f"the start of {name}", value) for name, value in start.items()}
        self._shapes = {name: value.shape for name, value in starts.items()}
        self._coordinates = [
            each for name, value in starts.items() for each in _coordinates(name, value, bounds.get(name, (None, None)))
        ]
        if not 1 <= len(self._coordinates) <= _MOST_DIMENSIONS:
            raise InputError(
                f"a posterior may have from 1 to {_MOST_DIMENSIONS} dimensions, and this has {len(self._coordinates)}"
            )
        self._measure = measure
        measured = parameters_of(measure, 0) if measure is not None else {}
        if measure is not None and not measured.keys() & start.keys():
            raise InputError(f"measure must take the coordinates by their names: {', '.join(start)}")
        super().__init__(log_density, {name: value for name, value in (measured | own).items() if name not in start})

    def _writing(self, values: Values, portrait: Portrait) -> models.Writing:
        def with_parameters(function: Any) -> tuple[Any, dict[str, Any]]:
            return function, {name: as_fixed(values[name]) for name in parameters_of(function, 0) if name in values}

        portrait.add("coordinates", [self._shapes, self._coordinates])
        measure = None
        if self._measure is not None:
            portrait.add("measure", self._measure)
            measure = with_parameters(self._measure)
        return models.posterior_model(with_parameters(self._subject), measure, self._shapes, self._coordinates)

    def _in_python(self, draws: Draws, values: dict[str, Any], run: dict[str, Any]) -> Any:
        raise InputError("a log density takes no draws to replay; keep its samples, and call it on those")


def posterior(
    log_density: Callable[..., Any], start: Any, *, bounds: Any = None, measure: Callable[..., Any] | None = None
) -> PythonModel:
    """Makes Markov chains that sample a density, from its logarithm less any constant. They tune themselves.

    `start` is a number or an array, for the function's first argument; or a dict of those, by its arguments' names. Its
    other arguments are parameters. `bounds` has the same form, with (low, high) for each, and None for an open end. The
    outputs are the coordinates, or what `measure` returns; it takes any of the same arguments.

    >>> def log_density(rate, counts=(2, 4, 3)):
    ...     return sum(counts) * np.log(rate) - len(counts) * rate
    >>> posterior(log_density, start=1.0, bounds=(0, None)).run()["rate"].mean.round(1)
    np.float64(3.3)
    """
    return _Posterior(log_density, start, bounds, measure)
