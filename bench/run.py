"""Runs the benchmarks and prints their tables. It fails if any answer is wrong.

usage: run.py BIN [SECTION...]    BIN is the build's folder of programs
"""

import importlib.util
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import commands
import generated
import peers
import pipes
import table


def main(programs: Path, wanted: list[str], folder: Path) -> int:
    program = commands.Program(programs / "mcsim", folder)

    @cache
    def compiled(name: str, *sections: str) -> str:
        ran = subprocess.run([programs / name, *sections], stdout=subprocess.PIPE, text=True)
        if ran.returncode != 0:
            table.wrong.append(name)
        return ran.stdout

    def show(name: str, *sections: str) -> None:
        print(compiled(name, *sections), end="", flush=True)

    def our_rate(text: str, job: str) -> float:
        """From the first row for that job."""
        return next(float(line.split("|")[2]) for line in text.splitlines() if line.startswith(f"| {job}"))

    def built_in() -> None:
        table.heading("Asian, 1e9 steps a second", "mcsim run", "Benchmark")
        for precision in ("single", "double"):
            rate = program.rate("asian", "asian", f"run.precision={precision}") * peers.STEPS / 1e9
            table.row(precision, rate, our_rate(compiled("bench_gpu", "rates"), f"asian, {precision}"), 0.9)

    def network() -> None:
        if program.gpu:
            by_hand = compiled("bench_gpu", "network_by_hand")
            generated.network_on_gpu(program, {each: our_rate(by_hand, each) for each in ("single", "double")})
        generated.network_on_cpu(program, our_rate(compiled("bench_cpu", "network_by_hand"), "double"))

    def gpu_peers() -> None:
        table.heading("Single precision, 1e9 a second", "mcsim", "Peer")
        for module, make in peers.ON_GPU.items():
            for job in table.EXACT if importlib.util.find_spec(module) else ():
                theirs = peers.rate(module, make, job, [1 << (31 if (module, job) == ("torch", "asian") else 28)]) / 1e9
                table.row(f"{job}, {module}", our_rate(compiled("bench_gpu", "rates"), job), theirs, 3)

    def cpu_peers() -> None:
        ours = partial(our_rate, compiled("bench_cpu", "core"))
        table.heading("Asian on one core, 1e6 steps a second", "mcsim", "Peer")
        if importlib.util.find_spec("numpy"):
            table.row(
                "single, NumPy",
                ours("single"),
                peers.rate("NumPy", peers.like_numpy("numpy"), "asian", [1 << 16, 1 << 20]) / 1e6,
            )
        if (programs / "bench_quantlib").exists():
            table.row("double, QuantLib", ours("double"), float(compiled("bench_quantlib").split()[-1]) / 1e6)

    sections: dict[str, Callable[[], None]] = {}
    if program.gpu:
        sections |= {
            name: partial(show, "bench_gpu", name)
            for name in (
                "rates",
                "options",
                "pairs",
                "sobol",
                "photon",
                "examples",
                "chains",
                "tally",
                "session",
                "states",
                "answer",
                "launch",
                "xorwow",
            )
        }
        sections |= {"built_in": built_in, "gpu_peers": gpu_peers, "beam": partial(generated.beam, program)}
        if shutil.which("ncu"):
            sections["pipes"] = partial(pipes.profile, programs / "bench_gpu")
    sections |= {
        "core": partial(show, "bench_cpu", "core"),
        "cpu_options": partial(show, "bench_cpu", "options"),
        "short_chains": partial(show, "bench_cpu", "chains"),
        "network": network,
        "cpu_peers": cpu_peers,
        "threads": partial(show, "bench_cpu", "threads"),
    }
    for section in (
        commands.processes,
        commands.models,
        generated.cold,
        commands.portable,
        commands.sweeps,
        commands.costs,
        commands.sizes,
        commands.seeding,
        commands.crossover,
    ):
        sections[section.__name__] = partial(section, program)

    return table.run_sections(sections, wanted)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:], Path(scratch)))
