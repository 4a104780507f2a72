#pragma once

#include "option.hpp"

namespace mc::models {

enum class BarrierKind { down_and_out, up_and_out, down_and_in, up_and_in };

template <class Real>
struct Barrier : BlackScholes {
  int steps = 256;
  double barrier = 90;
  BarrierKind kind = BarrierKind::down_and_out;

  void describe(Description& d) {
    d.summary("an option that a barrier knocks out or in");
    BlackScholes::describe(d);
    d.parameter("steps", steps, "the barrier is watched at maturity / steps ... maturity", step_counts);
    d.parameter("barrier", barrier, "a price", positive);
    d.choice("kind", kind, "what touching it does", {"down-and-out", "up-and-out", "down-and-in", "up-and-in"});
  }

  struct Sampler {
    static constexpr Hints hints{.lanes = true, .long_samples = true};
    Payoff<Real> payoff;
    Brownian<Real> motion;
    /// The barrier is touched when side * log(price / spot) reaches `level`.
    Real drift, shock, side, level;
    Real share_if_touched;

    MC_HD auto operator()(auto& s) const {
      Value<decltype(s)> x = 0, furthest = Real(-1e30);
      s.path(motion, [&](int /*step*/, auto z) {
        x += drift + shock * z;
        furthest = mc::max(furthest, side * x);
      });
      const auto growth = mc::exp(x);
      const auto share = mc::select(furthest >= level, share_if_touched, 1 - share_if_touched);
      return mc::values(share * payoff(growth)).with_controls(payoff.spot * growth);
    }
  };

  Sampler prepare(Setup& setup) const {
    use_final_price_as_control(setup);
    setup.draws_per_sample(steps);
    const double side = kind == BarrierKind::up_and_out || kind == BarrierKind::up_and_in ? 1 : -1;
    setup.warn_unless(
        side * (barrier - spot) > 0, "barrier",
        "the spot is already at or past it, and that does not count as a touch, since the barrier is first "
        "watched after one step");
    const bool in = kind == BarrierKind::down_and_in || kind == BarrierKind::up_and_in;
    return {payoff<Real>(), setup.brownian<Real>(steps),           Real(drift(steps)), Real(shock(steps)),
            Real(side),     Real(side * std::log(barrier / spot)), Real(in ? 1 : 0)};
  }
};

}  // namespace mc::models
