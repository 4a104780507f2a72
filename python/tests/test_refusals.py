"""What cannot become a sampler is refused with its line and a way out."""

import functools
import inspect
import random

import numpy as np
import pandas as pd
import pytest
import scipy.special
import scipy.stats as st

import mcsim as mc
from support import run

DATA = np.array([1.0, 2.0, 3.0])
SERIES = pd.Series([0.1, 0.2], index=[1, 2])
GENERATOR = np.random.default_rng(1)
DENSITY, SOBOL = st.gaussian_kde(DATA), st.qmc.Sobol(1, rng=1)
NEARLY_NEVER = functools.partial(GENERATOR.binomial, 1, 1e-9)
REFUSED = []


def refused(advice):
    """The function's line that is marked `# here` is the one to be named."""
    return lambda function: REFUSED.append(pytest.param(function, advice, id=function.__name__)) or function


def factorial(n):
    return 1 if n < 2 else n * factorial(n - 1)  # here


def numpys_noise():
    return np.random.normal() > 100


def own_generators_noise():
    return GENERATOR.random() > 2


def fresh_noise():
    return np.random.default_rng().normal()


def shocks():
    return {"z": own_generators_noise()}


def spoil(array):
    array[0] = 0  # here


@refused("write a loop")
def recursion(s):
    return factorial(s.integer(5))


@refused("test for the case with if")
def trying(s):
    try:  # here
        return 1 / s.integer(2)
    except ZeroDivisionError:
        return 0


@refused("np.zeros")
def appending(s):
    steps = []
    while s.uniform() < 0.5:
        steps.append(1)  # here
    return len(steps)


@refused("np.zeros")
def filtering(s):
    return len([x for x in s.normal(size=3) if x > 0])  # here


@refused("change a copy")
def writing_to_a_parameter(s, data=DATA):
    data[0] = s.normal()  # here
    return data[0]


@refused("change a copy")
def writing_to_a_view_of_a_global(s):
    part = DATA[1:]
    part += s.normal()  # here
    return part[0]


@refused("change a copy")
def writing_in_a_helper(s):
    spoil(DATA)
    return s.normal()


@refused("take every draw from the model's s")
def numpys_draw(s):
    return np.random.normal()  # here


@refused("take every draw from the model's s")
def pythons_draw(s):
    return random.random()  # here


@refused("take every draw from the model's s")
def generators_draw(s, generator=GENERATOR):
    return generator.normal()  # here


@refused("take every draw from the model's s")
def scipys_draw(s):
    return st.norm(0, 1).rvs()  # here


@refused("take every draw from the model's s")
def numpys_draw_in_a_helper(s):
    return s.normal() + numpys_noise()  # here


@refused("take every draw from the model's s")
def generators_draw_in_a_helper(s):
    return s.normal() + own_generators_noise()  # here


@refused("take every draw from the model's s")
def fresh_draw_in_a_helper(s):
    return s.normal() + fresh_noise()  # here


@refused("take every draw from the model's s")
def scipys_draw_by_another_name(s):
    return s.normal() + DENSITY.resample(1)[0, 0]  # here


@refused("take every draw from the model's s")
def quasi_random_point(s):
    return s.normal() + SOBOL.random(1)[0, 0]  # here


@refused("take every draw from the model's s")
def draw_in_a_partial(s):
    return s.normal() + NEARLY_NEVER()  # here


@refused("take every draw from the model's s")
def draw_in_a_map(s):
    return s.normal() + sum(map(GENERATOR.normal, DATA))  # here


@refused("have a function outside the model make it")
def changed_in_place_and_then_given_to_numpy(s):
    matrix = np.full((2, 2), 0.5)
    matrix[0, 0] = matrix[1, 1] = 1
    return np.linalg.cholesky(matrix) @ s.normal(size=2)  # here


@refused("give it a key")
def least_tuple(s):
    return min((s.normal(), 0), (s.normal(), 1))  # here


@refused("take every draw from the model's s")
def draw_in_a_comprehension(s):
    return sum([random.random() for _ in range(3)])  # here


@refused("np.interp")
def unknown_function(s):
    return scipy.special.j0(s.normal())  # here


@refused("did you mean normal")
def misspelt_draw(s):
    return s.normals()  # here


