"""What a model may score into or return, beside plain numbers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._errors import InputError


class Tally:
    """Bins over one, two or three axes, for `s.score`. Each keyword names an axis, and gives the edges of its bins.

    The output takes the name of the variable that holds the tally, unless `name` gives one. With `density`, each bin is
    divided by its size.

    >>> Tally(x=[0, 1, 2], y=[0, 5])
    Tally(x: 2 bins, y: 1 bins)
    """

    def __init__(self, *, name: str = "", density: bool = False, **axes: ArrayLike) -> None:
        self.name, self.density = name, density
        self.axes = {axis: np.array(edges, dtype=float) for axis, edges in axes.items()}
        if not 1 <= len(axes) <= 3:
            raise InputError("a tally has one, two or three axes, as in Tally(x=np.linspace(0, 1, 11))")
        for axis, edges in self.axes.items():
            if edges.ndim != 1 or edges.size < 2 or not np.all(edges[1:] > edges[:-1]):
                raise InputError(f"the axis {axis} needs two or more edges, in rising order")

    def __repr__(self) -> str:
        return f"Tally({', '.join(f'{axis}: {edges.size - 1} bins' for axis, edges in self.axes.items())})"


@dataclass(frozen=True)
class Control:
    """In the dict that a model returns: a value whose exact mean is known. `run(control=True)` uses it."""

    value: Any
    mean: Any


@dataclass(frozen=True)
class Derived:
    """In the dict that a model returns: a formula of the means of its other outputs, such as "a / b"."""

    formula: str
