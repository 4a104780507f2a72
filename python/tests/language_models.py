"""Models that between them use the whole subset. Each has many outputs, since each model takes a compilation."""

import copy
import functools
import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import scipy.special as sp
import scipy.stats as st

import mcsim as mc

GRAVITY = 9.81
PRIMES = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29)


@mc.model
def float_operators(s, shift=-0.75, power=3):
    x, y = s.normal(0, 3), s.uniform(-2, 2)
    return {
        "quotients": x / y + x // y + x // 0.3 + 7 // y,
        "remainders": x % y + 10 * (x % -1.5) + 100 * (x % shift) + sum(divmod(x, y)),
        "powers": x**2 + y**-3 + abs(x) ** 0.5 + 2**y + abs(y) ** x + x**power + (-x) ** 0,
        "signs": -x + +y - -abs(y),
        "chained": -1 < x < y <= 1.5 != x,
        "either": (x > 0 and y) or (not y > 1 and 0.25),
        "extremes": max(x, y, shift) - min(x, 0) + max([x, -x]),
        "among": (x > 0) in (y > 0, y > 1),
        "truths": (x > 0) + (y > 0) - 3 * ((x > 1) ^ (y > 1)) + ((x > 0) & (y < 0)) * GRAVITY,
        "walrus": (z := x * y) + z,
    }


@mc.model
def whole_operators(s, divisor=-7):
    a, b, word = s.integer(41) - 20, s.integer(9) + 1, s.word()
    b = -b if s.bernoulli(0.5) else b
    state = word
    for _ in range(20):
        state = (state * 1103515245 + 12345) % 2**31
    return {
        "quotients": a // b + 100 * (a // divisor) + 10_000 * (a // 4) + a / b,
        "remainders": a % b + 100 * (a % divisor) + 10_000 * (a % 4),
        "powers": a**3 + b ** abs(a % 7) + 2**a + (-1) ** (a + 20),
        "bits": (a & b) + 3 * (a | b) + 5 * (a ^ b) + 7 * ~a + (a << abs(b)) + (a >> 2) + (word >> 7 & 0xFF),
        "wide": (word * 1000003 + (1 << 40)) % 1009 + state,
        "rounding": round(a / 2) + 10 * int(a / 3) + 100 * math.floor(a / 3) + 1000 * math.ceil(a / 3),
        "table": PRIMES[a % 10] + PRIMES[-abs(b)] + {1: 0.5, 2: 4}[1 + a % 2],
        "range": sum(k for k in range(a, 25, abs(b))) + len(range(b, a, -2)),
        "index": s.index(),
    }


@mc.model
def functions(s, knots=(0.0, 0.3, 1.0)):
    x, u = s.normal(), s.uniform()
    of_math = [math.exp(x), math.log(u), math.log(u, 3), math.log2(u), math.log10(u), math.log1p(u), math.expm1(x)]
    return {
        "exponentials": np.array(of_math),
        "circular": (math.sin(x), math.cos(x), math.tan(x), math.asin(u), math.acos(u), math.atan(x), math.atan2(x, u)),
        "others": (math.sinh(x), math.cosh(x), math.tanh(x), math.erf(x), math.erfc(x), math.hypot(x, u, 2)),
        "more": (math.copysign(u, x), math.fmod(x, u), math.fabs(x), math.pow(u, x), math.degrees(x), math.isfinite(x)),
        "numpy": (np.sqrt(u), np.arctan2(x, u), np.sign(x), np.floor(x), np.rint(3 * x), np.round(x, 2), np.square(x)),
        "choices": (
            np.where(x > 0, u, -1),
            np.clip(x, -0.5, u),
            np.maximum(0, x),
            np.minimum(x, u),
            np.heaviside(x, 0),
        ),
        "special": (
            sp.erf(x),
            sp.ndtr(x),
            sp.expit(x),
            sp.logit(u),
            st.norm.cdf(x, 1, 2),
            st.norm.pdf(x),
            st.norm.sf(x),
        ),
        "tables": (np.interp(x, knots, [1, 5, 2]), np.interp(x, knots, knots, left=-9, right=9)),
    }


