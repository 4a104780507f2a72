"""The time that vegas and OpenTURNS take to a relative error, each by whichever of its settings is quickest.

Each setting is run in a process of its own, with a time limit. One whose answer is over four errors off does not count.
"""

import itertools
import math
import multiprocessing
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from importance_cases import Case

# A mean, its error, and the seconds that it took; or that it would take to reach the goal.
Outcome = tuple[float, float, float]
Setting = Callable[[], Outcome]

MOST_SECONDS = 20.0


def _vegas(case: Case, goal: float, training: int, alpha: float, beta: float) -> Outcome:
    """Ten rounds of training, and then one, which is doubled until it meets the goal. Only that last one is timed, as
    if its size had been known. Where it would take too long, its time is scaled by the square of the error."""
    import gvar
    import vegas

    gvar.ranseed(1)
    integrand = vegas.rbatchintegrand(case.function)
    integrator = vegas.Integrator([(0, 1)] * case.dimensions, alpha=alpha, beta=beta)
    start = time.perf_counter()
    integrator(integrand, nitn=10, neval=training)
    trained = time.perf_counter() - start
    for evaluations in (int(training * 2 ** (half / 2)) for half in itertools.count()):
        start = time.perf_counter()
        result = vegas.Integrator(integrator)(integrand, nitn=1, neval=evaluations, adapt=False)
        seconds = time.perf_counter() - start
        if result.sdev <= goal * result.mean or seconds > 1.5:
            break
    return result.mean, result.sdev, trained + seconds * (result.sdev / (goal * result.mean)) ** 2


def vegas_settings(case: Case, goal: float) -> Iterator[tuple[str, Setting]]:
    for training, (alpha, beta) in itertools.product((10**4, 10**5, 10**6), ((0.5, 0.75), (0.2, 0.75), (0.5, 0))):
        yield f"{training:.0e} a round, alpha {alpha}, beta {beta}", partial(_vegas, case, goal, training, alpha, beta)


def _openturns(case: Case, goal: float, make: Callable[[Any, Any], Any], size: int) -> Outcome:
    """`make` gives an algorithm from the event and the module. One that works in blocks has them of `size`, and stops
    at the goal. One that has a fixed size has its time scaled by the square of its error."""
    import openturns as ot

    ot.TBB.Disable()
    ot.Log.Show(ot.Log.NONE)
    ot.RandomGenerator.SetSeed(1)
    score = ot.PythonFunction(case.dimensions, 1, func_sample=lambda x: case.function(np.asarray(x).T)[:, None])
    start = time.perf_counter()
    event = ot.ThresholdEvent(
        ot.CompositeRandomVector(score, ot.RandomVector(ot.Normal(case.dimensions))), ot.LessOrEqual(), 0
    )
    algorithm = make(event, ot)
    in_blocks = not isinstance(algorithm, ot.SubsetSampling | ot.CrossEntropyImportanceSampling | ot.NAIS)
    algorithm.setBlockSize(size if in_blocks else 1000)
    algorithm.setMaximumOuterSampling(10**9 if in_blocks else size // 1000)
    if in_blocks:
        algorithm.setMaximumCoefficientOfVariation(goal)
    algorithm.run()
    seconds, result = time.perf_counter() - start, algorithm.getResult()
    mean, error = result.getProbabilityEstimate(), result.getStandardDeviation()
    return mean, error, seconds if in_blocks else seconds * max(error / (goal * mean), 1) ** 2


def _design_point(event: Any, ot: Any) -> Any:
    solver = ot.AbdoRackwitz()
    solver.setStartingPoint([0.1] * event.getAntecedent().getDimension())
    form = ot.FORM(solver, event)
    form.run()
    return form.getResult()


def _around_design_point(event: Any, ot: Any) -> Any:
    return ot.PostAnalyticalImportanceSampling(_design_point(event, ot))


def _along_lines(event: Any, ot: Any) -> Any:
    point = _design_point(event, ot).getStandardSpaceDesignPoint()
    return ot.LineSampling(event, point / point.norm())


def _by_directions(strategy: str, event: Any, ot: Any) -> Any:
    roots = getattr(ot, strategy)()
    roots.setMaximumDistance(10)
    return ot.DirectionalSampling(event, roots, ot.OrthogonalDirection())


def openturns_settings(case: Case, goal: float) -> Iterator[tuple[str, Setting]]:
    """It estimates probabilities only. Where an event has a payoff, it is given the easier task of the probability."""
    run = partial(_openturns, case, goal)
    yield "FORM and importance sampling", partial(run, _around_design_point, 2000)
    yield "FORM and line sampling", partial(run, _along_lines, 10)
    for strategy in ("RiskyAndFast", "MediumSafe") if case.dimensions <= 10 else ():
        yield f"directional sampling, {strategy}", partial(run, partial(_by_directions, strategy), 50)
    for size in (10**4, 10**5):
        yield f"subset sampling, {size:.0e}", partial(run, lambda event, ot: ot.SubsetSampling(event), size)
        yield (
            f"cross-entropy, {size:.0e}",
            partial(run, lambda event, ot: ot.StandardSpaceCrossEntropyImportanceSampling(event, 0.1), size),
        )
    yield "NAIS, 1e+04", partial(run, lambda event, ot: ot.NAIS(event, 0.1), 10**4)


def _attempt(setting: Setting, seconds: float) -> Outcome | None:
    """None if it fails, or takes longer."""
    context = multiprocessing.get_context("fork")
    outcome = context.Array("d", [math.nan] * 3)

    def work() -> None:
        try:
            outcome[:] = setting()
        except (ArithmeticError, RuntimeError, TypeError, ValueError):
            return

    process = context.Process(target=work)
    process.start()
    process.join(seconds)
    process.kill()
    process.join()
    mean, error, took = outcome[:]
    return (mean, error, took) if math.isfinite(took) else None


def quickest(settings: Iterator[tuple[str, Setting]], exact: float) -> tuple[float, str]:
    """The seconds, and the setting's name. If none gives the right answer in time, the time limit stands for them."""
    found: list[tuple[float, str]] = []
    for name, setting in settings:
        outcome = _attempt(setting, min([MOST_SECONDS, *(10 + seconds for seconds, _ in found)]))
        # Line sampling has no error at all on a plane, but for that of finding roots.
        if outcome is not None and abs(outcome[0] - exact) <= 4 * outcome[1] + 1e-4 * exact:
            found.append((outcome[2], name))
    return min(found, default=(MOST_SECONDS, "none was right within the time limit"))
