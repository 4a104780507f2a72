"""The Asian option on one core in NumPy and in Numba, each in several forms, so that its best can be taken."""

import importlib
import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from peers import STEPS, Batch, payoff, sums

DRIFT, SHOCK = 0.03 / STEPS, 0.2 / math.sqrt(STEPS)
# Each is given the job's name and the paths in a batch.
Form = Callable[[str, int], Batch]


def _fastest_generator() -> np.random.Generator:
    return np.random.Generator(np.random.SFC64(1))


def _whole_paths(dtype: Any, _: str, count: int) -> Batch:
    random, x = _fastest_generator(), np.empty((count, STEPS), dtype)

    def batch() -> Any:
        random.standard_normal(dtype=dtype, out=x)
        np.add(np.multiply(x, SHOCK, out=x), DRIFT, out=x)
        return sums(np, payoff(np, np.exp(np.cumsum(x, 1, out=x), out=x).mean(1)))

    return batch


def _step_by_step(dtype: Any, _: str, count: int) -> Batch:
    random, z = _fastest_generator(), np.empty(count, dtype)

    def batch() -> Any:
        x, total = np.zeros(count, dtype), np.zeros(count, dtype)
        for _ in range(STEPS):
            x += np.add(np.multiply(random.standard_normal(dtype=dtype, out=z), SHOCK, out=z), DRIFT, out=z)
            total += np.exp(x, out=z)
        return sums(np, payoff(np, total / STEPS))

    return batch


def numpy_forms(dtype: Any) -> list[Form]:
    return [partial(_whole_paths, dtype), partial(_step_by_step, dtype)]


def _scalar_loop(random: np.random.Generator, growth: Any) -> None:
    for path in range(len(growth)):
        x = total = 0.0
        for _ in range(STEPS):
            x += DRIFT + SHOCK * random.standard_normal()
            total += math.exp(x)
        growth[path] = total / STEPS


def _loop_over_a_block(random: np.random.Generator, growth: Any) -> None:
    for path in range(len(growth)):
        x = total = 0.0
        for z in random.standard_normal(STEPS):
            x += DRIFT + SHOCK * z
            total += math.exp(x)
        growth[path] = total / STEPS


def numba_forms() -> list[Form]:
    def form(compiled: Any, _: str, count: int) -> Batch:
        random, growth = _fastest_generator(), np.empty(count)

        def batch() -> Any:
            compiled(random, growth)
            return sums(np, payoff(np, growth))

        return batch

    njit = importlib.import_module("numba").njit(fastmath=True)
    return [partial(form, njit(loop)) for loop in (_scalar_loop, _loop_over_a_block)]
