// Gillespie's direct method for a compiled network, with its counts in registers.
// It takes the draws of the built-in interpreter, and so follows the same histories.
#pragma once

#include "../model/timed_network.hpp"
#include "inputs.hpp"
#include "network_lanes.hpp"

namespace mc::detail {

/// As unsound_reaction() reads them.
template <int Reactions>
struct RunningTotals {
  const double (&totals)[Reactions];
  static MC_INLINE constexpr int reactions() { return Reactions; }
  [[nodiscard]] MC_INLINE double up_to(int reaction) const { return totals[reaction]; }
};

/// Generated code gives the Kinetics: its numbers of `species` and `reactions`, and running_totals(counts, up_to),
/// which sets up_to[i] to the sum of the first i + 1 propensities, for doubles or SIMD lanes of them.
template <class Real, class Kinetics>
struct NetworkSampler {
  static constexpr int species = Kinetics::species, reactions = Kinetics::reactions;

  Array<double> times, initial;
  /// [reaction][species].
  Array<double> changes;
  Kinetics kinetics;

#ifndef __CUDA_ARCH__
  template <int Width>
  using InLanes = NetworkLanes<NetworkSampler, Real, Width>;
#endif

  struct State {
    double count[species];
    /// `until` is times[next], the next time at which to count.
    double time, until;
    u32 next;
  };

  MC_HD State start(auto& /*s*/) const {
    State state{/*count=*/{}, /*time=*/0, /*until=*/times[0], /*next=*/0};
    MC_UNROLL
    for (int i = 0; i < species; ++i) state.count[i] = initial[i];
    return state;
  }

  MC_HD bool step(State& state, auto& s) const {
    double up_to[reactions];
    kinetics.running_totals(state.count, up_to);
    const double total = up_to[reactions - 1];
    // A negative or infinite propensity makes the sample NaN. With none at all the time is infinite, or NaN.
    const bool sound = total < infinity;
    state.time += plain_quotient<double>(s.exponential(), total);
    MC_NO_UNROLL
    while (MC_RARELY(!sound || !(state.time <= state.until))) {
      if (!sound) s.fail(unsound_reaction(RunningTotals<reactions>{up_to}));
      set_counts(state, state.next, sound, s);
      if (++state.next == times.size()) return false;
      state.until = times[state.next];
    }
    const double pick = s.uniform() * total;
    u32 row = 0;
    MC_UNROLL
    for (int i = 0; i < reactions - 1; ++i) row = up_to[i] < pick ? (i + 1) * species : row;
    const double* change = changes.begin() + row;
    MC_UNROLL
    for (int i = 0; i < species; ++i) state.count[i] += change[i];
    return true;
  }

  /// A history that was cut off keeps its last counts.
  MC_HD void measure(const State& state, auto& s) const {
    MC_NO_UNROLL
    for (u32 time = state.next; time < times.size(); ++time) set_counts(state, time, true, s);
  }

  MC_INLINE void set_counts(const State& state, u32 time, bool sound, auto& s) const {
    const auto size = static_cast<u32>(times.size());
    MC_UNROLL
    for (u32 i = 0; i < species; ++i) s.set(Outputs{i * size, size}, time, Real(sound ? state.count[i] : not_a_number));
  }
};

/// a / b. As a shortcut, the reciprocal of a constant then leaves the loop, and a count of 0 takes no slow path. The
/// last step makes an exact quotient come out exactly, which 1 - X / K needs at X = K. Whatever is out of range gives
/// NaN here, and is divided again in full.
template <class V>
MC_INLINE V quick_quotient(const V& a, const V& b) {
#ifdef MC_GPU_SHORTCUTS
  const double inverse = plain_quotient(1.0, b), rough = a * inverse;
  const double quotient = ::fma(::fma(-b, rough, a), inverse, rough);
  return MC_USUALLY(mc::abs(quotient) < infinity) ? quotient : apply_apart<Operation::divide, V>(a, b);
#else
  return a / b;
#endif
}

/// A power whose exponent is a constant that is known only at run time. Hill coefficients are mostly small whole
/// numbers, and then a few products cost far less than pow().
template <class V>
MC_INLINE V hill_power(const V& x, const V& exponent) {
  if (!any(exponent != 2)) return x * x;
  if (!any(exponent != 1)) return x;
  if (!any(exponent != 3)) return whole_power<3>(x);
  if (!any(exponent != 4)) return whole_power<4>(x);
  return apply_apart<Operation::power, V>(x, exponent);
}

}  // namespace mc::detail
