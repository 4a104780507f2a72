"""Each sampler gives what its function gives as plain Python, on the same draws."""

import pytest

import language_models as models
from support import assert_same_as_python, in_lanes

CASES = {
    "float_operators": (models.float_operators.sweep(shift=[-0.75, 2], power=[3, -1]), True),
    "whole_operators": (models.whole_operators, False),
    "functions": (models.functions, True),
    "branches": (models.branches.sweep(kind=["call", "put"], cap=[None, 1.5]), True),
    "loops": (models.loops, False),
    "all_draws": (models.all_draws, False),
    "structures": (models.structures, False),
    "small_arrays": (models.small_arrays, True),
    "large_arrays": (models.large_arrays.sweep(n=[30, 100]), False),
    "sharing": (models.sharing, False),
    "numpys_ways": (models.numpys_ways, False),
    "early_exits": (models.early_exits, False),
    "in_place": (models.in_place, False),
    "cascade": (models.Cascade.sweep(least=[0.2, 0.1]), False),
}


@pytest.mark.parametrize("name", CASES)
def test_samples_are_pythons(name):
    model, lanes = CASES[name]
    assert_same_as_python(model, count=8)
    assert in_lanes(model) == lanes, model.explain(backend="cpu")[:400]


@pytest.mark.parametrize("name", ["branches", "small_arrays"])
def test_single_precision_is_pythons_to_its_rounding(name):
    assert_same_as_python(CASES[name][0], count=4, precision="single")


@pytest.mark.parametrize("options", [{"generator": "sobol", "samples": 1024}, {"generator": "xorwow", "seed": 5}])
def test_a_replay_follows_the_generator(options):
    assert_same_as_python(models.all_draws, count=4, **options)


@pytest.mark.parametrize("chain", [models.Ising, models.Metropolis, models.Lagged])
def test_chains_are_pythons(chain):
    assert_same_as_python(chain, count=5, chains=8, warmup=6)
