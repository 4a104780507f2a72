"""Models of each kind, against exact answers and against the same models in C++."""

import itertools
import math
import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.stats as st

import language_models
import mcsim as mc
from support import BACKEND, assert_near, assert_same_as_python, in_lanes, run


@mc.model
def asian(s, spot=100.0, strike=100.0, rate=0.05, vol=0.2, steps=256):
    drift, shock = (rate - vol**2 / 2) / steps, vol / math.sqrt(steps)
    x = total = 0
    for _ in range(steps):
        x += drift + shock * s.normal()
        total += math.exp(x)
    return {"price": math.exp(-rate) * max(spot * total / steps - strike, 0)}


ASIAN_IN_CPP = """
template <class Real> struct Model {
  static constexpr mc::Hints hints{.lanes = true, .long_samples = true};
  MC_HD auto operator()(auto& s) const {
    mc::Value<decltype(s)> x = 0, total = 0;
    s.repeat(256, [&](int) { x += Real(0.03 / 256) + Real(0.2 / 16) * s.normal(); total += mc::exp(x); });
    return Real(0.951229424500714) * mc::max(100 * total / 256 - 100, Real(0));
  }
};"""


def compiled():
    return {path for pattern in ("*.so", "*.cubin") for path in Path(os.environ["MCSIM_CACHE"]).glob(pattern)}


def test_a_model_has_the_draws_of_the_same_in_cpp():
    Path("asian.hpp").write_text(ASIAN_IN_CPP)
    ours, theirs = asian.run(samples=2e4, backend=BACKEND), mc.load("asian.hpp").run(samples=2e4, backend=BACKEND)
    assert ours["price"].mean == pytest.approx(theirs["value"].mean, rel=1e-12)
    assert ours["price"].stderr == pytest.approx(theirs["value"].stderr, rel=1e-12)
    assert_near(ours["price"], 5.781531670616903)
    assert (ours.backend, ours.warnings, ours["price"].doubts) == (BACKEND, [], [])
    assert in_lanes(asian) and "s.repeat(" in asian.explain()


def test_a_changed_parameter_compiles_nothing(tmp_path, monkeypatch):
    @mc.model
    def mixed(s, scale=1, count=3, kind="up", weights=(1.0, 2.0), floor=None):
        total = 0
        for weight in weights:
            total += weight * s.uniform()
        noise = np.zeros(count)
        noise[0] = scale * s.uniform()
        total = total + noise.sum() if kind == "up" else -total
        return total if floor is None else max(total, floor)

    monkeypatch.setenv("MCSIM_CACHE", str(tmp_path / "cache"))
    assert_near(run(mixed, samples=1e5)["value"], 2)
    before = compiled()
    assert_near(run(mixed(scale=0.5, count=500, weights=np.arange(5.0)), samples=1e4)["value"], 5.25)
    assert_near(run(mixed(kind="down", weights=[1], floor=-0.5), samples=1e5)["value"], -0.375)
    assert_near(run(mixed.sweep(scale=[-4, 2.5], count=[1, 7]), samples=1e5)["value"], [[-0.5] * 2, [2.75] * 2])
    assert compiled() == before != set()


def test_an_empty_array_brings_no_stray_memory_into_the_code():
    def code_with(make):
        @mc.model
        def first_item(s):
            items = make(4)
            items[0] = s.uniform()
            return items[0]

        for _ in range(20):
            np.full(4, 1234.5)  # NumPy hands this memory out again
        return first_item.explain(backend="cpu")

    assert code_with(np.empty) == code_with(np.zeros)


def test_a_parameter_keeps_its_meaning():
    @mc.model
    def given(s, rates=None, age=1, start=100, steps=2):
        levels = np.full(2, start)
        levels[0] += 0.5
        return s.uniform(0, 1e-9) + rates[age] + levels[0]

    rates = pd.Series([0.1, 0.2], index=[1, 2])
    assert run(given(rates=rates, start=100.0))["value"].mean == pytest.approx(100.6)
    assert run(asian(steps=1e1))["price"].mean == run(asian(steps=10))["price"].mean


