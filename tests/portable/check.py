"""Holds portable runs to the bits that a GPU gave: every number of the results, the exact sums and the chains' states.

usage: check.py cpu|cuda MCSIM...          compares the runs of runs.txt with gpu_results.jsonl
       check.py record MCSIM... > FILE     prints the lines of that file, on a GPU

MCSIM... is the program, after any emulator. The exit status is 77 if a GPU is wanted and there is none.
"""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import h5py

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


def result_of(program, run, backend):
    config, *settings = run.split()
    settings += ["run.arithmetic=portable", f"run.backend={backend}"]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "a.h5")
        command = [*program, "run", ROOT / config, "--json", "--output", file, *(f"--set={each}" for each in settings)]
        ran = subprocess.run(command, capture_output=True, text=True)
        if '"cuda" cannot be used' in ran.stderr and os.environ.get("MCSIM_REQUIRE_GPU") != "1":
            sys.exit(77)
        assert ran.returncode == 0, f"{run}: {ran.stderr}"
        with h5py.File(file) as opened:
            arrays = {name: each[()] for name, each in opened["checkpoint"].items() if name in ("sums", "kept")}
    sums = {name: hashlib.sha256(each.tobytes()).hexdigest()[:16] for name, each in arrays.items()}
    return {"run": run, "points": json.loads(ran.stdout)["points"], "checkpoint": sums}


def differences(found, expected, where=""):
    """`found` may have more fields. Equal doubles have equal text, and 0.0 and -0.0 do not."""
    if isinstance(expected, dict) and isinstance(found, dict):
        for key, each in expected.items():
            yield from differences(found.get(key), each, f"{where}.{key}")
    elif isinstance(expected, list) and isinstance(found, list) and len(found) == len(expected):
        for i, (own, each) in enumerate(zip(found, expected, strict=True)):
            yield from differences(own, each, f"{where}[{i}]")
    elif repr(found) != repr(expected):
        yield f"{where} is {found!r:.60}, and was {expected!r:.60}"


def main(mode, program):
    runs = (HERE / "runs.txt").read_text().splitlines()
    if mode == "record":
        for run in runs:
            print(json.dumps(result_of(program, run, "cuda"), separators=(",", ":")))
        return 0
    shipped = {f"configs/{each.name}" for each in (ROOT / "configs").glob("*.toml")}
    assert shipped <= {run.split()[0] for run in runs}, "give each config a line in runs.txt"
    expected = {each["run"]: each for each in map(json.loads, (HERE / "gpu_results.jsonl").read_text().splitlines())}
    failures = 0
    for run in runs:
        wrong = list(differences(result_of(program, run, mode), expected[run]))
        print(f"{run}: {len(wrong) or 'no'} differences", *wrong[:5], sep="\n  ", flush=True)
        failures += bool(wrong)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]) if len(sys.argv) > 2 else __doc__)
