"""Jobs in Python, each beside the same model as a C++ user would write it."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

import mcsim as mc
import table

JOBS_HPP = f'#include "{Path(__file__).resolve().parent / "jobs.hpp"}"\n'
DISCOUNTED = 100 * math.exp(-0.05)
COVARIANCE = 0.04 * np.array([[1, 0.5, 0.5], [0.5, 1, 0.5], [0.5, 0.5, 1]])


@mc.model
def pi(s: mc.Draws) -> Any:
    return 4.0 if s.uniform() ** 2 + s.uniform() ** 2 <= 1 else 0.0


@mc.model
def european(s: mc.Draws, spot: float = DISCOUNTED, strike: float = DISCOUNTED, vol: float = 0.2) -> Any:
    return max(spot * math.exp(0.05 - vol**2 / 2 + vol * s.normal()) - strike, 0)


@mc.model
def asian(s: mc.Draws, spot: float = 100, strike: float = 100, rate: float = 0.05, steps: int = 256) -> Any:
    drift, shock = (rate - 0.2**2 / 2) / steps, 0.2 / math.sqrt(steps)
    x = total = 0.0
    for _ in range(steps):
        x += drift + shock * s.normal()
        total += math.exp(x)
    return math.exp(-rate) * max(spot * total / steps - strike, 0)


@mc.model
def basket(s: mc.Draws, covariance: Any = COVARIANCE, steps: int = 64) -> Any:
    factor, logs = np.linalg.cholesky(covariance / steps), np.zeros(len(covariance))
    for _ in range(steps):
        logs += factor @ s.normal(size=len(covariance))
    return np.exp(logs).mean()


BASKET = """template <class Real> struct Model {
  static constexpr mc::Hints hints{.lanes = true, .long_samples = true};
  int steps = 64;
  Real factor[3][3] = {{0.025, 0, 0}, {0.0125, 0.021650635094610966, 0},
                       {0.0125, 0.007216878364870323, 0.02041241452319315}};
  MC_HD auto operator()(auto& s) const {
    mc::Value<decltype(s)> logs[3] = {0, 0, 0};
    s.repeat(steps, [&](int) {
      const auto a = s.normal();
      const auto b = s.normal();
      const auto c = s.normal();
      logs[0] += factor[0][0] * a + factor[0][1] * b + factor[0][2] * c;
      logs[1] += factor[1][0] * a + factor[1][1] * b + factor[1][2] * c;
      logs[2] += factor[2][0] * a + factor[2][1] * b + factor[2][2] * c;
    });
    return (mc::exp(logs[0]) + mc::exp(logs[1]) + mc::exp(logs[2])) / 3;
  }
};"""


class Escape:
    edge = 3
    visits = mc.Tally(x=np.arange(-2.5, 3))

    def start(self, s: mc.Draws) -> Any:
        return 0.0, 0

    def step(self, s: mc.Draws, state: Any) -> Any:
        x, n = state
        s.score(self.visits, x)
        x += 1 if s.uniform() < 0.5 else -1
        return (x, n + 1), abs(x) < self.edge

    def measure(self, s: mc.Draws, state: Any) -> Any:
        return state[1]


ESCAPE = """template <class Real> struct Model {
  struct State { Real x; int steps; };
  struct Sampler {
    mc::Tally<1> visits;
    Real edge = 3;
    MC_HD State start(auto&) const { return {0, 0}; }
    MC_HD bool step(State& state, auto& s) const {
      s.score(visits, state.x, Real(1));
      state = {state.x + (s.uniform() < Real(0.5) ? 1 : -1), state.steps + 1};
      return mc::abs(state.x) < edge;
    }
    MC_HD int measure(const State& state, auto&) const { return state.steps; }
  };
  Sampler prepare(mc::Setup& setup) const { return {setup.tally("visits", "", mc::Axis::bins("x", -2.5, 2.5, 5))}; }
};"""


class Metropolis:
    width = 2.0

    def init(self, s: mc.Draws) -> Any:
        return s.normal()

    def step(self, s: mc.Draws, x: Any) -> Any:
        y = x + self.width * s.normal()
        return y if s.exponential() > (y * y - x * x) * 0.5 else x

    def measure(self, s: mc.Draws, x: Any) -> Any:
        return x * x


METROPOLIS = """template <class Real> struct Model {
  Real width = 2;
  MC_HD Real init(auto& s) const { return s.normal(); }
  MC_HD void step(Real& x, auto& s) const {
    const Real y = x + width * s.normal();
    if (s.exponential() > (y * y - x * x) * Real(0.5)) x = y;
  }
  MC_HD Real measure(const Real& x, auto&) const { return x * x; }
};"""


@dataclass
class Job:
    python: mc.Model
    cpp: str
    exact: float
    options: dict[str, Any] = field(default_factory=dict)


def _of_jobs_hpp(name: str) -> str:
    return f"{JOBS_HPP}template <class Real> struct Model : bench::{name} {{}};"


JOBS = {
    "pi": Job(pi, _of_jobs_hpp("Pi"), table.EXACT["pi"]),
    "european": Job(european, _of_jobs_hpp("European<Real>"), table.EXACT["european"]),
    "european, quantile": Job(european, _of_jobs_hpp("European<Real>"), table.EXACT["european"], {"quantiles": [0.95]}),
    "asian": Job(asian, _of_jobs_hpp("Asian<Real>"), table.EXACT["asian"]),
    "asian, antithetic": Job(asian, _of_jobs_hpp("Asian<Real>"), table.EXACT["asian"], {"antithetic": True}),
    "basket of arrays": Job(basket, BASKET, math.exp(0.02)),
    "walk with a tally": Job(mc.walk(Escape), ESCAPE, 9),
    "chain": Job(mc.chain(Metropolis), METROPOLIS, 1, {"warmup": 0}),
}
