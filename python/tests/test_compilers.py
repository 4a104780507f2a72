"""The other compilers take the translator's code: Zig's for the CPU, and NVRTC, which needs no GPU."""

import ctypes
import importlib.util
import os
from pathlib import Path

import numpy as np
import pytest
import scipy.stats as st

import language_models as models
import mcsim as mc
from support import run

ROOT = Path(__file__).parents[2]


@pytest.mark.skipif(not importlib.util.find_spec("ziglang"), reason="needs the extra `compiler`")
@pytest.mark.parametrize("name", ["functions", "small_arrays", "loops", "Cascade"])
def test_zig_gives_the_bits_of_the_usual_compiler(name, monkeypatch):
    model = getattr(models, name)
    usual = run(model, backend="cpu")
    monkeypatch.setenv("PATH", os.getcwd())
    for variable in ("CXX", "MCSIM_CXX"):
        monkeypatch.delenv(variable, raising=False)
    assert "ziglang" in model.explain(backend="cpu").split("#include")[0]
    with_zig = run(model, backend="cpu")
    assert all(np.array_equal(with_zig[output].mean, usual[output].mean) for output in usual)


def nvrtc_log(source):
    """Empty if it compiles."""
    found = sorted(Path(os.environ.get("CUDA_HOME", "/usr/local/cuda")).glob("lib64/libnvrtc.so.??"))
    if not found:
        pytest.skip("needs a CUDA toolkit")
    nvrtc, program = ctypes.CDLL(found[-1]), ctypes.c_void_p()
    nvrtc.nvrtcCreateProgram(ctypes.byref(program), source.encode(), b"generated.cu", 0, None, None)
    words = [b"-std=c++20", b"-default-device", b"-DMC_STANDALONE", b"-arch=compute_80", b"-w", b"-I" + bytes(ROOT)]
    status = nvrtc.nvrtcCompileProgram(program, len(words), (ctypes.c_char_p * len(words))(*words))
    nvrtc.nvrtcGetProgramLogSize(program, ctypes.byref(size := ctypes.c_size_t()))
    nvrtc.nvrtcGetProgramLog(program, log := ctypes.create_string_buffer(size.value))
    nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
    return "" if status == 0 else log.value.decode() or "failed"


KERNEL = """#include <kernels/cuda/recording.cuh>
{code}
using namespace mc::detail;
extern "C" __global__ void kernel(const __grid_constant__ Launch launch) {{
  record_streams<Generated<{real}>, {real}, Variant{{EngineKind::philox, Variant::recording}}.code()>(launch);
}}"""

EVERY = {name: each for name, each in vars(models).items() if isinstance(each, mc.PythonModel)}
EVERY["inputs"] = mc.propagate(lambda a, b, c: a * b + c, {"a": st.gamma(2), "b": st.poisson(3), "c": st.uniform()})


@pytest.mark.parametrize("name", EVERY)
def test_nvrtc_takes_the_code_for_the_gpu(name):
    real, precision = ("float", "single") if len(name) % 2 else ("double", "double")
    # A replay's code is scalar, as the GPU's is.
    code = EVERY[name]._request({"run.backend": "cpu", "run.precision": precision}, traced=True).sampler.code()
    assert nvrtc_log(KERNEL.format(code=code, real=real)) == ""
