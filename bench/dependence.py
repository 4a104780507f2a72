"""Derivatives beside plain runs, and sensitivity indices beside SALib."""

import math
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.stats as st

import mcsim as mc
import table

GREEKS = ["spot", "volatility", "rate"]
EXACT_DELTA = 0.6368306511756191
G_WEIGHTS = np.array([0, 1, 4.5, 9, 99, 99, 99, 99])


def _timed(call: Callable[..., Any], *arguments: Any, **keywords: Any) -> tuple[float, Any]:
    start = time.perf_counter()
    result = call(*arguments, **keywords)
    return time.perf_counter() - start, result


def derivative_costs(where: dict[str, Any], scale: float) -> None:
    """Whole calls, with the pilot: the least of five. `scale` multiplies the samples."""
    table.heading("Seconds for three first derivatives", "mcsim", "7 plain")
    jobs: list[tuple[str, float, dict[str, Any]]] = [
        ("european", 3e7, {}),
        ("european", 6e7, {"precision": "single"}),
        ("european", 2**24, {"generator": "sobol"}),
        ("asian", 2e5, {}),
        ("asian", 4e5, {"precision": "single", "control": True}),
    ]
    for name, samples, options in jobs:
        model, chosen = mc.load(name), where | options | {"samples": samples * scale}
        asked = {"parameters": GREEKS, "outputs": "price"}
        plain = seconds = math.inf
        for _ in range(5):
            plain = min(plain, _timed(model.run, **chosen)[0])
            taken, results = _timed(model.run, derivatives=asked, **chosen)
            seconds = min(seconds, taken)
        if name == "european":
            delta = results["price"].derivatives.spot
            table.check("delta", delta.mean, delta.stderr, EXACT_DELTA)
        label = ", ".join([name, *(str(key if value is True else value) for key, value in options.items())])
        table.row(label, seconds, 7 * plain, round(1 / 1.1, 2), True)


def ishigami(x1: Any, x2: Any, x3: Any) -> Any:
    return np.sin(x1) * (1 + 0.1 * (x3 * x3) ** 2) + 7 * np.sin(x2) ** 2


def g_function(x1: Any, x2: Any, x3: Any, x4: Any, x5: Any, x6: Any, x7: Any, x8: Any) -> Any:
    product = 1.0
    for x, weight in zip((x1, x2, x3, x4, x5, x6, x7, x8), G_WEIGHTS, strict=True):
        product = product * (np.abs(4 * x - 2) + weight) / (1 + weight)
    return product


@dataclass(frozen=True)
class Case:
    function: Callable[..., Any]
    low: float
    high: float
    # The first-order indices, and then the total ones.
    exact: Any

    @property
    def names(self) -> list[str]:
        return [f"x{i + 1}" for i in range(len(self.exact) // 2)]

    def model(self) -> mc.Model:
        return mc.propagate(self.function, dict.fromkeys(self.names, st.uniform(self.low, self.high - self.low)))


def _g_indices() -> Any:
    parts = 1 / (3 * (1 + G_WEIGHTS) ** 2)
    whole = np.prod(1 + parts)
    return np.concatenate([parts, parts / (1 + parts) * whole]) / (whole - 1)


_ISHIGAMI_INDICES = [
    0.31390519114781146,
    0.4424111447900409,
    0,
    0.5575888552099592,
    0.4424111447900409,
    0.24368366406214767,
]
CASES = {
    "Ishigami": Case(ishigami, -np.pi, np.pi, np.array(_ISHIGAMI_INDICES)),
    "the g-function": Case(g_function, 0, 1, _g_indices()),
}

# The indices from so many samples and a seed.
Finder = Callable[[int, int], Any]


def _by_mcsim(case: Case) -> Finder:
    model = case.model()

    def find(samples: int, seed: int) -> Any:
        options: dict[str, Any] = {"generator": "sobol", "backend": "cpu", "threads": 1}
        found = model.run(sensitivity="value", samples=samples, seed=seed, **options)["value"].sensitivity
        return np.array([each[order].mean for order in ("first", "total") for each in found.values()])

    return find


def _by_salib(case: Case, resamples: int) -> Finder:
    from SALib.analyze import sobol as analysis
    from SALib.sample import sobol as sampling

    problem = {"num_vars": len(case.names), "names": case.names, "bounds": [[case.low, case.high]] * len(case.names)}

    def find(samples: int, seed: int) -> Any:
        values = case.function(*sampling.sample(problem, samples, calc_second_order=False, seed=seed).T)
        found = analysis.analyze(problem, values, calc_second_order=False, num_resamples=resamples, seed=seed)
        return np.concatenate([found["S1"], found["ST"]])

    return find


def _seconds_to(goal: float, find: Finder, exact: Any) -> float:
    """Of a call with the fewest samples at which no index has a greater root mean square error over eight seeds."""
    samples = 1024
    while True:
        runs = [_timed(find, samples, seed) for seed in range(1, 9)]
        if np.sqrt(np.mean([(indices - exact) ** 2 for _, indices in runs], 0)).max() <= goal:
            return statistics.median(seconds for seconds, _ in runs)
        samples *= 2


def beside_salib() -> None:
    """SALib's errors come from 100 resamples by default. With 2 it gives none to speak of."""
    table.heading("Seconds to an error, on one core", "mcsim", "SALib")
    for name, case in CASES.items():
        for goal in (3e-3, 3e-4):
            ours = _seconds_to(goal, _by_mcsim(case), case.exact)
            table.row(f"{name}, {goal:g}", ours, _seconds_to(goal, _by_salib(case, 100), case.exact), 10, True)
            table.row(
                "the same, SALib without errors", ours, _seconds_to(goal, _by_salib(case, 2), case.exact), 0, True
            )


def index_rates_on_the_gpu() -> None:
    table.heading("1e9 evaluations a second on the GPU", "Indices", "Plain")
    for name, case in CASES.items():
        for options in ({"precision": "single"}, {}, {"generator": "sobol"}):
            chosen: dict[str, Any] = options | {"backend": "cuda"}
            indexed, plain = (
                case.model().run(samples=samples, sensitivity=asked, **chosen)
                for samples, asked in ((2**32, "value"), (2**35, None))
            )
            total = indexed["value"].sensitivity.x1.total
            table.check(name, total.mean, total.stderr, case.exact[len(case.names)])
            rates = [float(each.evaluations / each.seconds) / 1e9 for each in (indexed, plain)]
            table.row(", ".join([name, *options.values()]), rates[0], rates[1])
