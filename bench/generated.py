"""Samplers that mcsim generates from a config: how fast they run, and how long their first run waits."""

import shutil

import table
from commands import EUROPEAN_FILE, ROOT, Program

BEAM = (ROOT / "configs/beam.toml").read_text()
REACTIONS = (ROOT / "configs/reactions.toml").read_text()
SINES = """model = "formula"
inputs.x.distribution = "normal"
formulas.y = "{}"
""".format(" + ".join(f"sin({term} * x)" for term in range(1, 201)))


def beam(program: Program) -> None:
    table.heading("beam.toml, 1e9 samples a second", "Quantiles", "Plain")
    for precision in ("single", "double"):
        chosen = f"run.precision={precision}"
        plain = program.rate(BEAM, "beam", chosen, "output.quantiles=[]", "output.histogram=false")
        table.row(precision, program.rate(BEAM, "beam", chosen) / 1e9, plain / 1e9, 0.7)


def network_on_gpu(program: Program, textbook: dict[str, float]) -> None:
    """`textbook` has the hand-written kernel's rate in each precision."""
    table.heading("reactions.toml, 1e9 histories a second", "mcsim", "Textbook")
    for precision, theirs in textbook.items():
        table.row(precision, program.rate(REACTIONS, "reactions", f"run.precision={precision}") / 1e9, theirs, 1)


def network_on_cpu(program: Program, loop: float) -> None:
    table.heading("reactions.toml on one core, 1e6 a second", "mcsim", "mt19937")
    table.row("double", program.rate(REACTIONS, "reactions", "run.backend=cpu", "run.threads=1") / 1e6, loop, 1.2)


def cold(program: Program) -> None:
    """A whole command with an empty cache, as the median of three."""

    def seconds(config: str, backend: str) -> float:
        walls = []
        for _ in range(3):
            shutil.rmtree(program.folder / "cache", ignore_errors=True)
            walls.append(program.run(config, f"run.backend={backend}", "run.samples=1e4").wall)
        return sorted(walls)[1]

    (program.folder / "european.hpp").write_text(EUROPEAN_FILE)
    table.heading("A first run, with its compiling, seconds", "mcsim", "Goal")
    for backend in ("cuda", "cpu") if program.gpu else ("cpu",):
        goals = {
            "beam.toml": (BEAM, 2 if backend == "cuda" else 1),
            "reactions.toml": (REACTIONS, 2 if backend == "cuda" else 1),
            "a formula of 200 sines": (SINES, 5),
            "a model file": ("european.hpp", 5),
        }
        for name, (config, goal) in goals.items():
            table.row(f"{name}, {backend}", seconds(config, backend), goal, 1, True)
