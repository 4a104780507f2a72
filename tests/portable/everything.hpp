// Every mc:: function and every distribution. Each output is the last 20 bits of one, so that no rounding can hide.
#pragma once

#include <mc/mc.hpp>

template <class Real>
struct Model {
  static constexpr int most_outputs = 72;

  struct Sampler {
    static constexpr mc::Hints hints{.lanes = false, .long_samples = true};
    mc::Outputs bits;
    mc::Discrete weights;
    mc::Lookup<Real> table;

    MC_HD void operator()(auto& s) const {
      int next = 0;
      const auto show = [&](auto... values) { (s.set(bits, next++, last_bits(values)), ...); };
      const Real usual = s.normal(), other = s.normal();
      // Of any size, from subnormal to infinite.
      const Real any = usual * mc::exp(Real(sizeof(Real) == 4 ? 60 : 500) * other);
      for (int turn = 0; turn < 2; ++turn) {
        const Real x = turn == 0 ? usual : any;
        show(mc::exp(x), mc::log(x), mc::sin(x), mc::cos(x), mc::tan(x), mc::asin(x), mc::acos(x), mc::atan(x));
        show(mc::sinh(x), mc::cosh(x), mc::tanh(x), mc::expm1(x), mc::log1p(x), mc::erf(x), mc::erfc(x));
        show(mc::sqrt(x), mc::reciprocal(x), mc::pow(x, other), mc::atan2(x, other), mc::floor(x), mc::ceil(x));
        show(mc::round(x), mc::max(other, mc::log(x)), mc::min(mc::abs(x), other), x * other + usual, table(x));
      }
      show(s.uniform());
      show(s.exponential());
      show(s.lognormal(1, 2));
      show(Real(s.bernoulli(Real(0.3))) / 3);
      show(s.circle().x);
      show(s.sphere().y);
      show(Real(s.integer(1000)) / 3);
      show(Real(s.discrete(weights)) / 3);
      show(s.gamma(Real(0.4)));
      show(s.gamma(7));
      show(s.beta(Real(0.5), 3));
      show(s.student_t(3));
      show(s.poisson(4) / 3);
      show(s.poisson(400) / 3);
      show(s.binomial(20, 0.2) / 3);
      show(s.binomial(5000, 0.7) / 3);
    }

    template <class T>
    static MC_HD Real last_bits(T value) {
      unsigned low = 0;
      memcpy(&low, &value, sizeof low);
      return value == value ? Real(low % (1 << 20)) : -1;  // NOLINT(misc-redundant-expression): the test for NaN
    }
  };

  Sampler prepare(mc::Setup& setup) const {
    mc::Axis index{"index", {}};
    for (int i = 0; i < most_outputs; ++i) index.values.push_back(i);
    return {setup.output("bits", "", index), setup.discrete({1, mc::erf(0.3), mc::pow(3, 0.7)}),
            setup.lookup<Real>("table", {-1, 0.1, 2}, {0.3, 5, 1.7})};
  }
};
