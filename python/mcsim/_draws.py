"""A model's `s`, as plain Python: it hands out the draws that one sample got."""

import copy
import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._errors import Error
from ._outputs import Tally

Size = int | tuple[int, ...] | None


class Direction2(NamedTuple):
    x: float
    y: float


class Direction3(NamedTuple):
    x: float
    y: float
    z: float


class Draws:
    """The type of a model's first argument. mcsim makes one only for `PythonModel.replay`.

    A draw is a number. With a `size`, or with arrays for its parameters, it is an array that is drawn in order.
    """

    def __init__(self, variates: Iterable[tuple[int, float]]) -> None:
        self._variates = iter(variates)
        self._waiting: list[Any] = []

    def uniform(self, low: ArrayLike = 0.0, high: ArrayLike = 1.0, *, size: Size = None) -> Any:
        """Never at either end."""
        return self._shaped(lambda a, b: a + (b - a) * self._real(), size, low, high)

    def normal(self, mean: ArrayLike = 0.0, sd: ArrayLike = 1.0, *, size: Size = None) -> Any:
        return self._shaped(lambda a, b: a + b * self._real(), size, mean, sd)

    def exponential(self, mean: ArrayLike = 1.0, *, size: Size = None) -> Any:
        return self._shaped(lambda a: a * self._real(), size, mean)

    def lognormal(self, mu: ArrayLike = 0.0, sigma: ArrayLike = 1.0, *, size: Size = None) -> Any:
        """exp(normal(mu, sigma))."""
        return self._shaped(lambda a, b: math.exp(a + b * self._real()), size, mu, sigma)

    def bernoulli(self, p: ArrayLike, *, size: Size = None) -> Any:
        """True with probability p."""
        return self._shaped(lambda _: self._whole() != 0, size, p)

    def gamma(self, shape: ArrayLike, *, size: Size = None) -> Any:
        """With scale 1."""
        return self._shaped(self._real, size, shape)

    def beta(self, a: ArrayLike, b: ArrayLike, *, size: Size = None) -> Any:
        return self._shaped(self._real, size, a, b)

    def student_t(self, df: ArrayLike, *, size: Size = None) -> Any:
        return self._shaped(self._real, size, df)

    def poisson(self, rate: ArrayLike, *, size: Size = None) -> Any:
        return self._shaped(self._whole, size, rate)

    def binomial(self, n: ArrayLike, p: ArrayLike, *, size: Size = None) -> Any:
        return self._shaped(self._whole, size, n, p)

    def integer(self, n: ArrayLike, *, size: Size = None) -> Any:
        """From 0 to n - 1."""
        return self._shaped(self._whole, size, n)

    def discrete(self, weights: ArrayLike, *, size: Size = None) -> Any:
        """An index, by weights that need not add up to 1. Those that depend on no draw get a table, and are quicker."""
        return self._shaped(self._whole, size)

    def circle(self) -> Direction2:
        """A unit vector in the plane."""
        return Direction2(self._real(), self._real())

    def sphere(self) -> Direction3:
        """A unit vector in space."""
        return Direction3(self._real(), self._real(), self._real())

    def word(self) -> int:
        """32 random bits."""
        return self._whole()

    def index(self) -> int:
        """The sample's number, or the chain's."""
        return self._whole()

    def path(self, steps: int | ArrayLike, *, factors: int = 1, correlations: ArrayLike | None = None) -> Iterator[Any]:
        """For a `for` loop: a standard normal for each step of a Brownian motion, or a tuple with one for each factor.

        `steps` is a count, or the dates at which the steps end. Under Sobol points the normals come from a bridge.
        """
        for _ in range(steps if isinstance(steps, int | np.integer) else np.size(steps)):
            yield tuple(self._real() for _ in range(factors)) if factors > 1 else self._real()

    def score(self, tally: Tally, *place: float, weight: float = 1.0) -> None:
        """Adds the weight to the bin at these coordinates. The weight may also follow them."""

    def weight(self, factor: float) -> None:
        """Multiplies the sample's weight, which starts at 1. Its outputs count with the weight that it ends with, and a
        score with the weight so far."""

    def push(self, state: Any, *, room: int = 64) -> None:
        """In a walk: this state is followed too, later in the same history. So many may wait at once."""
        self._waiting.append(copy.deepcopy(state))

    def _next(self) -> tuple[int, float]:
        for variate in self._variates:
            return variate
        raise Error("in plain Python the model takes more draws than its sampler did: rounding sent it another way")

    def _real(self, *_: object) -> float:
        return self._next()[1]

    def _whole(self, *_: object) -> int:
        return self._next()[0]

    @staticmethod
    def _shaped(draw: Callable[..., Any], size: Size, *parameters: Any) -> Any:
        shape = np.broadcast_shapes(() if size is None else size, *map(np.shape, parameters))
        if not shape:
            return draw(*parameters)
        arrays = [np.broadcast_to(each, shape) for each in parameters]
        return np.array([draw(*(each[at] for each in arrays)) for at in np.ndindex(shape)]).reshape(shape)