def test_samples_keep_their_draws():
    """These are what the models first gave. A change to which loops are written out, or repeated, would move them."""
    recorded = {
        ("float_operators", "signs"): 0.903521734243433,
        ("branches", "hits"): 14.221,
        ("loops", "order"): 0.2720511121308388,
        ("small_arrays", "products"): 97711.01009770425,
        ("large_arrays", "path"): 56.28576570541987,
        ("all_draws", "walk"): 0.07363922592368377,
        ("Cascade", "reach"): 14.648318571617898,
        ("Metropolis", "square"): 2.047211721937757,
    }
    found = {
        (name, output): run(getattr(language_models, name), backend="cpu")[output].mean for name, output in recorded
    }
    assert found == pytest.approx(recorded, rel=1e-9)


SHIFT = 1.0


def test_a_changed_global_is_seen(monkeypatch):
    shifted = mc.model(lambda s: s.uniform() + SHIFT)
    first = run(shifted)["value"].mean
    monkeypatch.setattr(sys.modules[__name__], "SHIFT", 3.0)
    assert run(shifted)["value"].mean == pytest.approx(first + 2)


def test_lanes_give_the_bits_of_scalar_code():
    model = language_models.branches

    @mc.model
    def with_a_tally(s, bins=mc.Tally(x=[0, 1])):  # noqa: B008
        s.score(bins, 0.5)
        return model._subject(s)

    assert in_lanes(model) and "it has a tally" in with_a_tally.explain(backend="cpu")
    lanes, scalar = (run(each, backend="cpu", samples=1e4) for each in (model, with_a_tally))
    assert {name: lanes[name].mean for name in lanes} == {name: scalar[name].mean for name in lanes}


def test_a_count_that_lanes_would_round_is_kept_whole():
    @mc.model
    def counted(s, steps=10):
        count = 0
        for _ in range(steps):
            if s.uniform() < 2:
                count += 1001
        return count - 1001 * steps

    assert in_lanes(counted, precision="single") and not in_lanes(counted(steps=20_000), precision="single")
    assert run(counted(steps=20_000), precision="single", samples=64)["value"].mean == 0


def test_a_walk_and_its_tally():
    @mc.walk
    class Ruin:
        edge = 3
        visits = mc.Tally(x=np.arange(-2.5, 3))

        def start(self, s):
            return 0, 0

        def step(self, s, state):
            x, n = state
            s.score(self.visits, x)
            x += 1 if s.uniform() < 0.5 else -1
            return (x, n + 1), abs(x) < self.edge

        def measure(self, s, state):
            return {"steps": state[1]}

    results = run(Ruin.sweep(edge=[2, 3]), samples=1e5)
    assert_near(results["steps"], [4, 9])
    assert_near(results["visits"], [[0, 1, 2, 1, 0], [1, 2, 3, 2, 1]])
    assert results["visits"].edges.x.tolist() == [-2.5, -1.5, -0.5, 0.5, 1.5, 2.5]


def test_a_chain_finds_the_exact_energy():
    spins = np.array(list(itertools.product([-1, 1], repeat=16))).reshape(-1, 4, 4)
    energies = -(spins * (np.roll(spins, 1, 1) + np.roll(spins, 1, 2))).sum(axis=(1, 2))
    exact = [np.average(energies, weights=np.exp(-beta * energies)) for beta in (0.2, 0.3)]
    energy = language_models.Ising.sweep(beta=[0.2, 0.3]).run(samples=2e5, chains=64, warmup=200, backend=BACKEND)[
        "energy"
    ]
    assert_near(energy, exact)
    assert np.all(energy.r_hat < 1.02)


def test_controls_derived_outputs_tallies_and_truths():
    @mc.model
    def growth(s, width=1.0):
        u, v = s.uniform(0, width), s.uniform()
        mesh = mc.Tally(u=np.linspace(0, 1, 3), v=[0, 0.25, 1], density=True)
        s.score(mesh, u, v, weight=2 * v)
        return {
            "y": math.exp(u),
            "square": u * u,
            "never": u < -1,
            "u": mc.Control(u, width / 2),
            "ratio": mc.Derived("y / square"),
        }

    plain, controlled = (run(growth, samples=1e5, control=control) for control in (False, True))
    assert_near(controlled["y"], math.e - 1)
    assert controlled["y"].stderr < plain["y"].stderr / 7
    assert_near(plain["ratio"], 3 * (math.e - 1))
    assert_near(plain["mesh"], [[0.25, 1.25]] * 2)
    assert plain["never"].doubts == ["no_hits"]


