"""Importance sampling: the time to a relative error beside vegas and OpenTURNS, and on the GPU.

mcsim's time is that of a whole call with a goal and the usual settings, with its translation and its pilot, once the
model is compiled. It is the median over five seeds.
"""

import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any

from scipy.special import ndtr

import importance_peers as peers
import table
from importance_cases import EVENTS, PEAKS, Case

PEAK_GOAL, EVENT_GOAL = 1e-4, 1e-2
FOR_PEAKS = {"importance": {"output": "f"}, "rel_error": PEAK_GOAL, "generator": "sobol", "samples": 2**30}
FOR_EVENTS = {"importance": {"output": "f", "score": "g"}, "rel_error": EVENT_GOAL, "samples": 10**8}
# The chance that the Asian call ends in the money: its score is normal.
ASIAN_PROBABILITY = float(ndtr(-0.7732229853642703 / (0.025 / 64 * (64 * 65 * 129 / 6) ** 0.5)))


def seconds_to_goal(name: str, case: Case, options: dict[str, Any]) -> float:
    def timed(seed: int) -> float:
        start = time.perf_counter()
        output = case.model.run(seed=seed, **options)["f"]
        seconds = time.perf_counter() - start
        table.check(name, output.mean, output.stderr, case.exact)
        return seconds

    timed(1)
    return statistics.median(map(timed, range(1, 6)))


def _compare(
    cases: dict[str, Case], options: dict[str, Any], settings: Callable[[Case, float], Iterator[Any]], peer: str
) -> None:
    table.heading(f"Seconds to {options['rel_error']:g}, on one core", "mcsim", peer)
    ratios, chosen = [], []
    for name, case in cases.items():
        ours = seconds_to_goal(name, case, options | {"backend": "cpu", "threads": 1})
        exact = case.exact if case.payoff is None else ASIAN_PROBABILITY
        theirs, setting = peers.quickest(settings(case, options["rel_error"]), exact)
        table.row(name, ours, theirs, 0, True)
        ratios.append(theirs / ours)
        chosen.append(f"{name}: {setting}")
    table.row("median ratio", 1, statistics.median(ratios), 10, True)
    print(f"\nThe quickest settings of {peer}:", *chosen, sep="\n  ")


def beside_vegas() -> None:
    _compare(PEAKS, FOR_PEAKS, peers.vegas_settings, "vegas")


def beside_openturns() -> None:
    _compare(EVENTS, FOR_EVENTS, peers.openturns_settings, "OpenTURNS")


def on_the_gpu() -> None:
    table.heading("Seconds to the same goals", "GPU", "One core")
    for cases, options in ((PEAKS, FOR_PEAKS), (EVENTS, FOR_EVENTS)):
        for name, case in cases.items():
            seconds = [
                seconds_to_goal(name, case, options | where)
                for where in ({"backend": "cuda"}, {"backend": "cpu", "threads": 1})
            ]
            table.row(name, seconds[0], seconds[1], 0, True)

    table.heading("The 4-D Gaussian on the GPU, 1e9 samples a second", "Steered", "Plain")
    case = next(iter(PEAKS.values()))
    for precision in ("single", "double"):
        for more in ({}, {"generator": "sobol"}, {"quantiles": [0.5]}):
            rates = []
            for importance in ({"output": "f"}, None):
                chosen: dict[str, Any] = more | {"backend": "cuda", "precision": precision, "importance": importance}
                # The difference of two runs leaves out the pilot.
                short, long = (case.model.run(samples=samples, **chosen) for samples in (2**28, 2**35))
                table.check("the 4-D Gaussian", long["f"].mean, long["f"].stderr, case.exact)
                rates.append(float((long.samples - short.samples) / (long.seconds - short.seconds)) / 1e9)
            table.row(", ".join([precision, *map(str, more.values())]), rates[0], rates[1], 0 if more else 0.2)
