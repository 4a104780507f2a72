"""Models that between them use the whole subset. Each has many outputs, since each model takes a compilation."""

from .arrays import in_place, large_arrays, numpys_ways, small_arrays
from .control_flow import branches, early_exits, loops
from .objects import sharing, structures
from .scalars import all_draws, float_operators, functions, whole_operators
from .stepping import Cascade, Ising, Lagged, Metropolis

__all__ = [
    "Cascade",
    "Ising",
    "Lagged",
    "Metropolis",
    "all_draws",
    "branches",
    "early_exits",
    "float_operators",
    "functions",
    "in_place",
    "large_arrays",
    "loops",
    "numpys_ways",
    "sharing",
    "small_arrays",
    "structures",
    "whole_operators",
]
