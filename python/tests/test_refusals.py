"""What cannot become a sampler is refused with its line and a way out. What goes wrong in a sample is an exception."""

import inspect
import math
import random
import re

import numpy as np
import pandas as pd
import pytest
import scipy.special
import scipy.stats as st

import mcsim as mc
from support import BACKEND, assert_near, run

DATA = np.array([1.0, 2.0, 3.0])
SERIES = pd.Series([0.1, 0.2], index=[1, 2])
GENERATOR = np.random.default_rng(1)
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
def rows_by_a_parameter(s, n=3):
    grid = [[0.0] * n for _ in range(n)]  # here
    grid[s.integer(n)][0] = 1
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
    return 0


FAULTS = [IndexError, IndexError, ZeroDivisionError, OverflowError, ArithmeticError, IndexError, UnboundLocalError]
FAULTS += [ValueError, ValueError, AssertionError]


@pytest.mark.parametrize(("fault", "exception"), list(enumerate(FAULTS, 1)))
def test_a_sample_that_fails_raises_pythons_exception(fault, exception):
    with pytest.raises(exception, match=re.escape(__file__) + r":\d+: ") as caught:
        run(faulty(fault=fault), samples=1e5)
    # The sample that it names fails in plain Python too, unless Python's numbers are wider or its draws unchecked.
    sample = int(re.search(r"replay\((\d+)", caught.value.__notes__[0])[1])
    if fault not in (4, 8):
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
        (lambda: mc.open(__file__), "test_refusals.py"),
        (lambda: mc.Tally(x=[1, 0]), "rising"),
    ],
)
def test_bad_input_says_why(attempt, message):
    with pytest.raises(mc.InputError, match=message):
        attempt()
