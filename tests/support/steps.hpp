// A walk and a chain with known answers.
#pragma once

#include <mc/mc.hpp>

namespace test {

/// Device code may read such a constant, but may not take a reference to it.
constexpr double middle = 0.5;

/// Stops with probability `stop` at each step, so its length is geometric. It scores every step in one bin.
struct Geometric {
  double stop = 0.25;

  void describe(mc::Description& d) {
    d.parameter("stop", stop, "", mc::between(0, 1));
    d.output("length");
  }

  struct Sampler {
    float stop;
    mc::Tally<1> visits;

    MC_HD int start(auto& /*s*/) const { return 0; }
    MC_HD bool step(int& length, auto& s) const {
      ++length;
      s.score(visits, middle, 1);
      return s.uniform() >= stop;
    }
    MC_HD int measure(const int& length, auto& /*s*/) const { return length; }
  };

  Sampler prepare(mc::Setup& setup) const {
    return {static_cast<float>(stop), setup.tally("visits", "", mc::Axis::bins("x", 0, 1, 1))};
  }
};

/// x becomes rho x + sqrt(1 - rho^2) z: a standard normal with an autocorrelation time of (1 + rho) / (1 - rho).
struct Autoregressive {
  double rho = 0.8, start = 0;

  void describe(mc::Description& d) {
    d.parameter("rho", rho, "", mc::between(0, 1));
    d.parameter("start", start, "");
    d.output("x");
    d.output("x2");
  }

  struct Sampler {
    double rho, start;
    mc::Tally<1> sign;

    MC_HD double init(auto& /*s*/) const { return start; }
    MC_HD void step(double& x, auto& s) const { x = rho * x + mc::sqrt(1 - rho * rho) * s.normal(); }
    MC_HD auto measure(const double& x, auto& s) const {
      s.score(sign, x, 1);
      return mc::values(x, x * x);
    }
  };

  Sampler prepare(mc::Setup& setup) const {
    setup.derived("spread", "", "x2 - x^2");
    return {rho, start, setup.tally("sign", "", mc::Axis{"x", {-100, 0, 100}})};
  }
};

}  // namespace test