def test_a_path_is_bridged_under_sobol_points():
    @mc.model
    def bridged(s, steps=64):
        x = 0
        for z in s.path(steps):
            x += z / math.sqrt(steps)
        return math.sin(x) ** 2

    output = bridged.run(samples=2**16, generator="sobol", backend=BACKEND)["value"]
    assert_near(output, (1 - math.exp(-2)) / 2)
    assert output.variance_reduction > 300


def test_a_function_without_source_is_traced():
    scope = {"math": math, "np": np, "mc": mc}
    text = """
def traced(s, strike=1.0, steps=3):
    x = sum(s.normal() for _ in range(steps)) / math.sqrt(steps)
    both = np.array([x, 2 * x])
    return {"call": max(math.exp(x) - strike, 0), "both": np.where(x > 0, np.sqrt(both @ both), 1 - x)}
def steered(s):
    return 1 if s.normal() > 0 else 0
def frozen(s):
    return s.normal() + np.random.normal()"""
    exec(text, scope)
    assert_same_as_python(mc.model(scope["traced"]).sweep(strike=[1, 2]), count=4)
    for name, advice in (("steered", "Define it in a file"), ("frozen", "from the model's s")):
        with pytest.raises(mc.TranslationError, match=advice):
            run(mc.model(scope[name]))


