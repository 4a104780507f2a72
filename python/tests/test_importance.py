"""Weights and importance sampling, for models in Python."""

import math

import numpy as np
import pytest
import scipy.stats as st

import mcsim as mc
from support import BACKEND, assert_near, assert_same_as_python, in_lanes, run


@mc.model
def tail(s, b=6.0):
    g = b - np.sum(s.normal(size=25)) / 5
    return {"failed": g <= 0, "g": g}


@mc.model
def tilted(s, shift=3.0):
    z = s.normal(shift)
    s.weight(math.exp(shift * (shift / 2 - z)))
    return {"over": z > 3, "z": z}


@mc.walk
class Slab:
    """A particle crosses ten mean free paths, in flights that are drawn ten times too long."""

    ends = mc.Tally(depth=[0, 5, 10])

    def start(self, s):
        return 0.0

    def step(self, s, depth):
        flight = min(s.exponential(10), 1)
        s.weight(math.exp(-0.9 * flight) * (10 if flight < 1 else 1))
        return depth + flight, flight == 1 and depth < 9

    def measure(self, s, depth):
        s.score(self.ends, depth)
        return {"through": depth >= 10}


FOR_THE_TAIL = {"output": "failed", "score": "g"}


def test_a_rare_event_over_a_sweep_with_a_goal():
    results = tail.sweep(b=[4, 7]).run(importance=FOR_THE_TAIL, rel_error=0.01, backend=BACKEND)
    assert_near(results["failed"], st.norm.sf([4, 7]))
    assert np.all(results["failed"].stderr <= 0.01 * results["failed"].mean)
    assert np.all(results.evaluations > results.samples)
    assert results.drivers[1][0]["shift"] == pytest.approx(7.14 / 5, abs=0.2)
    assert results.to_xarray()["failed_effective_samples"].shape == (2,)


def test_a_peak_needs_only_its_name():
    @mc.model
    def peak(s):
        return math.exp(-400 * ((s.uniform() - 0.3) ** 2 + (s.uniform() - 0.6) ** 2))

    output = peak.run(importance="value", samples=1e5, backend=BACKEND)["value"]
    assert_near(output, math.pi / 400)
    assert output.variance_reduction > 500


def test_the_drivers_of_a_propagation_are_its_inputs():
    def margin(load, strength):
        return {"failed": strength <= load, "g": strength - load}

    inputs = {"load": st.norm(10, 3), "strength": st.norm(40, 4)}
    results = mc.propagate(margin, inputs).run(importance=FOR_THE_TAIL, samples=1e5, backend=BACKEND)
    assert_near(results["failed"], st.norm.sf(6))
    assert [(each["input"], round(each["share"], 1)) for each in results.drivers] == [("strength", 0.6), ("load", 0.4)]


def test_a_replay_has_the_steered_draws():
    assert_same_as_python(tail, count=3, importance=FOR_THE_TAIL, backend="cpu")


def test_a_model_sets_its_own_weight():
    assert in_lanes(tilted)
    results = assert_same_as_python(tilted, count=3, samples=1e5)
    assert_near(results["over"], st.norm.sf(3))
    np.testing.assert_allclose(results.sample_weights, np.exp(4.5 - 3 * results["z"].samples))


def test_a_walk_scores_with_its_weight():
    results = Slab.run(samples=1e5, backend=BACKEND)
    assert_near(results["through"], math.exp(-10))
    assert_near(results["ends"], -np.diff(np.exp([0, -5, -10])))


def test_what_cannot_have_weights_is_refused():
    class Steps:
        def init(self, s):
            return 0.0

        def step(self, s, x):
            s.weight(2)
            return x

        def measure(self, s, x):
            return x

    class Splitting(Steps):
        start = Steps.init

        def step(self, s, x):
            s.weight(2)
            if x == 0:
                s.push(1.0)
            return x, False

    with pytest.raises(mc.TranslationError, match="a chain's steps cannot have weights"):
        run(mc.chain(Steps))
    with pytest.raises(mc.InputError, match="secondaries cannot have one weight"):
        run(mc.walk(Splitting))
    with pytest.raises(mc.InputError, match='did you mean "score"'):
        run(tail, importance={"output": "failed", "scor": "g"})
