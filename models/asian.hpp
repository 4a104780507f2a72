#pragma once

#include "option.hpp"

namespace mc::models {

enum class Average { arithmetic, geometric };

template <class Real>
struct Asian : BlackScholes {
  int steps = 256;
  Average average = Average::arithmetic;

  void describe(Description& d) {
    d.summary("an option on the average price");
    BlackScholes::describe(d);
    d.parameter("steps", steps, "fixings, at maturity / steps ... maturity", step_counts);
    d.choice("average", average, "of the fixings", {"arithmetic", "geometric"});
  }

  struct Sampler {
    static constexpr Hints hints{.lanes = true, .long_samples = true};
    Payoff<Real> payoff;
    Brownian<Real> motion;
    Real drift, shock, weight;
    bool geometric;

    MC_HD auto operator()(auto& s) const {
      Value<decltype(s)> x = 0, sum = 0, log_sum = 0;
      s.path(motion, [&](int /*step*/, auto z) {
        x += drift + shock * z;
        sum += mc::exp(x);
        log_sum += x;
      });
      const auto on_geometric = payoff(mc::exp(log_sum * weight));
      return mc::values(geometric ? on_geometric : payoff(sum * weight)).with_controls(on_geometric);
    }
  };

  /// The geometric average is lognormal, so Black's formula prices it.
  [[nodiscard]] double geometric_price() const {
    const double n = steps;
    const double sd = shock(steps) * std::sqrt((n + 1) * (2 * n + 1) / (6 * n));
    const double forward = spot * std::exp(drift(steps) * (n + 1) / 2 + sd * sd / 2);
    if (sd == 0) return discount() * mc::max(sign() * (forward - strike), 0.0);
    const auto probability = [&](double d) { return std::erfc(-sign() * d / std::sqrt(2.0)) / 2; };
    const double d1 = std::log(forward / strike) / sd + sd / 2;
    return discount() * sign() * (forward * probability(d1) - strike * probability(d1 - sd));
  }

  Sampler prepare(Setup& setup) const {
    setup.control("geometric_price", geometric_price());
    setup.draws_per_sample(steps);
    return {payoff<Real>(),     setup.brownian<Real>(steps), Real(drift(steps)),
            Real(shock(steps)), Real(1.0 / steps),           average == Average::geometric};
  }
};

}  // namespace mc::models
