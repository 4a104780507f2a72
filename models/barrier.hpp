#pragma once

#include "option.hpp"

namespace mc::models {

enum class BarrierKind { down_and_out, up_and_out, down_and_in, up_and_in };
enum class Monitoring { discrete, continuous };

template <class Real>
struct Barrier : BlackScholes {
  int steps = 256;
  double barrier = 90;
  BarrierKind kind = BarrierKind::down_and_out;
  Monitoring monitoring = Monitoring::discrete;

  void describe(Description& d) {
    d.summary("an option that a barrier knocks out or in");
    BlackScholes::describe(d);
    d.parameter("steps", steps, "the barrier is watched at maturity / steps ... maturity", step_counts);
    d.parameter("barrier", barrier, "a price", positive);
    d.choice("kind", kind, "what touching it does", {"down-and-out", "up-and-out", "down-and-in", "up-and-in"});
    d.added_later();
    d.choice("monitoring", monitoring, "at the steps, or all the time", {"discrete", "continuous"});
  }

  struct Sampler {
    static constexpr Hints hints{.lanes = true, .long_samples = true};
    Payoff<Real> payoff;
    Brownian<Real> motion;
    /// The barrier is touched when side * log(price / spot) reaches `level`.
    Real drift, shock, side, level;
    Real share_if_touched;
    /// -2 / shock^2 if the barrier is watched all the time, and otherwise 0.
    Real crossing_rate;

    MC_HD auto operator()(auto& s) const { return crossing_rate == 0 ? at_steps(s) : all_the_time(s); }

    MC_HD auto at_steps(auto& s) const {
      Value<decltype(s)> x = 0, furthest = Real(-1e30);
      s.path(motion, [&](int /*step*/, auto z) {
        x += drift + shock * z;
        furthest = mc::max(furthest, side * x);
      });
      const auto growth = mc::exp(x);
      const auto share = mc::select(furthest >= level, share_if_touched, 1 - share_if_touched);
      return mc::values(share * payoff(growth)).with_controls(payoff.spot * growth);
    }

    /// Between two steps that lie a and b short of the barrier, the log price is a Brownian bridge, which touches it
    /// with probability exp(-2 a b / shock^2). The payoff is weighted by the chance that none did, which has no bias.
    MC_HD auto all_the_time(auto& s) const {
      Value<decltype(s)> x = 0, gap = mc::max(level, Real(0)), untouched = 1;
      s.path(motion, [&](int /*step*/, auto z) {
        x += drift + shock * z;
        const auto next_gap = mc::max(level - side * x, Real(0));
        untouched *= 1 - mc::exp(crossing_rate * gap * next_gap);
        gap = next_gap;
      });
      const auto growth = mc::exp(x);
      const auto share = share_if_touched + (1 - 2 * share_if_touched) * untouched;
      return mc::values(share * payoff(growth)).with_controls(payoff.spot * growth);
    }
  };

  Sampler prepare(Setup& setup) const {
    use_final_price_as_control(setup);
    setup.draws_per_sample(steps);
    const double side = kind == BarrierKind::up_and_out || kind == BarrierKind::up_and_in ? 1 : -1;
    const bool continuous = monitoring == Monitoring::continuous;
    setup.warn_unless(
        side * (barrier - spot) > 0, "barrier",
        continuous
            ? "the spot is already at or past it, so it has been touched"
            : "the spot is already at or past it, and that does not count as a touch, since the barrier is first "
              "watched after one step");
    const double crossing_rate = continuous ? -2 / std::max(shock(steps) * shock(steps), 1e-30) : 0;
    const bool in = kind == BarrierKind::down_and_in || kind == BarrierKind::up_and_in;
    return {payoff<Real>(),     setup.brownian<Real>(steps),
            Real(drift(steps)), Real(shock(steps)),
            Real(side),         Real(side * detail::portable::log(barrier / spot)),
            Real(in ? 1 : 0),   Real(crossing_rate)};
  }
};

}  // namespace mc::models
