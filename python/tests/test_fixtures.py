"""Files of Python models go on resuming and merging. They keep the text of these models, so neither may change."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import scipy.stats as st

import mcsim as mc
from support import run

FIXTURES = Path(__file__).with_name("fixtures")
WEIGHTS = np.array([1.0, 2.0, 4.0])


def clipped(x, limit):
    return min(x, limit)


@mc.model
def claims(s, limit=2.0, count=12, sizes=mc.Tally(x=[0, 1, 2, 3])):  # noqa: B008
    total = 0
    for _ in range(count):
        total += clipped(s.exponential(), limit)
    s.score(sizes, total / count)
    return {"total": total, "weighted": WEIGHTS * s.normal(size=3)}


@mc.chain
class Well:
    width = 1.5

    def init(self, s):
        return s.normal()

    def step(self, s, x):
        y = x + self.width * s.normal()
        return y if s.exponential() > y**4 - x**4 else x

    def measure(self, s, x):
        return x * x


def area(a, b):
    return a * b


# Each with the options of its file.
CASES = {
    "sample_shard": (claims.sweep(limit=[1, 2]), {"samples": 2e4, "shard": (0, 2)}),
    "chain": (Well, {"samples": 8000, "chains": 8}),
    "inputs": (mc.propagate(area, {"a": st.gamma(2.5), "b": st.norm(3, 0.1)}), {"samples": 1e4}),
}


def assert_same(results, whole):
    for name, output in whole.items():
        np.testing.assert_allclose([results[name].mean, results[name].stderr], [output.mean, output.stderr], 1e-9)


@pytest.mark.parametrize("name", ["chain", "inputs"])
def test_a_file_resumes(name):
    model, options = CASES[name]
    longer = options | {"samples": 3 * options["samples"], "backend": "cpu"}
    file = shutil.copy(FIXTURES / f"{name}.h5", "old.h5")
    assert_same(run(model, file=file, resume=True, **longer), run(model, **longer))


@pytest.mark.filterwarnings("ignore:the parts came from different back ends, builds or processors")
def test_a_shard_merges():
    model, options = CASES["sample_shard"]
    run(model, file="new.h5", backend="cpu", **options | {"shard": (1, 2)})
    merged = mc.merge([FIXTURES / "sample_shard.h5", "new.h5"])
    assert_same(merged, run(model, samples=options["samples"], backend="cpu"))
