"""Which of the GPU's pipes bounds each job, by Nsight Compute."""

import csv
import subprocess
from pathlib import Path

PIPES = {
    "issue": "sm__issue_active.avg.pct_of_peak_sustained_elapsed",
    "ALU": "sm__pipe_alu_cycles_active.avg.pct_of_peak_sustained_elapsed",
    "FMA heavy": "sm__pipe_fmaheavy_cycles_active.avg.pct_of_peak_sustained_elapsed",
    "FP64": "sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_elapsed",
    "special": "sm__inst_executed_pipe_xu.avg.pct_of_peak_sustained_elapsed",
}
DURATION = "gpu__time_duration.sum"


def profile(bench_gpu: Path) -> None:
    command = [
        "ncu",
        "--csv",
        "--page=raw",
        "--print-units=base",
        "--clock-control=none",
        "--kernel-name=summing_kernel",
        "--metrics=" + ",".join([DURATION, *PIPES.values()]),
        str(bench_gpu),
        "once",
        "options_once",
    ]
    lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
    launches = list(csv.DictReader(line for line in lines if line.startswith('"')))[1:]
    print("\n| Kernel, % of each pipe's peak | " + " | ".join(PIPES) + " |\n|---|" + "--:|" * len(PIPES))
    for name in dict.fromkeys(launch["Kernel Name"] for launch in launches):
        own = (launch for launch in launches if launch["Kernel Name"] == name)
        longest = max(own, key=lambda launch: float(launch[DURATION].replace(",", "")))
        short = name[name.index("<") + 1 : name.rindex(">")].replace("mc::detail::", "").replace("bench::", "")
        print(f"| {short} | " + " | ".join(f"{float(longest[metric]):.0f}" for metric in PIPES.values()) + " |")
