#pragma once

#include "option.hpp"

namespace mc::models {

enum class Average { arithmetic, geometric };

template <class Real>
struct Asian : BlackScholes {
  int steps = 256;
  Average average = Average::arithmetic;
  std::vector<double> fixings{};

  void describe(Description& d) {
    d.summary("an option on the average price");
    BlackScholes::describe(d);
    d.parameter("steps", steps, "fixings, at maturity / steps ... maturity", step_counts);
    d.choice("average", average, "of the fixings", {"arithmetic", "geometric"});
    d.added_later();
    d.parameter("fixings", fixings, "their times in years, in place of steps", non_negative);
  }

  struct Sampler {
    static constexpr Hints hints{.lanes = true, .long_samples = true};
    Payoff<Real> payoff;
    Brownian<Real> motion;
    /// Of a step; or with a schedule of fixings, of a year.
    Real drift, shock, weight;
    bool geometric;

    MC_HD auto operator()(auto& s) const {
      Value<decltype(s)> x = 0, sum = 0, log_sum = 0;
      const auto fix = [&](const auto& rise) {
        x += rise;
        sum += mc::exp(x);
        log_sum += x;
      };
      if (motion.intervals.size() == 0) {
        s.path(motion, [&](int /*step*/, auto z) { fix(drift + shock * z); });
      } else {
        s.path(motion,
               [&](int i, auto z) { fix(drift * motion.intervals[i].length + shock * motion.intervals[i].sd * z); });
      }
      const auto on_geometric = payoff(mc::exp(log_sum * weight));
      return mc::values(geometric ? on_geometric : payoff(sum * weight)).with_controls(on_geometric);
    }
  };

  [[nodiscard]] double yearly_drift() const { return drift(1) / maturity; }

  /// The geometric average is lognormal, so Black's formula prices it.
  [[nodiscard]] double geometric_price() const {
    const double n = steps;
    double mean = drift(steps) * (n + 1) / 2, sd = shock(steps) * std::sqrt((n + 1) * (2 * n + 1) / (6 * n));
    if (!fixings.empty()) {
      // The rise up to a fixing counts in that one and in all that follow.
      double mean_time = 0, variance_time = 0;
      for (std::size_t i = 0; i < fixings.size(); ++i) {
        const double length = fixings[i] - (i > 0 ? fixings[i - 1] : 0);
        const double share = 1 - static_cast<double>(i) / static_cast<double>(fixings.size());
        mean_time += share * length;
        variance_time += share * share * length;
      }
      mean = yearly_drift() * mean_time;
      sd = volatility * std::sqrt(variance_time);
    }
    const double forward = spot * detail::portable::exp(mean + sd * sd / 2);
    if (sd == 0) return discount() * mc::max(sign() * (forward - strike), 0.0);
    const auto probability = [&](double d) { return detail::portable::erfc(-sign() * d / std::sqrt(2.0)) / 2; };
    const double d1 = detail::portable::log(forward / strike) / sd + sd / 2;
    return discount() * sign() * (forward * probability(d1) - strike * probability(d1 - sd));
  }

  Sampler prepare(Setup& setup) const {
    setup.require(std::is_sorted(fixings.begin(), fixings.end()) && (fixings.empty() || fixings.back() <= maturity),
                  "fixings", "must be in rising order, and none may be after the maturity");
    setup.control("geometric_price", geometric_price());
    if (!fixings.empty()) {
      const auto count = static_cast<double>(fixings.size());
      setup.draws_per_sample(count);
      return {payoff<Real>(),  setup.brownian<Real>(fixings), Real(yearly_drift()), Real(volatility),
              Real(1 / count), average == Average::geometric};
    }
    setup.draws_per_sample(steps);
    return {payoff<Real>(),     setup.brownian<Real>(steps), Real(drift(steps)),
            Real(shock(steps)), Real(1.0 / steps),           average == Average::geometric};
  }
};

}  // namespace mc::models