@refused("s.normal takes")
def misnamed_argument(s):
    return s.normal(scale=2)  # here


@refused("// and int")
def float_index(s):
    return DATA[s.uniform() * 3]  # here


@refused("must be numbers")
def random_text(s):
    kind = "up"
    if s.uniform() < 0.5:  # here
        kind = "down"
    return kind == "up"


@refused("must be numbers")
def forgotten_return(s):  # here
    if s.uniform() < 0.5:
        return 1


@refused("as long as it could need")
def random_size(s):
    return s.normal(size=s.poisson(3)).sum()  # here


@refused("np.where")
def mask(s):
    x = s.normal(size=3)
    x[x < 0] = 0  # here
    return x.sum()


@refused("np.any")
def truth_of_an_array(s):
    return 1 if s.normal(size=3) > 0 else 0  # here


@refused("one sample at a time")
def mean_over_samples(s):
    x = s.normal()
    return x - np.mean(x)  # here


@refused("assign a copy")
def sharing_by_chance(s):
    left, right = s.normal(size=2), s.normal(size=2)
    chosen = left if s.uniform() < 0.5 else right
    chosen[0] = 9
    return left[0]  # here


@refused("assign a copy")
def sharing_from_the_last_turn(s):
    now, before = s.normal(size=2), s.normal(size=2)
    for _ in range(20):  # here
        now[0] += before[0]
        before = now
    return now[0]


@refused("assign a copy")
def sharing_what_python_made(s):
    left, right = np.zeros(2), np.zeros(2)
    chosen = left if s.uniform() < 0.5 else right
    chosen[0] = 1
    return left[0] + right[0]  # here


@refused("np.zeros((n, m))")
def many_rows(s, n=65):
    grid = [[0.0] * n for _ in range(n)]
    grid[s.integer(n)][0] = 1  # here
    return grid[0][0]


@refused("use numbers")
def counting_with_a_set(s):
    return len({s.integer(2), s.integer(2)})  # here


@refused("only once")
def spent_generator(s):
    draws = (s.uniform() for _ in range(3))
    return sum(draws) + sum(draws)  # here


@refused("to_numpy")
def column(s, weights=SERIES):
    return (weights * s.normal(size=2)).std()  # here


@refused("take every draw from the model's s")
def draw_two_helpers_deep(s):
    return s.normal() + shocks()["z"]  # here


@refused("all samples share it")
def counting_in_a_global(s):
    global COUNT  # here
    COUNT += 1


@refused("use a float")
def huge_whole_number(s):
    return s.word() * 2**70 % 7  # here


@refused("set a flag")
def leaving_a_path(s):
    for z in s.path(10):  # here
        if z > 1:
            break
    return z


@refused("return a number")
def no_output(s):  # here
    s.normal()


@refused("letters, digits")
def odd_name(s):  # here
    return {'x"; system("rm': s.normal()}


def marked_line(*functions):
    for function in functions:
        lines, first = inspect.getsourcelines(function)
        for number, line in enumerate(lines, first):
            if "# here" in line:
                return number, line.strip()
    raise AssertionError


@pytest.mark.parametrize(("function", "advice"), REFUSED)
def test_a_refusal_names_the_line_and_a_way_out(function, advice):
    with pytest.raises(mc.TranslationError) as caught:
        run(mc.model(function))
    number, line = marked_line(function, factorial if function is recursion else spoil)
    first, quoted = str(caught.value).splitlines()
    assert first.startswith(f"{__file__}:{number}: ") and advice in first
    assert quoted.strip() == line
    assert DATA.tolist() == [1, 2, 3]


def test_a_state_or_an_input_that_is_shared_is_not_changed_in_place():
    @mc.chain
    class Best:
        def init(self, s):
            return np.zeros(2), np.ones(2)

        def step(self, s, state):
            x, best = state
            x += s.normal(size=2)
            return x, x if s.uniform() < 0.1 else best

        def measure(self, s, state):
            return state[1][0]

    def total(a, b):
        c = a
        c += b
        return a

    with pytest.raises(mc.TranslationError, match="assign a copy"):
        run(Best)
    with pytest.raises(mc.TranslationError, match="NumPy would change a too"):
        run(mc.propagate(total, {"a": st.norm(), "b": st.norm()}))
