"""Derivatives, sensitivity indices and limits of Python models, against closed forms."""

import math

import matplotlib.pyplot as plt
import numpy as np
import pytest
import scipy.stats as st

import mcsim as mc
from support import assert_near, run

CALL, DELTA, VEGA, GAMMA = 10.450583572185565, 0.6368306511756191, 37.52403469169379, 0.018762017345846895


@mc.model
def options(s, spot=100, volatility=0.2):
    final = spot * math.exp(0.05 - volatility**2 / 2 + volatility * s.normal())
    return {"call": math.exp(-0.05) * max(final - 100, 0), "digital": math.exp(-0.05) * (final > 100)}


@mc.model
def euler(s, steps=4):
    price, dt = 100.0, 1 / steps
    for z in s.path(steps):
        price *= 1 + 0.05 * dt + 0.2 * math.sqrt(dt) * z
    return math.exp(-0.05) * max(price - 100, 0)


def ishigami(x1, x2, x3, a=7.0):
    return np.sin(x1) + a * np.sin(x2) ** 2 + 0.1 * x3**4 * np.sin(x1)


ANGLES = dict.fromkeys(["x1", "x2", "x3"], st.uniform(-np.pi, 2 * np.pi))


def test_derivatives_over_a_sweep_of_the_same_parameter():
    asked = {"parameters": ["spot", "volatility"], "second": "spot"}
    results = run(options.sweep(spot=[100, 110]), derivatives=asked, samples=2**17, generator="sobol")
    call = results["call"]
    assert_near(call.derivatives.spot, [DELTA, st.norm.cdf((math.log(1.1) + 0.07) / 0.2)])
    assert_near(call.derivatives.volatility[0], VEGA)
    assert_near(call.second_derivatives.spot[0], GAMMA)
    assert_near(results["digital"].derivatives.spot[0], GAMMA)
    assert (
        results.to_xarray().call_derivative.sel(spot=100, parameter="volatility") == call.derivatives.volatility.mean[0]
    )
    assert list(results.to_pandas().derivative_spot[::2]) == list(call.derivatives.spot.mean)
    assert "derivative: volatility" in results._repr_html_()


def test_an_element_of_an_array_at_the_end_of_its_range():
    @mc.model
    def spread(s, variances=(1.0, 0.0)):
        return (math.sqrt(variances[0]) * s.normal()) ** 2 + 3 * (math.sqrt(variances[1]) * s.normal()) ** 2

    assert_near(run(spread, derivatives="variances[1]", samples=1e5)["value"].derivatives["variances[1]"], 3)


def test_what_cannot_be_moved_is_refused():
    with pytest.raises(mc.InputError, match="did you mean 'spot'"):
        run(options, derivatives="spto")
    with pytest.raises(mc.InputError, match="x1 cannot be moved"):
        run(mc.propagate(ishigami, ANGLES), derivatives="x1")
    with pytest.raises((TypeError, mc.TranslationError)) as raised:
        run(euler, derivatives="steps")
    assert "while steps was moved" in raised.value.__notes__


def test_a_propagation_has_indices_and_a_budget():
    results = run(mc.propagate(ishigami, ANGLES), sensitivity="value", samples=2**15, generator="sobol")
    indices = results["value"].sensitivity
    assert_near(indices.x1.first, 0.31390519114781146)
    assert_near(indices.x3.total, 0.24368366406214767)
    assert indices.x2.sd == pytest.approx(np.pi / np.sqrt(3))
    assert "the uncertainty budget of value" in repr(results)
    assert results.to_xarray().value_total_order.sel(input="x3") == indices.x3.total.mean
    ax = results["value"].plot(plt.figure().gca())
    assert [bar.get_height() for bar in ax.patches[:3]] == [each.first.mean for each in indices.values()]
    with pytest.raises(mc.InputError, match="x2 is correlated"):
        run(mc.propagate(ishigami, ANGLES, correlations={("x2", "x3"): 0.5}), sensitivity="value")


def test_an_array_has_indices_by_groups_of_draws():
    @mc.model
    def walk(s):
        return {"place": np.cumsum(s.normal(size=4))}

    found = run(walk, sensitivity={"outputs": "place", "groups": {"start": 0, "rest": "1-"}}, samples=1e5)["place"]
    assert_near(found.sensitivity.start.first, 1 / np.arange(1, 5))
    assert_near(found.sensitivity.rest.total, 1 - 1 / np.arange(1, 5))


def test_a_goal_takes_euler_steps_to_their_limit():
    results = run(euler(steps=2), extrapolate="steps", generator="sobol", abs_error=1.5e-3, samples=1e8)
    value = results["value"]
    assert_near(value, CALL)
    assert not value.doubts
    assert value.bias <= value.stderr <= 1.5e-3
    assert len(value.levels.steps) > 3
    ax = value.plot(plt.figure().gca())
    assert list(ax.lines[0].get_ydata()) == list(value.levels.mean)


def test_a_replay_has_the_finest_steps():
    kept = run(euler, extrapolate="steps", keep_samples=3)["value"].samples
    assert [euler.replay(i, extrapolate="steps") for i in range(3)] == pytest.approx(kept)
