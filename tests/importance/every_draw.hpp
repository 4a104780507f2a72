// A walk that takes a draw of each kind. Its rare event is that its first normal is over 5.
#pragma once

#include <mc/mc.hpp>

template <class Real>
struct Model {
  static void describe(mc::Description& d) {
    for (const char* name : {"rare", "g", "uniform", "exponential", "coin", "die", "large", "picked", "count", "gamma",
                             "height", "odd", "path", "many", "trials"})
      d.output(name);
  }

  struct Sampler {
    struct State {
      Real z, path;
      int steps;
    };
    mc::Discrete weights;
    mc::Brownian<Real> motion;

    MC_HD State start(auto& s) const { return {s.normal(), 0, 0}; }
    MC_HD bool step(State& state, auto& s) const {
      s.path(motion, [&](int, Real z) { state.path += z; });
      return ++state.steps < 2;
    }
    MC_HD auto measure(const State& state, auto& s) const {
      const Real uniform = s.uniform(), exponential = s.exponential(), coin = s.bernoulli(Real(0.3));
      const Real die = s.integer(6), large = s.integer(1 << 20) % 4, picked = s.discrete(weights);
      const Real count = s.poisson(3), height = s.sphere().x, odd = s.word() % 2, gamma = s.gamma(2);
      const Real many = s.poisson(40), trials = s.binomial(100, 0.8);
      return mc::values(state.z > 5, 5 - state.z, uniform, exponential, coin, die, large, picked, count, gamma,
                        height * height, odd, state.path * state.path, many, trials);
    }
  };

  Sampler prepare(mc::Setup& setup) const { return {setup.discrete({1, 2, 1}), setup.brownian<Real>(3)}; }
};
