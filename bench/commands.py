"""What the mcsim program itself achieves, from a config to its result."""

import json
import os
import shutil
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import table

ROOT = Path(__file__).resolve().parent.parent
SINGLE = "run.precision=single"
EUROPEAN_FORMULA = """model = "formula"
parameters = { drift = 0.03, shock = 0.2, spot = 95.1229424500714, strike = 95.1229424500714 }
inputs.z.distribution = "normal"
formulas.price = "max(spot * exp(drift + shock * z) - strike, 0)"
"""
EUROPEAN_FILE = """template <class Real> struct Model {
  static constexpr mc::Hints hints{.lanes = true};
  Real drift = 0.03, shock = 0.2, spot = 95.1229424500714, strike = spot;
  MC_HD auto operator()(auto& s) const { return mc::max(spot * mc::exp(drift + shock * s.normal()) - strike, Real(0)); }
};
"""


@dataclass
class Ran:
    json: Any
    wall: float
    megabytes: float

    @property
    def rate(self) -> float:
        return float(sum(point["samples"] for point in self.json["points"]) / self.json["seconds"])


class Program:
    """Runs mcsim in a scratch folder, with a model cache of its own."""

    def __init__(self, path: Path, folder: Path) -> None:
        self.path, self.folder = path, folder
        self.gpu = self.run("pi", "run.samples=1").json["backend"] == "cuda"

    def call(self, *words: str, form: str = "--json") -> Ran:
        start, log = time.perf_counter(), self.folder / "log"
        with (
            log.open("w") as said,
            subprocess.Popen(
                [self.path, *words, form],
                cwd=self.folder,
                stdout=subprocess.PIPE,
                stderr=said,
                env=os.environ | {"MCSIM_CACHE": str(self.folder / "cache")},
            ) as child,
        ):
            assert child.stdout is not None
            text = child.stdout.read()
            _, status, usage = os.wait4(child.pid, 0)
        if status != 0:
            raise RuntimeError(f"mcsim {' '.join(words)}  failed:\n{log.read_text()}")
        wall = time.perf_counter() - start
        return Ran(json.loads(text) if text else None, wall, usage.ru_maxrss / 1024)

    def run(self, config: str, *settings: str) -> Ran:
        """`config` is a model's name, or a config's text."""
        (self.folder / "a.toml").write_text(config if "=" in config else f'model = "{config}"')
        return self.call("run", "a.toml", "--overwrite", *(f"--set={setting}" for setting in settings))

    def rate(self, config: str, job: str, *settings: str) -> float:
        """Samples a second, over a run of about a second."""
        samples, seconds = 1e5, 0.0
        while seconds < 0.7:
            ran = self.run(config, f"run.samples={int(samples)}", *settings)
            seconds = ran.json["seconds"]
            samples *= min(1 / seconds, 1000)
        first = next(iter(ran.json["points"][0]["results"].values()))
        mean, error = (first[key][-1] if isinstance(first[key], list) else first[key] for key in ("mean", "stderr"))
        table.check(job, mean, error, table.REFERENCES[job])
        return ran.rate


def models(program: Program) -> None:
    (program.folder / "european.hpp").write_text(EUROPEAN_FILE)
    _, cached = (program.run("european.hpp", SINGLE, "run.samples=1000").wall for _ in range(2))
    built_in = program.run("european", SINGLE, "run.samples=1000").wall
    table.heading("Starting a model file, seconds", "mcsim", "Goal")
    table.row("a whole run from the cache", cached, 0.1 + (built_in if program.gpu else 0), 1, True)
    for compiler, name in (("g++", "a.cpp"), ("nvcc", "a.cu")):
        if shutil.which(compiler):
            (program.folder / name).write_text(
                f"#include <mc/mc.hpp>\n{EUROPEAN_FILE}int main() {{ mc::run(Model<float>{{}}); }}"
            )
            start = time.perf_counter()
            subprocess.run([compiler, "-std=c++20", "-O2", f"-I{ROOT}", "-c", name], cwd=program.folder, check=True)
            table.row(f"compiling it into a program, {compiler}", time.perf_counter() - start, 10, 1, True)
    table.heading("European, 1e9 samples a second", "Formula", "C++")
    for precision in ("single", "double"):
        formula, written = (
            program.rate(config, "european", f"run.precision={precision}")
            for config in (EUROPEAN_FORMULA, "european.hpp")
        )
        table.row(precision, formula / 1e9, written / 1e9, 0.8)


def portable(program: Program) -> None:
    """The shipped configs with their options, each for about a second. The CPU's runs are on one core."""

    def rate(config: str, *settings: str) -> float:
        samples, seconds = 1e4, 0.0
        while seconds < 0.5:
            flags = (f"--set={each}" for each in (*settings, f"run.samples={int(samples)}", "run.threads=1"))
            ran = program.call("run", str(ROOT / f"configs/{config}.toml"), "--output=a.h5", "--overwrite", *flags)
            seconds = ran.json["seconds"]
            samples *= min(0.7 / seconds, 1000)
        return ran.rate / 1e6

    table.heading("1e6 samples a second", "Portable", "Fast")
    jobs = [("asian", SINGLE), ("asian", "run.precision=double"), ("asian_sobol", "run.abs_error=0")]
    jobs += [(name, SINGLE) for name in ("european", "heston", "beam", "photon", "reactions")]
    for config, setting in jobs:
        rates = (rate(config, setting, f"run.arithmetic={each}") for each in ("portable", "fast"))
        table.row(f"{config}.toml, {setting}", next(rates), next(rates), 0.35 if (config, setting) == jobs[0] else 0)


