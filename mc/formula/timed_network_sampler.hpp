// A compiled network that takes the steps of timed_network.hpp, with its counts in registers.
#pragma once

#include "network_sampler.hpp"

namespace mc::detail {

/// What generated code calls for an operation on Bounds.
template <Operation O>
MC_INLINE Bounds bounds_of(const Bounds& a, const Bounds& b = 0, const Bounds& c = 0) {
  return bounds_with(O, a, b, c, [](double x, double y, double z) {
    if constexpr (O == Operation::power) {
      return hill_power(x, y);
    } else if constexpr (O >= Operation::exp && O <= Operation::erfc) {
      return apply_apart<O, double>(x);
    } else {
      return apply<O>(x, y, z);
    }
  });
}

/// Generated code gives the Kinetics: the numbers and flags that are read here, and its functions of the counts.
template <class Real, class Kinetics>
struct TimedNetworkSampler {
  static constexpr int species = Kinetics::species;

  Array<double> times, initial;
  /// [reaction][species].
  Array<double> changes;
  Kinetics kinetics;

  struct State {
    double count[species];
    NetworkClock clock;
  };

  template <class Context>
  struct System {
    const TimedNetworkSampler& net;
    double (&count)[species];
    Context& s;
    double running[Kinetics::reactions]{};

    static MC_INLINE constexpr bool varies() { return Kinetics::varies; }
    static MC_INLINE constexpr bool watches_time() { return Kinetics::watches_time; }
    static MC_INLINE constexpr int reactions() { return Kinetics::reactions; }
    static MC_INLINE constexpr int events() { return Kinetics::events; }

    MC_INLINE double total(double time) {
      net.kinetics.running_totals(count, running, time);
      return running[reactions() - 1];
    }
    [[nodiscard]] MC_INLINE double up_to(int reaction) const { return running[reaction]; }
    [[nodiscard]] MC_INLINE double ceiling(const Bounds& time) const { return net.kinetics.ceiling(count, time); }
    [[nodiscard]] MC_INLINE Truths conditions(const Bounds& time) const { return net.kinetics.conditions(count, time); }
    MC_INLINE bool fire(int event, double time) { return net.kinetics.fire(event, count, time); }

    MC_INLINE void react(double pick) {
      u32 row = 0;
      MC_UNROLL
      for (int i = 0; i < reactions() - 1; ++i) row = running[i] < pick ? (i + 1) * species : row;
      MC_UNROLL
      for (int i = 0; i < species; ++i) count[i] += net.changes[row + i];
    }

    MC_INLINE void write(u32 index, bool sound) {
      const auto size = static_cast<u32>(net.times.size());
      MC_UNROLL
      for (u32 i = 0; i < Kinetics::counted; ++i)
        s.set(Outputs{i * size, size}, index, Real(sound ? count[i] : not_a_number));
    }
  };

  MC_HD State start(auto& /*s*/) const {
    State state{};
    MC_UNROLL
    for (int i = 0; i < species; ++i) state.count[i] = initial[i];
    return state;
  }

  template <class Context>
  MC_HD bool step(State& state, Context& s) const {
    System<Context> system{*this, state.count, s};
    return TimedHistory<System<Context>>(system, state.clock, times).step(s);
  }

  template <class Context>
  MC_HD void measure(State state, Context& s) const {
    System<Context> system{*this, state.count, s};
    const Outputs stop{Kinetics::counted * static_cast<u32>(times.size()), Kinetics::stops ? 2U : 0U};
    TimedHistory<System<Context>>(system, state.clock, times).template measure<Real>(stop, s);
  }
};

}  // namespace mc::detail
