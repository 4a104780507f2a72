"""A generator or a kind that is added and not handled fails to compile, in each file that must handle it.

usage: forgotten_cases_test.py [NVCC]
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

source = Path(__file__).resolve().parent.parent
nvcc = sys.argv[1:]

# The header of each enumeration, its last value, and the files that must then be told of a new one.
enumerations = {
    "generator": (
        "rng/generators.hpp",
        "mrg32k3a, sobol",
        "generators.hpp streams.hpp streams.cpp jumps.cpp schemes.cpp draw_buffer.cpp variant.hpp enum_names.hpp"
        " planner.cpp",
    ),
    "model_kind": ("kernels/sampler/sampler.hpp", "walk, chain", "enum_names.hpp schedule.cpp"),
    "output_kind": (
        "mc/result.hpp",
        "tally, derived",
        "enum_names.hpp declarations.cpp element_series.hpp point_estimator.cpp",
    ),
}
sources = (
    "rng/streams.cpp rng/jumps.cpp rng/schemes.cpp rng/draw_buffer.cpp mc/plan/enum_names.hpp mc/run/planner.cpp"
    " mc/run/schedule.cpp mc/model/declarations.cpp mc/derived/element_series.hpp mc/estimate/point_estimator.cpp"
)


def errors_of(*command):
    return subprocess.run(command, cwd=copy, stderr=subprocess.PIPE, text=True).stderr


assert "-Werror=switch" in (source / "cmake/targets.cmake").read_text()
with tempfile.TemporaryDirectory() as folder:
    copy = Path(folder)
    for part in ("rng", "kernels", "mc"):
        shutil.copytree(source / part, copy / part)
    for name, (header, last, _) in enumerations.items():
        text = (copy / header).read_text()
        assert text.count(last + " };") == 1, header
        (copy / header).write_text(text.replace(last + " };", f"{last}, new_{name} }};"))

    (copy / "all.cpp").write_text("".join(f'#include "{path}"\n' for path in sources.split()))
    errors = errors_of("g++", "-std=c++20", "-fsyntax-only", "-Wno-psabi", "-Werror=switch", "all.cpp")
    for name, (_, _, files) in enumerations.items():
        found = set(re.findall(rf"(\w+\.\w+):\d+:\d+: error: enumeration value .new_{name}. not handled", errors))
        assert found == set(files.split()), (name, found, errors[:2000])

    if nvcc:
        (copy / "engine.cu").write_text(
            '#include "kernels/cuda/stream_feed.cuh"\n'
            "using namespace mc::detail;\n"
            "EngineOf<EngineKind::xorwow, true>::type known;\n"
            "EngineOf<EngineKind(5), true>::type forgotten;\n"
        )
        errors = errors_of(*nvcc, "-std=c++20", "-arch=sm_75", "-ptx", "engine.cu")
        assert re.findall(r"engine\.cu\((\d)\): error", errors)[:1] == ["4"], errors