def payoff(price, strike, *, kind="call"):
    if kind == "call":
        if price > strike:
            return price - strike
        return 0
    return max(strike - price, 0)


def bracket(x):
    for number, edge in enumerate((-1.0, 0.0, 0.5)):
        if x < edge:
            return number, edge
    return 3, x


@mc.model
def branches(s, kind="call", cap=None, steps=12):
    x = s.normal()
    if x > 1:
        size, sign = 2, 1
    elif x < -1:
        size, sign = 2.5, -1
    else:
        size = sign = 0
    hits, peak, level = 0, -math.inf, 0
    for i in range(steps):
        level += s.normal()
        if level < -1:
            continue
        if i % 2 == 0 and level > 0:
            hits += 1
        peak = max(peak, level) if cap is None else min(max(peak, level), cap)
        last = level
    for limit in (1, 2, 3):
        if abs(level) < limit:
            break
    else:
        limit = 10
    twice = functools.partial(payoff, strike=0.25, kind=kind)
    number, edge = bracket(x)
    return {
        "chosen": size * sign,
        "hits": hits * hits,
        "peak": max(peak, -5),
        "last": last if hits > 0 else 0,
        "limit": limit,
        "payoff": twice(x) + payoff(level, 0, kind="put"),
        "bracket": number + edge,
    }


def first_above(s, height):
    n = 0
    while True:
        n += 1
        if (x := s.normal()) > height:
            return n, x


@mc.model
def loops(s, rate=3.0, weights=(1.0, 2.0, 5.0)):
    time = count = 0
    while (time := time + s.exponential()) < rate:
        count += 1
    a, b = 0, 1
    for _ in range(count):
        a, b = b, a + b
    found = -1
    for i in range(20):
        for j in range(i, 0, -1):
            if s.uniform() < 0.02:
                found = 100 * i + j
                break
        else:
            continue
        break
    while count > 100:
        break
    else:
        tries, height = first_above(s, 1.0)
    previous_total = 0.0
    for k, (weight, prime) in enumerate(zip(weights, reversed(PRIMES), strict=False), 1):
        if k > 1:
            previous_total += previous * weight  # noqa: F821
        previous = prime * s.uniform()  # noqa: F841
    return {
        "fibonacci": a,
        "found": found + i,
        "tries": tries + height,
        "order": s.uniform() - 2 * s.uniform() * (s.uniform() < 0.5 and s.uniform() or s.normal()),
        "compound": sum(s.lognormal(0, 0.5) for _ in range(s.poisson(rate))),
        "stops_early": any(s.uniform() < 0.2 for _ in range(10)) + s.uniform(),
        "filtered": max(x * x for k in range(1, 12) if (x := s.normal() * k) > 0 or k == 1),
        "previous": previous_total,
    }


@mc.model
def all_draws(s, shape=0.7):
    direction, (x, y) = s.sphere(), s.circle()
    walk = 0
    for i, (z1, z2) in enumerate(s.path(6, factors=2, correlations=[[1, 0.5], [0.5, 1]])):
        walk += i * z1 - z2
    return {
        "continuous": (s.gamma(shape), s.beta(2, shape), s.student_t(5), s.exponential(2), s.lognormal(1, shape)),
        "counts": (s.poisson(40), s.binomial(30, shape), s.discrete([1, 2, shape]), s.bernoulli(shape)),
        "directions": direction.x + 2 * direction[1] + 3 * direction.z + x - y,
        "sized": s.normal([0, 10, 20], shape) + s.uniform(size=3),
        "walk": walk + sum(z for z in s.path([0.5, 0.75, 2.0])),
    }


class Vector(NamedTuple):
    x: float
    y: float

    def __add__(self, other):
        return Vector(self.x + other.x, self.y + other.y)

    @property
    def length(self):
        return math.hypot(self.x, self.y)


