"""Peaks and rare events with exact answers: as mcsim's models, and as NumPy's functions of [dimension, point]."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

import mcsim as mc


@dataclass(frozen=True)
class Case:
    dimensions: int
    exact: float
    # A peak's integrand over the unit cube; or a rare event's score of standard normals, which is 0 or less in it.
    function: Callable[[Any], Any]
    # It has the output f; a rare event has the score g too.
    model: mc.Model
    # Where the event has a value other than 1: that value, from the score.
    payoff: Callable[[Any], Any] | None = None


def _bump(x: Any, centre: float, sharpness: float) -> Any:
    return np.exp(-sharpness * np.sum((x - centre) ** 2, axis=0))


def _peak(dimensions: int, exact: float, function: Callable[[Any], Any]) -> Case:
    @mc.model
    def peak(s: mc.Draws) -> dict[str, Any]:
        return {"f": function(s.uniform(size=dimensions))}

    return Case(dimensions, exact, function, peak)


def _event(dimensions: int, exact: float, score: Callable[[Any], Any]) -> Case:
    @mc.model
    def event(s: mc.Draws) -> dict[str, Any]:
        g = score(s.normal(size=dimensions))
        return {"f": g <= 0, "g": g}

    return Case(dimensions, exact, score, event)


def gaussian(x: Any) -> Any:
    return _bump(x, 0.5, 100)


def narrow(x: Any) -> Any:
    return _bump(x, 0.5, 625)


def corner(x: Any) -> Any:
    cube = (1 / (1 + np.arange(1.0, 9.0) @ x)) ** 3
    return cube * cube * cube


def three(x: Any) -> Any:
    return _bump(x, 0.23, 400) + _bump(x, 0.39, 400) + _bump(x, 0.74, 400)


def linear(x: Any) -> Any:
    return 6 - np.sum(x, axis=0) / 10


def branches(x: Any) -> Any:
    apart = np.abs(x[0] - x[1])
    return np.minimum(6 + 0.1 * apart**2 - np.abs(x[0] + x[1]) / math.sqrt(2), 6.5 * math.sqrt(2) - apart)


def product(x: Any) -> Any:
    return 12.5 - np.abs(x[0] * x[1])


def paraboloid(x: Any) -> Any:
    return 0.1 * np.sum(x[1:] ** 2, axis=0) - 1.5 - x[0]


def opposite(x: Any) -> Any:
    return 8 - np.abs(np.sum(x, axis=0)) / math.sqrt(1000)


def asian_score(x: Any) -> Any:
    """log(220 / the geometric average of 64 fixings), from 100, at a rate of 0.05 and a volatility of 0.2."""
    return math.log(2.2) - 0.03 * 65 / 128 - 0.025 / 64 * (np.arange(64.0, 0.0, -1.0) @ x)


def asian_payoff(g: Any) -> Any:
    return math.exp(-0.05) * 220 * np.maximum(np.exp(-g) - 1, 0)


@mc.model
def asian(s: mc.Draws) -> dict[str, Any]:
    g = asian_score(s.normal(size=64))
    return {"f": asian_payoff(g), "g": g}


def credit(x: Any) -> Any:
    """70 of 100 names default. Each does so with probability 0.01, and they are correlated by 0.2."""
    return 69.5 - np.sum(x[1:] > (2.32634787404084 - math.sqrt(0.2) * x[0]) / math.sqrt(0.8), axis=0)


def decoy(x: Any) -> Any:
    """The score falls fastest towards a region that has 0.3% of the probability."""
    return np.minimum(
        np.where(x[0] <= 4.5, 0.95 - 0.1 * x[0], 5 - x[0]), np.where(x[1] <= 2, 2.4 - x[1], 0.6 - 0.1 * x[1])
    )


PEAKS = {
    "Gaussian, 4-D": _peak(4, 9.869604401028663e-4, gaussian),
    "narrow Gaussian, 8-D": _peak(8, 6.383802190004383e-10, narrow),
    "corner peak, 8-D": _peak(8, 2.2751965817917756e-10, corner),
    "three Gaussians, 4-D": _peak(4, 1.8505508251084104e-4, three),
}
EVENTS = {
    "linear, 100-D": _event(100, 9.86587645037698e-10, linear),
    "four branches, 2-D": _event(2, 1.1355465592433114e-9, branches),
    "product, 2-D": _event(2, 8.035085964959799e-7, product),
    "paraboloid, 100-D": _event(100, 2.1228797891693106e-8, paraboloid),
    "opposite half-spaces, 1000-D": _event(1000, 1.2441921148543568e-15, opposite),
    "deep Asian call, 64-D": Case(64, 6.520994360743543e-11, asian_score, asian, asian_payoff),
    "credit tail, 101-D": _event(101, 8.770981810512237e-10, credit),
    "decoy, 2-D": _event(2, 2.876381592414247e-7, decoy),
}
