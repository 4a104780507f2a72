#pragma once

#include "option.hpp"

namespace mc::models {

template <class Real>
struct European : BlackScholes {
  void describe(Description& d) {
    d.summary("a European option under Black and Scholes, with its delta and vega");
    BlackScholes::describe(d);
    d.output("delta", "d price / d spot, along the path");
    d.output("vega", "d price / d volatility, along the path");
  }

  struct Sampler {
    static constexpr Hints hints{.lanes = true};
    Payoff<Real> payoff;
    Real drift, shock, delta_scale, vega_scale;

    MC_HD auto operator()(auto& s) const {
      const auto z = s.normal();
      const auto growth = mc::exp(drift + shock * z);
      const auto price = payoff(growth);
      const auto delta = mc::select(price > 0, delta_scale * growth, Real(0));
      return mc::values(price, delta, delta * vega_scale * (z - shock)).with_controls(payoff.spot * growth);
    }
  };

  Sampler prepare(Setup& setup) const {
    use_final_price_as_control(setup);
    setup.draws_per_sample(1);
    return {payoff<Real>(), Real(drift(1)), Real(shock(1)), Real(sign() * discount()),
            Real(spot * std::sqrt(maturity))};
  }
};

}  // namespace mc::models