def test_source_that_was_edited_after_its_import_is_not_believed(monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    Path("edited.py").write_text("def helper(x):\n    return x + 1\n")
    import edited

    Path("edited.py").write_text("def helper(x):\n    return x - 100\n")
    assert_near(run(mc.model(lambda s: edited.helper(s.uniform())))["value"], 1.5)


def test_lambdas_on_one_line_are_told_apart():
    pair = [lambda s: 1 if s.uniform() < 0.2 else 0, lambda s: (lambda u: 1 if u < 0.7 else 0)(s.uniform())]
    first, second = map(mc.model, pair)
    assert_near(run(first, samples=1e5)["value"], 0.2)
    assert_near(run(second, samples=1e5)["value"], 0.7)


DISTRIBUTIONS = {
    "normal": st.norm(2, 0.1),
    "lognormal": st.lognorm(0.3, 1, 2),
    "uniform": st.uniform(1, 3),
    "weibull": st.weibull_min(1.5, scale=2),
    "narrow": st.beta(2, 5, loc=1000),
    "triangle": st.triang(0.3),
    "newer": st.truncate(st.Normal(), lb=-1, ub=3),
    "poisson": st.poisson(4),
    "zipf": st.zipf(4),
    "listed": st.rv_discrete(values=([1, 2.5, 10], [0.5, 0.3, 0.2])),
}


def test_scipys_distributions_have_their_means_and_quantiles():
    results = run(mc.propagate(lambda **inputs: inputs, DISTRIBUTIONS), samples=4e5, quantiles=[0.001, 0.6])
    for name, distribution in DISTRIBUTIONS.items():
        assert_near(results[name], distribution.mean())
        exact = (getattr(distribution, "ppf", None) or distribution.icdf)(np.array([0.001, 0.6]))
        found = results[name].quantiles
        assert np.all(np.abs(found.value - exact) <= (found.high - found.low) + 1e-9), name


def test_a_table_follows_scipy_into_the_tails():
    gamma = st.gamma(2.5)
    samples = [
        run(mc.propagate(lambda x: x, {"x": each}), samples=1e6, keep_samples=1e6)["value"].samples
        for each in (st.norm(), gamma)
    ]
    np.testing.assert_allclose(samples[1], gamma.isf(st.norm.sf(samples[0])), rtol=1e-7)


def test_numpy_code_is_propagated_with_correlations_and_sweeps():
    def margin(strength, load, safety=1.0):
        spare = np.asarray(strength) - np.minimum.reduce([load * safety, 1e9 + load])
        return {"failed": ~(spare > 0), "spare": spare}

    inputs = {"strength": st.norm(10, 1), "load": st.norm(6, 2)}
    model = mc.propagate(margin, inputs, correlations={("load", "strength"): 0.5})
    results = assert_same_as_python(
        model.sweep(safety=[1, 1.25], strength=[st.norm(10, 1), st.norm(11, 1)]), count=2, samples=4e5
    )
    safety = np.array([[1], [1.25]])
    assert_near(results["failed"], st.norm.cdf((6 * safety - [10, 11]) / np.sqrt(1 + 4 * safety**2 - 2 * safety)))


def test_tables_of_correlations_and_of_points_go_by_their_labels():
    correlations = pd.DataFrame([[1, 0, 0], [0, 1, 0.8], [0, 0.8, 1]], list("cab"), list("cab"))
    model = mc.propagate(
        lambda a, b, c, k=1, m=0: k * a * b + m, dict.fromkeys("abc", st.norm()), correlations=correlations
    )
    assert_near(run(model.sweep(pd.DataFrame({"m": [5, 0], "k": [1, 2]})), samples=1e5)["value"], [5.8, 1.6])


def test_weights_that_are_drawn_are_followed():
    @mc.model
    def two_steps(s, moves=((1, 0, 3), (2, 2, 0), (0, 1, 9))):
        state = s.discrete(np.array(moves)[s.discrete([1, 1, 0])])
        return np.arange(3) == state

    assert_near(run(two_steps, samples=1e5)["value"], [3 / 8, 1 / 4, 3 / 8])


def test_a_decorated_model_can_be_sent_to_another_process():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        for model in (asian(steps=4).sweep(vol=[0.1, 0.2]), language_models.Cascade):
            theirs = pool.submit(run, model).result()
            assert all(np.array_equal(theirs[name].mean, output.mean) for name, output in run(model).items())


@pytest.mark.parametrize(
    ("inputs", "correlations", "message"),
    [
        ({"x": st.norm(0, -1)}, None, "out of their range"),
        ({"x": st.gamma}, None, "give it its parameters"),
        ({"x": st.multivariate_normal([0, 0])}, None, "several dimensions"),
        ({"x": 1}, None, "no input is a distribution"),
        ({"z": st.norm()}, None, "unknown argument 'z'"),
        ({"x": st.norm(), "y": st.norm()}, {("x", "y"): 1.5}, "positive definite"),
        ({"x": st.norm(), "y": st.norm()}, pd.DataFrame(np.eye(2), ["x", "z"], ["x", "z"]), "no row and column for y"),
        ({"x": st.norm()}, {("x", "y"): 0.5}, "not a pair of the random inputs"),
    ],
)
def test_bad_inputs_are_refused(inputs, correlations, message):
    with pytest.raises(mc.InputError, match=message):
        run(mc.propagate(lambda x, y=0: x + y, inputs, correlations=correlations))


def test_load_takes_names_files_and_dicts():
    assert_near(mc.load("European")(strike=100).run(samples=1e5, backend=BACKEND)["price"], 10.450583572185568)
    config = {
        "model": "formula",
        "parameters": {"n": 2},
        "inputs": {"x": {"distribution": "uniform", "high": 1}},
        "formulas": {"y": "x^n"},
    }
    swept = (
        mc.load(config | {"run": {"samples": 5e4}})
        .sweep({"inputs.x.high": [1, 2]}, n=np.arange(1, 3))
        .run(backend=BACKEND)
    )
    assert_near(swept["y"], [[1 / 2, 1 / 3], [1, 4 / 3]])
    assert swept.samples.tolist() == [[50_000] * 2] * 2
    Path("odd näme.toml").write_text('model = "pi"\nrun.samples = 1e4\nrng.seed = 3')
    found = mc.load("odd näme.toml").run(seed=2**64 - 1, backend=BACKEND)
    assert (found.samples, found.seed) == (10_000, 2**64 - 1)


@pytest.mark.parametrize("first", ["h5py", "mcsim"])
def test_it_shares_a_process_with_h5py_and_survives_a_fork(first):
    program = f"""
import {first}, h5py, mcsim, multiprocessing, os
mcsim.load("pi")
assert not any("libcuda" in line for line in open("/proc/self/maps"))
def work(seed):
    return mcsim.load("pi").run(samples=1e4, seed=seed, backend="{BACKEND}")
with multiprocessing.get_context("fork").Pool(2) as pool:
    results = pool.map(work, [1, 2])
results[1].save("pi.h5")
with h5py.File("pi.h5") as file:
    (name,) = results[1]
    assert file["results"][name]["mean"][()] == work(2)[name].mean != results[0][name].mean"""
    subprocess.run([sys.executable, "-c", program], check=True)
