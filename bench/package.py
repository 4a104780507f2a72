"""The Python package beside the same models in C++, and beside its peers. It fails if any answer is wrong.

usage: package.py [SECTION...]
"""

import importlib.util
import os
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import cpu_peers
import mcsim as mc
import peers
import table
from package_jobs import JOBS, asian

ONE_CORE = {"backend": "cpu", "threads": 1}
GPU = {"backend": "cuda"}


class Timer:
    """Times whole warm calls of `run`, translation included, of about so many seconds."""

    def __init__(self, name: str, model: mc.Model, exact: float, options: dict[str, Any], seconds: float = 0.4) -> None:
        self.name, self.model, self.exact, self.options = name, model, exact, options
        self.samples = 4 * options.get("chains", 4096)
        while (taken := model.run(samples=self.samples, **options).seconds) < seconds / 8:
            self.samples *= 4
        self.samples = int(self.samples * seconds / taken)

    def rate(self) -> float:
        start = time.perf_counter()
        results = self.model.run(samples=self.samples, **self.options)
        output = next(iter(results.values()))
        seconds = time.perf_counter() - start
        table.check(self.name, output.mean, output.stderr, self.exact)
        return float(results.samples / seconds)


def beside_cpp(where: dict[str, Any], folder: Path) -> None:
    """The pair of runs with the median ratio, of five."""
    on_gpu = where["backend"] == "cuda"
    unit = 1e9 if on_gpu else 1e6
    table.heading(f"{'GPU, 1e9' if on_gpu else 'One core, 1e6'} samples a second", "Python", "C++")
    for number, (name, job) in enumerate(JOBS.items()):
        (path := folder / f"job{number}.hpp").write_text(job.cpp)
        for precision in ("single", "double"):
            options = where | job.options | {"precision": precision}
            options |= {"chains": 2**18 if on_gpu else 64} if name == "chain" else {}
            timers = [Timer(name, model, job.exact, options) for model in (job.python, mc.load(path))]
            pairs = sorted(
                ([timer.rate() / unit for timer in timers] for _ in range(5)), key=lambda pair: pair[0] / pair[1]
            )
            table.row(f"{name}, {precision}", pairs[2][0], pairs[2][1], 0.95)


def steps_a_second(options: dict[str, Any]) -> float:
    timer = Timer("asian", asian, table.EXACT["asian"], options)
    return max(timer.rate() for _ in range(3)) * peers.STEPS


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
        "first": partial(first_results, ["cpu", "cuda"] if has_gpu else ["cpu"]),
    }
    if has_gpu:
        sections |= {"gpu": partial(beside_cpp, GPU, folder), "gpu_peers": beside_gpu_peers}
    if unknown := set(wanted) - set(sections):
        sys.exit(f"no section {', '.join(unknown)} here; there are {', '.join(sections)}")
    for name in wanted or sections:
        sections[name]()
    return 1 if table.wrong else 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(sys.argv[1:], Path(scratch)))