@dataclass
class Particle:
    place: Vector
    energy: float = 1
    bounces: int = 0
    recent: list = field(default_factory=lambda: [0, 0])

    def bounce(self, loss):
        self.energy *= 1 - loss
        self.bounces += 1
        self.recent[self.bounces % 2] = loss


@dataclass(frozen=True)
class Layer:
    depth: float
    copies: int


def count_up(particle):
    particle.bounces += 10


LAYERS, THREES = (Layer(0.5, 2), Layer(1.5, 1)), tuple(range(0, 300, 3))


@mc.model
def structures(s, layers=LAYERS):
    particle = alias = Particle(Vector(0, 0))
    count_up(particle)
    for layer in layers:
        for _ in range(layer.copies):
            particle.place += Vector(s.normal(), layer.depth)
            if s.uniform() < 0.6:
                particle.bounce(s.uniform())
    best = replace(particle, energy=0)
    for _ in range(10):
        trial = Particle(best.place._replace(y=s.normal()), s.uniform())
        if trial.energy > best.energy:
            best = trial
        best.bounces += 1
    first, *rest = [k * s.uniform() for k in range(4)]
    counts = [0] * 3
    for _ in range(10):
        counts[s.integer(3)] += 1

    def scaled(value, by=2):
        return value * by * first + len(rest)

    return {
        "particle": alias.energy + alias.bounces + alias.place.length + sum(alias.recent),
        "best": best.place.y + best.bounces,
        "layer": layers[s.integer(2)].depth,
        "counts": counts,
        "closures": scaled(rest[-1]) + (lambda v: scaled(v, by=rest[0]))(3),
        "equal": (counts[0], 1) == (3, 1),
    } | {f"moment{k}": rest[1] ** k for k in (1, 2)}


def nudge(array, by):
    array[0] += by


SPOTS, CORRELATIONS = np.array([90.0, 100.0, 110.0]), np.array([[1, 0.5, 0.2], [0.5, 1, 0.3], [0.2, 0.3, 1]])


@mc.model
def small_arrays(s, spots=SPOTS, correlations=CORRELATIONS, steps=10):
    factor = np.linalg.cholesky(correlations)
    logs = np.log(spots)
    highest = np.zeros(len(spots))
    for _ in range(steps):
        logs += 0.1 * (factor @ s.normal(size=len(spots)))
        highest = np.maximum(highest, np.exp(logs))
    grid = np.zeros((2, 3))
    grid[0] = logs
    grid[1, 1:] = highest[:-1]
    row = grid[1]
    nudge(row, 5)
    nudge(untouched := np.ones(2), 1)
    if logs[0] > logs[1] - 0.1:
        grid[0, 2] = -1
        chosen = logs * 2
    else:
        chosen = spots
    return {
        "grid": grid,
        "chosen": chosen,
        "reduced": (logs.sum(), highest.mean(), np.std(logs, ddof=1), logs.max(), np.prod(logs), np.linalg.norm(logs)),
        "products": logs @ correlations @ logs + np.dot(spots, highest) + (grid.T @ grid).sum() + untouched[0],
        "axes": grid.sum(axis=0) + np.min(grid, axis=1)[1] + np.cumsum(logs),
        "tests": np.sum(highest > 105) + np.any(highest > 130) + np.where(highest > 105, logs, 0)[1],
    }


