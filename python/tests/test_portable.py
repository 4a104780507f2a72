"""Portable arithmetic for Python models. With MCSIM_REQUIRE_GPU=1 these compare the GPU with the CPU."""

import math
import os

import numpy as np
import pytest

import mcsim as mc
from support import run

pytestmark = pytest.mark.filterwarnings("ignore::mcsim.DoubtWarning")


@mc.model
def mixed(s, power=1.7):
    x, u = s.normal(), s.uniform()
    return {
        "a": u**power + math.hypot(x, u) + math.log2(u) * math.log10(u) + math.erfc(x) + math.tan(u),
        "b": math.sin(1e7 * x) * math.exp(x) + math.atan2(x, u) + 0.3 * x * u,
    }


@pytest.mark.parametrize("precision", ["single", "double"])
def test_shards_from_both_back_ends_merge_into_the_bits_of_one_run(precision):
    options = {"arithmetic": "portable", "precision": precision, "samples": 20_000, "quantiles": [0.9]}
    whole = run(mixed, backend="cpu", **options)
    assert whole.arithmetic == "portable"
    run(mixed, shard=(0, 2), file="first.h5", **options)
    run(mixed, shard=(1, 2), file="second.h5", backend="cpu", **options)
    assert mc.merge(["first.h5", "second.h5"]).to_pandas().equals(whole.to_pandas())


def test_its_functions_are_near_the_platforms():
    fast, portable = (run(mixed, arithmetic=each, keep_samples=1000)["a"].samples for each in ("fast", "portable"))
    np.testing.assert_allclose(portable, fast, rtol=1e-12, atol=1e-14)
    assert np.any(portable != fast)


@pytest.mark.parametrize("as_literal", [True, False])
def test_a_value_that_python_rounds_otherwise_is_refused(monkeypatch, as_literal):
    """No sample shows the last bit of a limit, and the model's text does not either."""

    @mc.model
    def literal(s):
        return s.uniform() < float(os.getenv("LIMIT"))

    @mc.model
    def member(s, scale=1.0):
        return s.uniform() < scale * float(os.getenv("LIMIT"))

    monkeypatch.setenv("LIMIT", "0.5")
    model = literal if as_literal else member
    run(model, arithmetic="portable", file="a.h5")
    run(model, arithmetic="portable", file="a.h5", resume=True, samples=2000)
    monkeypatch.setenv("LIMIT", repr(math.nextafter(0.5, 1)))
    with pytest.raises(mc.InputError, match="works out on the host differ"):
        run(model, arithmetic="portable", file="a.h5", resume=True, samples=3000)
