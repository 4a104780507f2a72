// A model that returns one draw of any distribution, or one mathematical function of given arguments.
#pragma once

#include <mc/mc.hpp>

namespace test {

template <class Real>
struct Draws {
  // clang-format off
  enum class What { word, uniform, normal, exponential, lognormal, bernoulli, integer, discrete, gamma, beta, student_t,
                    poisson, binomial, sphere_x, sphere_z, exp, log, sin, cos, sqrt };
  // clang-format on
  What what = What::uniform;
  double a = 1, b = 1;
  std::vector<double> list{1};

  void describe(mc::Description& d) {
    d.choice("what", what, "", {"word",     "uniform", "normal", "exponential", "lognormal", "bernoulli", "integer",
                                "discrete", "gamma",   "beta",   "student_t",   "poisson",   "binomial",  "sphere_x",
                                "sphere_z", "exp",     "log",    "sin",         "cos",       "sqrt"});
    d.parameter("a", a, "");
    d.parameter("b", b, "");
    d.parameter("list", list, "weights, or arguments", {-HUGE_VAL, HUGE_VAL, false, false, true});
    d.output("x");
  }

  struct Sampler {
    static constexpr mc::Hints hints{.lanes = false, .long_samples = true};
    What what;
    double a, b;
    mc::Array<Real> arguments;
    mc::Discrete weights;

    MC_HD double operator()(auto& s) const {
      const Real x = arguments[s.index() % arguments.size()];
      switch (what) {
        case What::word:
          return s.word();
        case What::uniform:
          return s.uniform();
        case What::normal:
          return s.normal();
        case What::exponential:
          return s.exponential();
        case What::lognormal:
          return s.lognormal(Real(a), Real(b));
        case What::bernoulli:
          return s.bernoulli(Real(a)) ? 1 : 0;
        case What::integer:
          return s.integer(a);
        case What::discrete:
          return s.discrete(weights);
        case What::gamma:
          return s.gamma(Real(a));
        case What::beta:
          return s.beta(Real(a), Real(b));
        case What::student_t:
          return s.student_t(Real(a));
        case What::poisson:
          return s.poisson(a);
        case What::binomial:
          return s.binomial(a, b);
        case What::sphere_x:
          return s.sphere().x;
        case What::sphere_z:
          return s.sphere().z;
        case What::exp:
          return mc::exp(x);
        case What::log:
          return mc::log(x);
        case What::sin:
          return mc::sin(x);
        case What::cos:
          return mc::cos(x);
        default:
          return mc::sqrt(x);
      }
    }
  };

  Sampler prepare(mc::Setup& setup) const {
    return {what, a, b, setup.array<Real>(list), setup.discrete(what == What::discrete ? list : std::vector{1.0})};
  }
};

}  // namespace test
