"""Posteriors, tempering, and the draws of several chains."""

import math

import arviz
import matplotlib.pyplot as plt
import numpy as np
import pytest
import scipy.stats as st

import mcsim as mc
from support import BACKEND

RUN = {"samples": 256_000, "backend": BACKEND}


def assert_agrees(output, exact):
    assert np.all(np.abs(output.mean - exact) <= 4.5 * output.stderr), (output.mean, output.stderr, exact)


def regression(weights, noise, inputs, heights):
    errors = heights - inputs @ weights
    return -(len(heights) + 1) * np.log(noise) - np.sum(errors**2) / (2 * noise**2)


def test_a_regression_has_its_exact_posterior():
    random = np.random.default_rng(1)
    inputs = np.column_stack([np.ones(100), random.normal(1000, 1, 100), random.normal(0, 1e-3, 100)])
    heights = inputs @ [5, 0.3, 200] + random.normal(0, 2, 100)
    model = mc.posterior(regression, {"weights": np.zeros(3), "noise": 1}, bounds={"noise": (0, None)})
    results = model(inputs=inputs, heights=heights).run(quantiles=[0.975], **RUN)

    best, (squares,), *_ = np.linalg.lstsq(inputs, heights)
    assert_agrees(results["weights"], best)
    assert_agrees(results["noise"], math.sqrt(squares / 2) * math.gamma(48) / math.gamma(48.5))
    upper = results["weights"].quantiles[0]
    exact = st.t(97, best, np.sqrt(squares / 97 * np.diag(np.linalg.inv(inputs.T @ inputs)))).ppf(0.975)
    assert np.all(np.abs(upper.value - exact) <= upper.high - upper.low)
    assert np.all(results["weights"].effective_samples > 30_000)
    assert np.all(results["weights"].r_hat < 1.01)


@pytest.mark.parametrize(("dimensions", "precision"), [(1, "single"), (20, "single"), (20, "double"), (70, "double")])
def test_a_correlated_gaussian(dimensions, precision):
    def log_density(x, rho=0.9):
        fresh = x[1:] - rho * x[:-1]
        return -0.5 * x[0] ** 2 - 0.5 * np.sum(fresh**2) / (1 - rho**2)

    def measure(x):
        return {"last": x[-1], "square": x[-1] ** 2, "ends": x[0] * x[-1]}

    results = mc.posterior(log_density, np.full(dimensions, 3), measure=measure).run(precision=precision, **RUN)
    for name, exact in {"last": 0, "square": 1, "ends": 0.9 ** (dimensions - 1)}.items():
        assert_agrees(results[name], exact)


def test_a_posterior_is_swept_bounded_saved_and_resumed(tmp_path):
    def log_density(p, heads=3, tails=7):
        return heads * np.log(p) + tails * np.log1p(-p)

    swept = mc.posterior(log_density, 0.5, bounds=(0, 1)).sweep(heads=[0, 3, 3000])
    whole = swept.run(**RUN)
    assert_agrees(whole["p"], np.array([1, 4, 3001]) / [9, 12, 3009])
    swept.run(file=tmp_path / "a.h5", **RUN | {"samples": 64_000})
    assert np.array_equal(swept.run(file=tmp_path / "a.h5", resume=True, **RUN)["p"].mean, whole["p"].mean)
    with pytest.raises(mc.InputError, match="cannot resume"):
        mc.posterior(log_density, 0.5, bounds=(0, 0.9)).sweep(heads=[0, 3, 3000]).run(
            file=tmp_path / "a.h5", resume=True, **RUN
        )


def test_an_exception_in_a_log_density_names_its_line():
    def log_density(x):
        if x > 3:
            raise ValueError("too far")
        return -(x**2) / 2

    with pytest.raises(ValueError, match=r"test_chains.py:\d+: too far"):
        mc.posterior(log_density, 1).run(**RUN)


