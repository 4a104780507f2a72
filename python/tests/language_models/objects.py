"""Named tuples, dataclasses, lists and dicts, and the names that share them."""

import copy
import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

import mcsim as mc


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


LAYERS = (Layer(0.5, 2), Layer(1.5, 1))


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
