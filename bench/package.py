"""The Python package beside the same models in C++, and beside its peers. It fails if any answer is wrong.

usage: package.py [SECTION...]
"""

import importlib.util
import os
import statistics
import subprocess
import sys
import tempfile
import timeit
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import cpu_peers
import dependence
import importance
import mcsim as mc
import peers
import posteriors
import table
from package_jobs import JOBS, asian

ONE_CORE = {"backend": "cpu", "threads": 1}
GPU = {"backend": "cuda"}


def samples_for(model: mc.Model, options: dict[str, Any], seconds: float = 0.3) -> int:
    """So many that sampling takes at least this long."""
    samples = 4 * options.get("chains", 4096)
    while (taken := model.run(samples=samples, **options).seconds) < seconds:
        samples = int(samples * min(1.2 * seconds / taken, 64))
    return int(samples)


def checked_run(name: str, model: mc.Model, exact: float, options: dict[str, Any]) -> mc.Results:
    results = model.run(**options)
    output = next(iter(results.values()))
    table.check(name, output.mean, output.stderr, exact)
    return results


def beside_cpp(where: dict[str, Any], folder: Path) -> None:
    """The pair of runs with the median ratio. Each is timed by its `seconds`, which leaves out finding its code."""
    on_gpu = where["backend"] == "cuda"
    unit, count = (1e9, 3) if on_gpu else (1e6, 9)
    table.heading(f"{'GPU, 1e9' if on_gpu else 'One core, 1e6'} samples a second", "Python", "C++")
    for number, (name, job) in enumerate(JOBS.items()):
        (path := folder / f"job{number}.hpp").write_text(job.cpp)
        for precision in ("single", "double"):
            options = where | job.options | {"precision": precision}
            options |= {"chains": 2**16 if on_gpu else 64} if name == "chain" else {}
            options["samples"] = samples_for(job.python, options)
            pairs = []
            for _ in range(count):
                runs = [checked_run(name, model, job.exact, options) for model in (job.python, mc.load(path))]
                pairs.append([float(each.samples / each.seconds) / unit for each in runs])
            python, cpp = sorted(pairs, key=lambda pair: pair[0] / pair[1])[count // 2]
            table.row(f"{name}, {precision}", python, cpp, 0.95)


def steps_a_second(options: dict[str, Any]) -> float:
    """The best of three whole warm calls of `run`, translation included."""
    options = options | {"samples": samples_for(asian, options)}
    seconds = min(timeit.repeat(lambda: checked_run("asian", asian, table.EXACT["asian"], options), number=1, repeat=3))
    return float(options["samples"] * peers.STEPS / seconds)


def beside_cpu_peers() -> None:
    table.heading("Asian on one core, 1e6 steps a second", "Python", "Peer")
    rows = [
        ("double", "NumPy", cpu_peers.numpy_forms(np.float64), 3),
        ("single", "NumPy", cpu_peers.numpy_forms(np.float32), 8),
    ]
    rows += [("double", "Numba", cpu_peers.numba_forms(), 3)] if importlib.util.find_spec("numba") else []
    for precision, name, forms, target in rows:
        theirs = max(peers.rate(name, form, "asian", [1 << 14, 1 << 17, 1 << 20, 1 << 22]) for form in forms)
        table.row(
            f"{precision}, {name}", steps_a_second(ONE_CORE | {"precision": precision}) / 1e6, theirs / 1e6, target
        )


def beside_gpu_peers() -> None:
    table.heading("Asian in single precision, 1e9 steps a second", "Python", "Peer")
    for module, make in peers.ON_GPU.items():
        if importlib.util.find_spec(module):
            theirs = peers.rate(module, make, "asian", [1 << (31 if module == "torch" else 28)])
            table.row(module, steps_a_second(GPU | {"precision": "single"}) / 1e9, theirs / 1e9, 3)


FIRST_RESULT = """
import sys, time
sys.path.insert(0, {folder!r})
from package_jobs import JOBS
for changed in ({{}}, {changed}):
    start = time.perf_counter()
    next(iter(JOBS[{job!r}].python(**changed).run(samples=1e4, backend={backend!r}).values())).mean
    print(time.perf_counter() - start)
"""


def first_results(backends: list[str]) -> None:
    """In a new process with an empty cache, as the median of three. On the GPU that includes starting CUDA."""

    def seconds(**fields: Any) -> list[float]:
        with tempfile.TemporaryDirectory() as cache:
            program = FIRST_RESULT.format(folder=str(Path(__file__).parent), **fields)
            said = subprocess.check_output(
                [sys.executable, "-Wignore", "-c", program], env=os.environ | {"MCSIM_CACHE": cache}
            )
            return [float(line) for line in said.split()]

    table.heading("Seconds to a result", "Python", "Goal")
    for backend in backends:
        for job, changed in {
            "asian": {"steps": 12},
            "basket of arrays": {"steps": 12},
            "walk with a tally": {"edge": 2},
        }.items():
            first, again = map(
                statistics.median,
                zip(*(seconds(job=job, changed=changed, backend=backend) for _ in range(3)), strict=True),
            )
            table.row(f"{job}, {backend}, first", first, 3 if backend == "cuda" else 2, 1, True)
            table.row(f"{job}, {backend}, changed parameter", again, first, 0, True)


def main(wanted: list[str], folder: Path) -> int:
    warnings.simplefilter("ignore", mc.DoubtWarning)
    has_gpu = mc.load("pi").run(samples=1).backend == "cuda"
    sections: dict[str, Callable[[], None]] = {
        "cpu": partial(beside_cpp, ONE_CORE, folder),
        "cpu_peers": beside_cpu_peers,
        "peaks": importance.beside_vegas,
        "rare": importance.beside_openturns,
        "derivatives": partial(dependence.derivative_costs, {"backend": "cpu", "threads": 1}, 1),
        "indices": dependence.beside_salib,
        "posterior": posteriors.beside_emcee,
        "first": partial(first_results, ["cpu", "cuda"] if has_gpu else ["cpu"]),
    }
    if has_gpu:
        sections |= {"gpu": partial(beside_cpp, GPU, folder), "gpu_peers": beside_gpu_peers}
        sections |= {"gpu_importance": importance.on_the_gpu, "gpu_indices": dependence.index_rates_on_the_gpu}
        sections |= {"gpu_derivatives": partial(dependence.derivative_costs, {"backend": "cuda"}, 1024)}
    return table.run_sections(sections, wanted)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(sys.argv[1:], Path(scratch)))