@pytest.mark.parametrize(
    ("start", "more", "message"),
    [
        ({"y": 0}, {}, "unknown argument 'y'"),
        ({"x": 0}, {"bounds": {"z": (0, 1)}}, "unknown coordinate 'z'"),
        ({"x": 0}, {"bounds": (0, 1)}, "must be too"),
        ([1, 0], {"bounds": (0, None)}, "strictly between"),
        ([1, 1], {"bounds": [(0, 2)] * 3}, "such a pair for each"),
        ([1, math.nan], {}, "must be finite"),
        ("one", {}, "must be a number"),
        ([], {}, "from 1 to 100"),
        (np.zeros(101), {}, "from 1 to 100"),
        (0, {"measure": lambda y: y}, "by their names"),
    ],
)
def test_a_bad_posterior_is_refused(start, more, message):
    with pytest.raises(mc.InputError, match=message):
        mc.posterior(lambda x: -np.sum(x**2), start, **more)


@mc.chain
class Wells:
    """A fifth of the weight is in the left one, where it starts."""

    beta: float
    places = mc.Tally(x=[-100, 0, 100])

    def energy(self, x):
        return min((x + 8) ** 2 / 2 - math.log(0.2), (x - 8) ** 2 / 2 - math.log(0.8))

    def init(self, s):
        return -8.0

    def step(self, s, x):
        there = x + 2 * s.normal() / math.sqrt(self.beta)
        return there if self.beta * (self.energy(there) - self.energy(x)) < s.exponential() else x

    def measure(self, s, x):
        s.score(self.places, x)
        return {"x": x, "both": np.array([x, -x])}

    def log_weight(self, s, x):
        return -self.beta * self.energy(x)


def test_tempering_crosses_between_far_wells():
    assert_agrees(Wells(beta=1).run(**RUN)["x"], -8)
    results = Wells.run(tempering={"beta": np.geomspace(1, 0.02, 5)}, keep_samples=50, keep_chains=3, **RUN)
    assert abs(results["x"].mean[0] - 4.8) <= 4.5 * results["x"].stderr[0]
    assert abs(results["places"].mean[0, 0] - 0.2) <= 4.5 * results["places"].stderr[0, 0]
    assert np.array_equal(results["both"].mean[:, 1], -results["x"].mean)
    assert results.swap_rates.shape == (4,)
    assert results.round_trips > 256
    assert results.to_xarray()["places"].dims[0] == "beta"
    assert results.to_arviz()["posterior"]["both"].dims == ("chain", "draw", "beta", "index")
    assert len(results["places"].plot(plt.figure().gca()).get_legend().texts) == 5
    assert "x[4]" in results._repr_html_()
    assert len(results.to_pandas()) == 5 * (1 + 2 + 2 + 3)


def test_tempering_says_what_it_lacks():
    with pytest.raises(mc.InputError, match="unknown parameter 'heat'"):
        Wells(beta=1).run(tempering={"heat": [1, 2]}, **RUN)
    with pytest.raises(mc.InputError, match="log_weight"):
        mc.model(lambda s, beta=1.0: beta * s.uniform()).run(tempering={"beta": [1, 2]}, **RUN)
    with pytest.raises(mc.InputError, match="cannot replay"):
        Wells.replay(tempering={"beta": [1, 2]})


def test_a_thinned_chain_is_replayed():
    options = {"chains": 4, "warmup": 3, "thin": 5, "backend": "cpu"}
    with pytest.warns(mc.DoubtWarning):
        kept = Wells(beta=1).run(samples=40, keep_samples=10, keep_chains=4, **options)["x"].samples
    assert Wells(beta=1).replay(4 * 6 + 2, **options)["x"] == pytest.approx(kept[2, 6], rel=1e-12)


def test_chains_are_plotted_and_open_in_arviz():
    model = mc.posterior(lambda a, b: -(a**2) / 2 - np.sum((b - 3) ** 2) / 8, {"a": 0, "b": [0, 0]})
    results = model.run(samples=8 * 4000, chains=8, thin=2, keep_samples=4000, keep_chains=8, backend=BACKEND)
    summary = arviz.summary(results.to_arviz(), round_to="none")
    assert summary["mean"].tolist() == pytest.approx([results["a"].mean, *results["b"].mean], abs=1e-9)
    assert summary["r_hat"].max() < 1.01
    lines = results["a"].plot(plt.figure().gca()).lines
    assert np.array_equal([line.get_ydata() for line in lines], results["a"].samples)
    with pytest.raises(mc.InputError, match="keep_samples"):
        model.run(**RUN).to_arviz()
