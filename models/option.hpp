// What the option models share.
#pragma once

#include <cmath>

#include "../mc/mc.hpp"

namespace mc::models {

enum class OptionType { call, put };

template <class Real>
struct Payoff {
  /// 1 for a call and -1 for a put; the spot and strike are discounted from maturity.
  Real sign, spot, strike;

  /// Discounted, for a price of `growth` times the spot.
  template <class Value>
  MC_HD Value operator()(const Value& growth) const {
    return mc::max(sign * spot * growth - sign * strike, Real(0));
  }
};

struct Option {
  OptionType type = OptionType::call;
  double spot = 100, strike = 100, rate = 0.05, dividend = 0, maturity = 1;

  void describe(Description& d) {
    d.choice("type", type, "the payoff", {"call", "put"});
    d.parameter("spot", spot, "price today", positive);
    d.parameter("strike", strike, "strike price", non_negative);
    d.parameter("rate", rate, "interest rate, compounded continuously");
    d.parameter("dividend", dividend, "dividend yield, compounded continuously");
    d.parameter("maturity", maturity, "years", positive);
    d.output("price", "discounted payoff");
  }

  [[nodiscard]] double sign() const { return type == OptionType::call ? 1 : -1; }
  [[nodiscard]] double discount() const { return detail::portable::exp(-rate * maturity); }

  template <class Real>
  [[nodiscard]] Payoff<Real> payoff() const {
    return {Real(sign()), Real(spot * discount()), Real(strike * discount())};
  }

  void use_final_price_as_control(Setup& setup) const {
    setup.control("final_price", spot * detail::portable::exp(-dividend * maturity));
  }
};

/// An option on geometric Brownian motion.
struct BlackScholes : Option {
  double volatility = 0.2;

  void describe(Description& d) {
    Option::describe(d);
    d.parameter("volatility", volatility, "a year", non_negative);
  }

  /// The log price moves by drift + shock * normal in each of `steps` steps.
  [[nodiscard]] double drift(int steps) const {
    return (rate - dividend - volatility * volatility / 2) * maturity / steps;
  }
  [[nodiscard]] double shock(int steps) const { return volatility * std::sqrt(maturity / steps); }
};

inline constexpr Range step_counts = between(1, 1e6);

}  // namespace mc::models
