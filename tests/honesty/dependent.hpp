// The model of the problems for derivatives, sensitivity indices and extrapolation.
#pragma once

#include <mc/mc.hpp>

namespace honesty {

/// What x is, for a parameter a. The options have spot a, rate 5% and one year; b is the volatility.
enum class Dependence {
  call,
  digital,
  /// u < a, where a is a probability.
  hit,
  /// exp(a z + b z'), of two normals.
  lognormal,
  /// Whether z + b z' > a.
  exceeds,
  /// Ishigami's function.
  ishigami,
  /// A call by Euler steps along a path; the same by plain draws; and a down-and-out call with its barrier at 90.
  euler,
  uncoupled_euler,
  barrier
};

struct Dependent {
  Dependence shape = Dependence::call;
  double a = 100, b = 0.2;
  int steps = 4;

  void describe(mc::Description& d) {
    d.parameter("a", a, "", shape == Dependence::hit ? mc::between(0, 1) : mc::Range{});
    d.parameter("steps", steps, "");
    d.output("x");
  }

  struct Sampler {
    static constexpr mc::Hints hints{.lanes = false, .long_samples = true};
    Dependence shape;
    double a, b;
    mc::Brownian<double> motion;

    MC_HD double along_path(auto& s) const {
      const double dt = 1.0 / motion.steps, spread = b * mc::sqrt(dt);
      double price = a;
      const auto euler_step = [&](double z) { price *= 1 + 0.05 * dt + spread * z; };
      if (shape == Dependence::uncoupled_euler) {
        for (int i = 0; i < motion.steps; ++i) euler_step(s.normal());
        return price;
      }
      s.path(motion, [&](int /*step*/, double z) {
        if (shape == Dependence::euler) return euler_step(z);
        price *= mc::exp((0.05 - b * b / 2) * dt + spread * z);
        price = price > 90 ? price : 0;
      });
      return price;
    }

    MC_HD double operator()(auto& s) const {
      constexpr double discount = 0.951229424500714, pi = 3.141592653589793;
      if (shape >= Dependence::euler) return discount * mc::max(along_path(s) - 100, 0.0);
      if (shape == Dependence::hit) return s.uniform() < a ? 1 : 0;
      if (shape == Dependence::ishigami) {
        const double first = mc::sin(s.uniform(-pi, pi)), second = mc::sin(s.uniform(-pi, pi));
        const double third = s.uniform(-pi, pi);
        return first * (1 + 0.1 * third * third * third * third) + 7 * second * second;
      }
      const double z = s.normal();
      if (shape == Dependence::lognormal) return mc::exp(a * z + b * s.normal());
      if (shape == Dependence::exceeds) return z + b * s.normal() > a ? 1 : 0;
      const double gain = a * mc::exp(0.05 - b * b / 2 + b * z) - 100;
      return gain <= 0 ? 0 : discount * (shape == Dependence::call ? gain : 1);
    }
  };

  Sampler prepare(mc::Setup& setup) const {
    mc::Brownian<double> motion;
    motion.steps = steps;
    return {shape, a, b,
            shape == Dependence::euler || shape == Dependence::barrier ? setup.brownian<double>(steps) : motion};
  }
};

}  // namespace honesty