def sweeps(program: Program) -> None:
    def sweep(points: int) -> Ran:
        return program.run(
            "european",
            SINGLE,
            f"run.samples={1e7 if program.gpu else 1e5}",
            f"sweep.strike={{from = 80, to = 120, points = {points}}}",
        )

    small, large = sweep(1000), sweep(10000)
    table.heading("European, 1e9 samples a second", "1,000 points", "One run")
    table.row("single", small.rate / 1e9, program.rate("european", "european", SINGLE) / 1e9, 0.5 if program.gpu else 0)
    table.heading("A sweep ten times as large", "10,000", "1,000")
    table.row("seconds, with its file", large.wall, small.wall)
    table.row("host memory, MB", large.megabytes, small.megabytes)


def costs(program: Program) -> None:
    few, many = (1e9, 1e12) if program.gpu else (1e7, 1e10)
    table.heading("Host memory, MB", f"{many:.0e}", f"{few:.0e}")
    small, large = (program.run("pi", SINGLE, f"run.samples={count}").megabytes for count in (few, many))
    table.row("pi", large, small)
    # Estimating, encoding and writing the result is what a checkpoint does.
    photon = (ROOT / "configs/photon.toml").read_text()
    program.run(photon)
    saving = program.call("merge", "a.h5", "-o", "b.h5", "--overwrite").wall
    table.heading("A checkpoint, seconds", "At most", "1% of 60 s")
    table.row("photon.toml, with 1,270 bins", saving, 0.6, 1, True)


def sizes(program: Program) -> None:
    """Time and memory should grow no faster than the job."""

    def sweep(size: int) -> str:
        return f"model = 'european'\nrun.samples = 1e3\nsweep.strike = {{ from = 80, to = 120, points = {size} }}"

    def tally(size: int) -> str:
        return f"model = 'photon'\nrun.samples = 1e4\nparameters = {{ depth_bins = 200, radius_bins = {size // 200} }}"

    def data(size: int) -> str:
        with (program.folder / "x.csv").open("w") as file:
            file.writelines(f"{row}.5\n" for row in range(size))
        values = "{ distribution = 'data', values = { file = 'x.csv' } }"
        return f"model = 'formula'\nrun.samples = 1e4\nformulas.y = 'x'\ninputs.x = {values}"

    def quietly(config: str) -> Ran:
        """A child's peak memory starts at this process's, which a large result's JSON would raise."""
        (program.folder / "a.toml").write_text(config)
        return program.call("run", "a.toml", "--overwrite", "--set=run.backend=cpu", form="--quiet")

    table.heading("Ten times the size, on the CPU", "Large", "Small")
    for what, config, size in (("sweep points", sweep, 10_000), ("tally bins", tally, 20_000), ("rows", data, 100_000)):
        _, small, large = (quietly(config(each)) for each in (size, size, 10 * size))
        table.row(f"{size:,} {what}: seconds", large.wall, small.wall)
        table.row(f"{size:,} {what}: MB", large.megabytes, small.megabytes)


def seeding(program: Program) -> None:
    table.heading("The seeding battery, seconds", "mcsim", "Goal")
    table.row("2^20 streams on the CPU", program.call("rng", "test", "--backend=cpu").wall, 10, 1, True)
    for generator in ("philox", "xorwow", "mrg32k3a") if program.gpu else ():
        table.row(
            f"2^24 {generator} streams on the GPU",
            program.call("rng", "test", "--streams=2^24", f"--generator={generator}").wall,
            5,
            1,
            True,
        )
    few, many = (
        program.call("rng", "test", f"--streams=2^{power}").megabytes for power in (22, 26 if program.gpu else 23)
    )
    table.heading("Its host memory, MB", "2^26" if program.gpu else "2^23", "2^22")
    table.row("philox", many, few)


def processes(program: Program) -> None:
    """Separate processes share nothing, so their total rate is all that the machine's cores can give."""
    cores = len(os.sched_getaffinity(0))

    def run(threads: int, name: int) -> float:
        settings = ("run.backend=cpu", f"run.threads={threads}", f"run.samples={2_000_000 * threads}")
        return program.call(
            "run", str(ROOT / "configs/asian.toml"), f"--output={name}.h5", *(f"--set={each}" for each in settings)
        ).rate

    with ThreadPoolExecutor(cores) as pool:
        apart = sum(pool.map(lambda name: run(1, name), range(cores)))
    table.heading("Built-in asian, 1e6 steps a second", "Threads", "Processes")
    table.row(f"{cores} of each", run(cores, 0) * 256 / 1e6, apart * 256 / 1e6)


def crossover(program: Program) -> None:
    """Where the two straight lines of wall time against samples meet."""
    if not program.gpu:
        return
    table.heading("Start-up included: samples, and seconds there", "Crossover", "Seconds")
    for job in ("pi", "asian"):
        start, cost = {}, {}
        for backend in ("cpu", "cuda"):
            settings = (SINGLE, f"run.backend={backend}")
            start[backend] = statistics.median(program.run(job, "run.samples=1", *settings).wall for _ in range(3))
            cost[backend] = 1 / program.rate(job, job, *settings)
        samples = (start["cuda"] - start["cpu"]) / (cost["cpu"] - cost["cuda"])
        seconds = start["cpu"] + samples * cost["cpu"]
        print(f"| {job + ', single':<46} | {samples:>10.2g} | {seconds:>10.2g} | {'':8} | {'':14} |")
