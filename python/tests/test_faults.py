"""Bad input, and what goes wrong in a sample, raise an exception that says why."""

import math
import re

import numpy as np
import pytest
import scipy.stats as st

import mcsim as mc
from support import BACKEND, assert_near, run

DATA = np.array([1.0, 2.0, 3.0])


@mc.model
def faulty(s, fault=0, data=DATA):
    rare = s.uniform() < 1e-3
    if fault == 1:
        return data[3 * rare]
    if fault == 2:
        local = np.zeros(200)
        local[-(10**12) * rare] = 1
    if fault == 3:
        return 1 // (1 - rare)
    if fault == 4:
        return (s.word() + 2**32) ** (1 + rare)
    if fault == 5 and rare:
        raise ArithmeticError(f"fault {fault} was asked for")
    if fault == 6:
        i = 0
        while data[i] < 1 + 9 * rare:
            i += 1
    if fault == 7:
        if not rare:
            late = 1
        return late
    if fault == 8:
        return s.poisson(1 - 2 * rare)
    if fault == 9 and rare:
        return math.log(9 - fault)
    assert fault != 10 or not rare
    if fault == 11:
        return s.discrete([1, 1 - 2 * rare])
    return 0


FAULTS = [IndexError, IndexError, ZeroDivisionError, OverflowError, ArithmeticError, IndexError, UnboundLocalError]
FAULTS += [ValueError, ValueError, AssertionError, ValueError]


@pytest.mark.parametrize(("fault", "exception"), list(enumerate(FAULTS, 1)))
def test_a_sample_that_fails_raises_pythons_exception(fault, exception):
    with pytest.raises(exception, match=re.escape(__file__) + r":\d+: ") as caught:
        run(faulty(fault=fault), samples=1e5)
    # The sample that it names fails in plain Python too, unless Python's numbers are wider or its draws unchecked.
    sample = int(re.search(r"replay\((\d+)", caught.value.__notes__[0])[1])
    if fault not in (4, 8, 11):
        with pytest.raises(exception):
            faulty(fault=fault).replay(sample)


def test_a_fault_is_not_skipped_and_one_that_is_never_reached_is_none():
    with pytest.raises(IndexError):
        run(faulty(fault=1), samples=1e5, on_nonfinite="skip")
    assert run(faulty)["value"].mean == 0


def test_a_fault_stops_lanes_a_walk_and_a_warm_up():
    @mc.model
    def summed(s, n=4):
        total = 0
        for i in range(n):
            z = s.normal()
            if z > 3:
                total += DATA[i]
        return total

    @mc.walk
    class Endless:
        def start(self, s):
            return 0

        def step(self, s, i):
            return i + 1, DATA[i] > 0

        def measure(self, s, i):
            return i

    @mc.chain
    class Early:
        def init(self, s):
            return 3

        def step(self, s, i):
            return int(DATA[i]) - 1

        def measure(self, s, i):
            return i

    assert_near(run(summed(n=3), samples=1e6)["value"], 6 * st.norm.sf(3))
    for model in (summed, Endless, Early):
        with pytest.raises(IndexError, match="out of range"):
            run(model, samples=1e5)


def test_parameters_raise_only_where_python_would():
    @mc.model
    def scaled(s, width=1.0, weights=None):
        if width < 0:
            raise ValueError(f"width is {width}")
        total = s.uniform() * (1 / width if width > 0 else 4)
        if weights is not None:
            total += weights[0] / len(weights) + math.sqrt(1 - width)
        return total

    assert_near(run(scaled.sweep(width=[0, 2]), samples=1e5)["value"], [2, 0.25])
    with pytest.raises(ValueError, match="width is -3"):
        run(scaled.sweep(width=[1, -3]))
    with pytest.raises(ValueError, match="math domain|nonnegative") as caught:
        run(scaled(width=2, weights=[1]))
    assert "math.sqrt(1 - width)" in caught.value.__notes__[0]


def test_a_nan_names_its_sample():
    root = mc.model(lambda s: math.sqrt(s.normal() + 3))
    with pytest.raises(mc.Error, match=r"sample \d+ gave NaN") as caught:
        run(root, samples=1e5)
    with pytest.raises(ValueError, match="math domain|nonnegative"):
        root.replay(int(re.search(r"\d+", str(caught.value))[0]))
    assert 80 < run(root, samples=1e5, on_nonfinite="skip").skipped < 200


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: faulty(falt=1), "did you mean 'fault'"),
        (lambda: faulty(fault="1"), "must be a number"),
        (lambda: faulty.sweep(fault=3), "must be a list"),
        (lambda: faulty.sweep(fault=range(400), data=[[1.0]] * 400).run(), "limit is 100000"),
        (lambda: faulty.run(sample=5), "did you mean 'samples'"),
        (lambda: faulty.run(samples=1.5), "run.samples: must be a whole number"),
        (lambda: faulty.run(shard=(2, 2), backend=BACKEND), "no shard 2 of 2"),
        (lambda: mc.model(lambda s, rate: rate).run(), "rate has no default"),
        (lambda: mc.model(lambda rate=1: rate), "source of its draws first"),
        (lambda: mc.walk(int), "start"),
        (lambda: mc.load("hestn"), "did you mean 'heston'"),
        (lambda: mc.load("missing.toml"), "there is no file"),
        (lambda: mc.load("heston")(kapa=1).run(), 'did you mean "kappa"'),
        (lambda: mc.open(__file__), "test_faults.py"),
        (lambda: mc.Tally(x=[1, 0]), "rising"),
    ],
)
def test_bad_input_says_why(attempt, message):
    with pytest.raises(mc.InputError, match=message):
        attempt()