@mc.model
def large_arrays(s, n=100, table=THREES, matrix=CORRELATIONS):
    path = np.cumsum(s.normal(0, 0.1, size=n))
    order = np.arange(n)
    for i in range(n - 1, 0, -1):
        j = s.integer(i + 1)
        order[i], order[j] = order[j], order[i]
    old, new = path.copy(), np.empty(n)
    for _ in range(n // 10):
        new[1:] = old[:-1] / 2
        new[0] = old[-1]
        old, new = new, old
    path[1:] += path[:-1]
    squares = [x * x for x in path]
    lattice = np.ones((n // 10, 9), np.int8)
    lattice[s.integer(n // 10), -1] = -3
    return {
        "path": np.exp(path).mean() + np.argmax(path) + (np.maximum.accumulate(path) - path).max() + np.diff(path)[3],
        "fixed_points": np.count_nonzero(order == np.arange(n)) + order[7],
        "swapped": old[5] + new[::-2][1],
        "squares": sum(squares) + squares[-1],
        "tables": table[order[0] % 100] + matrix[s.integer(3), s.integer(3)] + sum(matrix[s.integer(3)]),
        "lattice": lattice.sum() + lattice[0].min(),
    }


@dataclass(slots=True)
class Counter:
    total: float = 0.0
    history: list = field(default_factory=lambda: [0.0, 0.0])

    def __iadd__(self, amount):
        self.total += amount
        return self

    def __bool__(self):
        return self.total > 0.5


def two_arrays():
    return np.zeros(2), np.ones(2)


def tick(counter):
    counter.total += 1


def add_to(counter, amount):
    counter += amount


@mc.model
def sharing(s, n=5):
    counters = [Counter() for _ in range(10)]
    tick(counters[3])
    for i in range(10):
        counters[i].total += s.uniform()
        counters[s.integer(10)].history[i % 2] = i
    grid = [[0.0] * 3 for _ in range(3)]
    for k in range(12):
        grid[k % 3][s.integer(3)] += 1
    fresh = [Counter(k) for k in (2, 0, 1)]
    for each in [each for each in fresh if each.total > 0]:
        each.history[0] = s.uniform()
    add_to(min(fresh, key=lambda each: each.total), s.uniform())
    first, second = arrays = two_arrays()
    others = [each for each in arrays]
    others[0] = second
    others[0][1] = first[0] = s.uniform()
    proposal = copy.deepcopy(fresh[0])
    proposal.history[0] += 10
    by_name = {"a": [0.0], "b": 1}
    values = by_name.values()
    by_name.get("a")[0] += s.uniform()
    by_name["b"] = 5
    long = [s.uniform() for _ in range(n)]
    old, array = long[:], np.asarray(long)
    old[0] = array[1] = 10
    return {
        "counters": [each.total + sum(each.history) for each in counters],
        "grid": np.array(grid),
        "fresh": [each.total + each.history[0] + 100 * bool(each) for each in fresh],
        "made_by_python": arrays[0] + 2 * arrays[1],
        "by_name": by_name["a"][0] + list(values)[1],
        "long": sum(long) + long.index(max(long)),
    }


@mc.model
def numpys_ways(s, data=np.arange(70.0) ** 2):  # noqa: B008
    x, flat = s.normal(size=6), np.zeros(6, np.float64)
    flat.reshape(2, 3).ravel()[4] = x[0]
    table = x[:3, None] * x[3:]
    resampled = [data[s.integer(len(data))] for _ in range(len(data))]
    return {
        "truths": np.diff(x > 0).sum() + 10 * ((x > 0) @ (x > 1)),
        "flat": flat + np.zeros(6, dtype=x.dtype) + x.clip(min=0),
        "table": np.cumsum(table, axis=0) + np.linalg.norm(table, axis=1) + np.maximum.accumulate(table),
        "bootstrap": np.mean(resampled) + data[s.integer(70, size=70)].mean() + x[[4, 0]][0],
        "ordered": np.sort(x) + np.searchsorted(data, 1000 * x) + np.searchsorted([0, 1], 1, side="right"),
        "nan": np.argmax(np.where(x > 1, np.nan, x)) + np.isnan(np.maximum(s.integer(3), math.nan)),
        "stable": np.logaddexp(1000 * x[0], x[1]),
    }


@mc.model
def early_exits(s, step=1.5):
    """Only the outer loop's next turn keeps `step` alive past the `if`."""
    x = 0.0
    while s.uniform() < 0.7:
        for _ in range(s.integer(3)):
            x += step
            if s.uniform() < 0.5:
                x = -x
            break
    return x + sum(range(3))


@dataclass
class Debt:
    amount: float = 0.0

    def __abs__(self):
        return 2 * abs(self.amount)


@mc.model
def in_place(s, n=3):
    short, long, grid = s.normal(size=6), s.normal(size=70), s.normal(size=(3, 4))
    censored = np.where(long > 0.5, np.nan, long)
    ordered = np.sort(censored)
    short[1:5].sort()
    long.sort()
    hits, plain, order = np.zeros(5), np.array([3.0, 1.0, 2.0]), np.array([2, 0, 1]) + 0 * s.integer(2)
    plain.sort()
    plain[[0, 2]] *= 10
    # An index that comes twice counts once, and of two values for one place the last stays.
    hits[s.integer(5, size=4)] += 1
    hits[[0, -1, 0]] = short[:3]
    order[order] = order + 5
    grid[[2, 0]] -= short[:4]
    grid[:, [3, 1]] = grid[:, [0, 3]]
    grid[s.integer(3, size=2), s.integer(4, size=2)] *= -1
    grid[1, [0, 2]] += grid[[[0], [2]], [1, 3]].sum()
    debts = [Debt() for _ in range(n)]
    for debt in debts:
        debt.amount += s.normal()
    return {
        "sorted": short + long[::12] + ordered[:6] + np.isnan(ordered[40::5]),
        "nan": np.searchsorted(ordered, censored[:8]) + 100 * np.searchsorted(ordered, censored[:8], side="right"),
        "hits": hits,
        "plain": plain + order,
        "grid": grid,
        "debts": sum(abs(debt) for debt in debts) + hits[s.discrete(abs(short[:5]))],
    }


@mc.chain
class Lagged:
    n = 3

    def init(self, s):
        x = np.zeros(self.n)
        return x, x, np.ones(2, np.int8)

    def step(self, s, state):
        x, _, wide = state
        return 0.5 * x + s.normal(size=self.n), x, wide + np.array([100, 200])

    def measure(self, s, state):
        return {"product": state[0] @ state[1], "wide": state[2]}


@mc.walk
class Cascade:
    least = 0.2

    def start(self, s):
        return Particle(Vector(0, 0), energy=1)

    def step(self, s, particle):
        share = s.uniform(0.3, 0.7)
        if particle.energy > self.threshold:
            s.push(replace(particle, energy=particle.energy * share, recent=[1, 2]))
        particle.bounce(share)
        particle.place += Vector(*s.circle())
        return particle, particle.energy > self.least

    @property
    def threshold(self):
        return 2 * self.least

    def measure(self, s, particle):
        return {"particles": 1, "reach": particle.place.length + particle.bounces + particle.recent[0]}


@mc.chain
class Ising:
    side = 4
    beta = 0.3

    def init(self, s):
        return 2 * s.integer(2, size=(self.side, self.side)).astype(np.int8) - 1

    def field(self, spins, i, j):
        return spins[i - 1, j] + spins[i, j - 1] + spins[(i + 1) % self.side, j] + spins[i, (j + 1) % self.side]

    def step(self, s, spins):
        for i in range(self.side):
            for j in range(self.side):
                if s.uniform() < 1 / (1 + math.exp(2 * self.beta * spins[i, j] * self.field(spins, i, j))):
                    spins[i, j] *= -1

    def measure(self, s, spins):
        sites = range(self.side)
        return {"energy": -sum(spins[i, j] * self.field(spins, i, j) for i in sites for j in sites) / 2}


@mc.chain
class Metropolis:
    width = 1.0

    def init(self, s):
        return np.zeros(2), 0

    def step(self, s, state):
        x, accepted = state
        y = x + self.width * s.normal(size=2)
        if s.exponential() > (y @ y - x @ x) / 2:
            return y, accepted + 1
        return state

    def measure(self, s, state):
        return {"square": state[0] @ state[0], "accepted": state[1]}
