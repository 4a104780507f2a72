// The models of the suites: one of independent samples and one of chains, each with several shapes.
#pragma once

#include <mc/mc.hpp>

namespace honesty {

/// What x is, for a uniform u, a normal z, an exponential e, and the numbers a and b.
enum class Shape {
  normal,
  exponential,
  /// Of shape a.
  gamma,
  /// exp(a z).
  lognormal,
  /// exp(e / a).
  pareto,
  /// With a degrees of freedom.
  student,
  /// u < a.
  hit,
  /// exp(b z) if u < a, and else 0.
  claim,
  /// z, and b more if u < a.
  spiked,
  /// min(e, a).
  capped,
  /// A tenth of a Poisson count of mean a.
  tenths,
  /// exp(u).
  smooth,
  /// u if u < a, and else 0.
  jump,
  /// exp(u), and b more if u < a.
  step,
  /// Whether the product of two uniforms is under a.
  corner,
  /// A European call of strike a and its delta, at spot 100, rate 5%, volatility 20% and one year.
  call,
  delta
};

/// Its outputs are x, y = b + a normal, their ratio, and a tally that scores x in one of `bins` bins. The control is
/// the call's final price.
struct Samples {
  Shape shape = Shape::normal;
  double a = 1, b = 1;
  /// With none, there is no tally, y or ratio to speak of.
  int bins = 0;

  static void describe(mc::Description& d) {
    d.output("x");
    d.output("y");
  }

  struct Sampler {
    static constexpr mc::Hints hints{.lanes = false, .long_samples = true};
    Shape shape;
    double a, b;
    int bins;
    mc::Tally<1> tally;

    MC_HD double draw(auto& s, double& price) const {
      switch (shape) {
        case Shape::normal:
          return 1 + s.normal();
        case Shape::exponential:
          return s.exponential();
        case Shape::gamma:
          return s.gamma(a);
        case Shape::lognormal:
          return mc::exp(a * s.normal());
        case Shape::pareto:
          return mc::exp(s.exponential() / a);
        case Shape::student:
          return s.student_t(a);
        case Shape::hit:
          return s.uniform() < a ? 1 : 0;
        case Shape::claim:
          return s.uniform() < a ? mc::exp(b * s.normal()) : 0;
        case Shape::spiked: {
          const double spike = s.uniform() < a ? b : 0;
          return spike + s.normal();
        }
        case Shape::capped:
          return mc::min(s.exponential(), a);
        case Shape::tenths:
          return s.poisson(a) / 10;
        case Shape::smooth:
          return mc::exp(s.uniform());
        case Shape::jump:
        case Shape::step: {
          const double u = s.uniform();
          return shape == Shape::jump ? (u < a ? u : 0) : mc::exp(u) + (u < a ? b : 0);
        }
        case Shape::corner: {
          const double u = s.uniform();
          return u * s.uniform() < a ? 1 : 0;
        }
        case Shape::call:
        case Shape::delta:
          break;
      }
      price = mc::exp(0.2 * s.normal() - 0.02) * 100;  // discounted
      const double strike = a * 0.951229424500714;
      return price <= strike ? 0 : shape == Shape::call ? price - strike : price / 100;
    }

    MC_HD auto operator()(auto& s) const {
      double price = 0, y = 0;
      const double x = draw(s, price);
      if (bins > 0) {
        s.score(tally, s.uniform(), x);
        y = b + s.normal();
      }
      return mc::values(x, y).with_controls(price);
    }
  };

  Sampler prepare(mc::Setup& setup) const {
    setup.control("price", 100);
    if (bins == 0) return {shape, a, b, bins, {}};
    setup.derived("ratio", "", "x / y");
    return {shape, a, b, bins, setup.tally("tally", "", mc::Axis::bins("u", 0, 1, bins))};
  }
};

enum class Motion {
  /// x <- a x + sqrt(1 - a^2) z, from its stationary normal plus b.
  autoregressive,
  /// The same from its stationary normal, times b, with a fresh normal added to each measurement.
  hidden,
  /// Metropolis on 0.2 N(-a, 1) + 0.8 N(a, 1), from scattered starts.
  two_modes,
  /// 0 or 1, rising with probability a and falling with probability b, from equilibrium.
  excursions
};

/// Its outputs are x, its square, the variance that those give, and a tally of x's sign.
struct Chains {
  Motion motion = Motion::autoregressive;
  double a = 0.5, b = 0;

  static void describe(mc::Description& d) {
    d.output("x");
    d.output("square");
  }

  struct Sampler {
    Motion motion;
    double a, b;
    mc::Tally<1> tally;

    [[nodiscard]] MC_HD double density(double x) const {
      return 0.2 * mc::exp(-(x + a) * (x + a) / 2) + 0.8 * mc::exp(-(x - a) * (x - a) / 2);
    }

    MC_HD double init(auto& s) const {
      if (motion == Motion::two_modes) return s.uniform(-a - 2, a + 2);
      if (motion == Motion::excursions) return s.bernoulli(a / (a + b)) ? 1 : 0;
      return s.normal() + (motion == Motion::hidden ? 0 : b);
    }

    MC_HD void step(double& x, auto& s) const {
      if (motion == Motion::two_modes) {
        const double proposed = x + s.normal();
        if (s.uniform() * density(x) < density(proposed)) x = proposed;
      } else if (motion == Motion::excursions) {
        if (s.bernoulli(x > 0 ? b : a)) x = 1 - x;
      } else {
        x = a * x + mc::sqrt(1 - a * a) * s.normal();
      }
    }

    MC_HD auto measure(const double& state, auto& s) const {
      const double x = motion == Motion::hidden ? b * state + s.normal() : state;
      s.score(tally, x, 1);
      return mc::values(x, x * x);
    }
  };

  Sampler prepare(mc::Setup& setup) const {
    setup.derived("variance", "", "square - x^2");
    return {motion, a, b, setup.tally("tally", "", mc::Axis{"x", {-1e9, 0, 1e9}})};
  }
};

}  // namespace honesty
