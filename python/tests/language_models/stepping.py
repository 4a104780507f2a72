"""Walks and chains."""

import math
from dataclasses import replace

import numpy as np

import mcsim as mc

from .objects import Particle, Vector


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
