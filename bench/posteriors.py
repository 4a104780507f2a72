"""A posterior beside emcee's, in effective samples a second on one core."""

import importlib.util
import time
from typing import Any

import numpy as np

import mcsim as mc
import table

DIMENSIONS = 20
SDS = np.logspace(0, 2, DIMENSIONS)
_PLACES = np.arange(DIMENSIONS)
PRECISION = np.linalg.inv(0.9 ** np.abs(_PLACES[:, None] - _PLACES) * np.outer(SDS, SDS))


def log_density(x: Any, precision: Any = PRECISION) -> Any:
    return -0.5 * (x @ (precision @ x))


def _effective_samples(draws: Any) -> float:
    """Of the worst coordinate of [step, chain, coordinate], by emcee's estimator for both sides."""
    import emcee

    times = emcee.autocorr.integrated_time(draws)
    samples = draws.shape[0] * draws.shape[1]
    for mean, sd, each in zip(draws.mean((0, 1)), SDS, times, strict=True):
        table.check("a posterior's mean", mean, sd * np.sqrt(each / samples), 0)
    return float(samples / times.max())


def _our_rate() -> float:
    """A whole call with the usual options, its pilot and warm-up included. It keeps some chains, to be judged by."""
    model, chains, kept, steps = mc.posterior(log_density, start=np.zeros(DIMENSIONS)), 256, 8, 8000
    options: dict[str, Any] = {"backend": "cpu", "threads": 1, "samples": chains * steps}
    draws = model.run(keep_chains=kept, keep_samples=steps, **options)["x"].samples.T
    start = time.perf_counter()
    model.run(**options)
    return _effective_samples(draws) * chains / kept / (time.perf_counter() - start)


def _emcee_rate(walkers: int, moves: Any, steps: int) -> float:
    """Its walkers start from exact draws, so it needs no warm-up."""
    import emcee

    def log_densities(x: Any) -> Any:
        return -0.5 * np.einsum("ij,ij->i", x @ PRECISION, x)

    first = np.random.default_rng(1).multivariate_normal(np.zeros(DIMENSIONS), np.linalg.inv(PRECISION), walkers)
    sampler = emcee.EnsembleSampler(walkers, DIMENSIONS, log_densities, moves=moves, vectorize=True)
    sampler.random_state = np.random.RandomState(1).get_state()
    start = time.process_time()
    sampler.run_mcmc(first, steps)
    seconds = time.process_time() - start
    return _effective_samples(sampler.get_chain()) / seconds


def beside_emcee() -> None:
    if not importlib.util.find_spec("emcee"):
        return
    import emcee

    table.heading("Gaussian in 20 dimensions, effective samples a second", "mcsim", "emcee")
    ours = _our_rate()
    for name, move, steps in [("its usual move", emcee.moves.StretchMove, 20000), ("DEMove", emcee.moves.DEMove, 6000)]:
        table.row(name, ours, max(_emcee_rate(walkers, move(), steps) for walkers in (64, 256)), 10)
