"""NumPy's arrays, in registers and in scratch."""

import math
from dataclasses import dataclass

import numpy as np

import mcsim as mc

SPOTS, CORRELATIONS = np.array([90.0, 100.0, 110.0]), np.array([[1, 0.5, 0.2], [0.5, 1, 0.3], [0.2, 0.3, 1]])
THREES = tuple(range(0, 300, 3))


def nudge(array, by):
    array[0] += by


@mc.model
def small_arrays(s, spots=SPOTS, correlations=CORRELATIONS, steps=10):
    factor = np.linalg.cholesky(correlations)
    logs = np.log(spots)
    highest = np.zeros(len(spots))
    for _ in range(steps):
        logs += 0.1 * (factor @ s.normal(size=len(spots)))
        highest = np.maximum(highest, np.exp(logs))
    grid = np.zeros((2, 3))
    grid[0] = logs
    grid[1, 1:] = highest[:-1]
    row = grid[1]
    nudge(row, 5)
    nudge(untouched := np.ones(2), 1)
    if logs[0] > logs[1] - 0.1:
        grid[0, 2] = -1
        chosen = logs * 2
    else:
        chosen = spots
    return {
        "grid": grid,
        "chosen": chosen,
        "reduced": (logs.sum(), highest.mean(), np.std(logs, ddof=1), logs.max(), np.prod(logs), np.linalg.norm(logs)),
        "products": logs @ correlations @ logs + np.dot(spots, highest) + (grid.T @ grid).sum() + untouched[0],
        "axes": grid.sum(axis=0) + np.min(grid, axis=1)[1] + np.cumsum(logs),
        "tests": np.sum(highest > 105) + np.any(highest > 130) + np.where(highest > 105, logs, 0)[1],
    }


@mc.model
def large_arrays(s, n=100, table=THREES, matrix=CORRELATIONS):
    path = np.cumsum(s.normal(0, 0.1, size=n))
    order = np.arange(n)
    for i in range(n - 1, 0, -1):
        j = s.integer(i + 1)
        order[i], order[j] = order[j], order[i]
    old, new = path.copy(), np.empty(n)
    for _ in range(n // 10):
        new[1:] = old[:-1] / 2
        new[0] = old[-1]
        old, new = new, old
    path[1:] += path[:-1]
    squares = [x * x for x in path]
    lattice = np.ones((n // 10, 9), np.int8)
    lattice[s.integer(n // 10), -1] = -3
    return {
        "path": np.exp(path).mean() + np.argmax(path) + (np.maximum.accumulate(path) - path).max() + np.diff(path)[3],
        "fixed_points": np.count_nonzero(order == np.arange(n)) + order[7],
        "swapped": old[5] + new[::-2][1],
        "squares": sum(squares) + squares[-1],
        "tables": table[order[0] % 100] + matrix[s.integer(3), s.integer(3)] + sum(matrix[s.integer(3)]),
        "lattice": lattice.sum() + lattice[0].min(),
    }


@mc.model
def numpys_ways(s, data=np.arange(70.0) ** 2):  # noqa: B008
    x, flat = s.normal(size=6), np.zeros(6, np.float64)
    flat.reshape(2, 3).ravel()[4] = x[0]
    table = x[:3, None] * x[3:]
    resampled = [data[s.integer(len(data))] for _ in range(len(data))]
    return {
        "truths": np.diff(x > 0).sum() + 10 * ((x > 0) @ (x > 1)),
        "flat": flat + np.zeros(6, dtype=x.dtype) + x.clip(min=0),
        "table": np.cumsum(table, axis=0) + np.linalg.norm(table, axis=1) + np.maximum.accumulate(table),
        "bootstrap": np.mean(resampled) + data[s.integer(70, size=70)].mean() + x[[4, 0]][0],
        "ordered": np.sort(x) + np.searchsorted(data, 1000 * x) + np.searchsorted([0, 1], 1, side="right"),
        "nan": np.argmax(np.where(x > 1, np.nan, x)) + np.isnan(np.maximum(s.integer(3), math.nan)),
        "stable": np.logaddexp(1000 * x[0], x[1]),
    }


@dataclass
class Debt:
    amount: float = 0.0

    def __abs__(self):
        return 2 * abs(self.amount)


@mc.model
def in_place(s, n=3):
    short, long, grid = s.normal(size=6), s.normal(size=70), s.normal(size=(3, 4))
    censored = np.where(long > 0.5, np.nan, long)
    ordered = np.sort(censored)
    short[1:5].sort()
    long.sort()
    hits, plain, order = np.zeros(5), np.array([3.0, 1.0, 2.0]), np.array([2, 0, 1]) + 0 * s.integer(2)
    plain.sort()
    plain[[0, 2]] *= 10
    # An index that comes twice counts once, and of two values for one place the last stays.
    hits[s.integer(5, size=4)] += 1
    hits[[0, -1, 0]] = short[:3]
    order[order] = order + 5
    grid[[2, 0]] -= short[:4]
    grid[:, [3, 1]] = grid[:, [0, 3]]
    grid[s.integer(3, size=2), s.integer(4, size=2)] *= -1
    grid[1, [0, 2]] += grid[[[0], [2]], [1, 3]].sum()
    debts = [Debt() for _ in range(n)]
    for debt in debts:
        debt.amount += s.normal()
    return {
        "sorted": short + long[::12] + ordered[:6] + np.isnan(ordered[40::5]),
        "nan": np.searchsorted(ordered, censored[:8]) + 100 * np.searchsorted(ordered, censored[:8], side="right"),
        "hits": hits,
        "plain": plain + order,
        "grid": grid,
        "debts": sum(abs(debt) for debt in debts) + hits[s.discrete(abs(short[:5]))],
    }
