// A history of a reaction network whose propensities depend on time, or that has events or a condition to stop on.
//
// Times are sampled exactly, by thinning (Lewis and Shedler). Over a window of time the total propensity has a ceiling,
// which interval arithmetic finds. Reactions are proposed at that constant rate, and one at time t is kept with
// probability total(t) / ceiling. A proposal that lies beyond the window, or beyond the moment at which a condition
// changes, is dropped, which the exponential's lack of memory allows.
//
// The built-in interpreter and compiled networks both take these steps, through a System that has the counts:
//   varies(), watches_time()   whether a propensity depends on time, and whether a condition does
//   reactions(), events()      how many there are. The condition to stop on is number events()
//   total(time)                works out the running totals of the propensities, and returns the last
//   up_to(reaction)            one of those
//   ceiling(span)              a bound on the total
//   react(pick)                the reaction whose running total is the first to reach `pick`
//   conditions(span)           as Truths
//   fire(event, time)          false if it would set a count that cannot be
//   write(index, sound)        sets the outputs at one of the times
#pragma once

#include "../expression/bounds.hpp"

namespace mc::detail {

inline constexpr int most_events = 63;

/// A propensity as it counts: 0 if it is negative by rounding, and NaN if it is below `least`.
template <class V>
MC_INLINE V usable_propensity(const V& propensity, double least) {
  return mc::select(propensity >= least, mc::max(propensity, 0.0), +not_a_number);
}

/// A network's faults are numbered by its reactions from 1, and then come these.
enum class EventFault : u32 { condition = 1, count };

/// Bit i of each says that condition i surely holds all through a span of time, and that it may hold somewhere in it.
struct Truths {
  u64 surely = 0, maybe = 0;

  MC_INLINE void set(int condition, const Bounds& value) {
    surely |= static_cast<u64>(value.truth().low) << condition;
    maybe |= static_cast<u64>(value.truth().high) << condition;
  }
  [[nodiscard]] MC_INLINE bool are(u64 held) const { return surely == held && maybe == held; }
};

/// That of the first reaction whose running total is not finite.
template <class System>
MC_INLINE Fault unsound_reaction(const System& system) {
  u32 sound = 0;
  MC_UNROLL
  for (int reaction = 0; reaction < system.reactions(); ++reaction) sound += system.up_to(reaction) < infinity ? 1 : 0;
  return {sound + 1};
}

struct NetworkClock {
  double time = 0, window = infinity;
  /// The conditions that held at `time`.
  u64 held = 0;
  /// The next of the times at which to count.
  u32 next = 0;
  bool sound = true;
};

template <class System>
class TimedHistory {
 public:
  MC_INLINE TimedHistory(System& system, NetworkClock& clock, const Array<double>& times)
      : system_(system), clock_(clock), times_(times) {}

  /// Returns whether the history goes on.
  MC_INLINE bool step(auto& s) {
    if (!fire_events(s) || stopped()) return false;
    MC_NO_UNROLL
    while (times_[clock_.next] <= clock_.time) {
      system_.write(clock_.next, true);
      if (++clock_.next == times_.size()) return false;
    }
    const double start = clock_.time, until = times_[clock_.next];
    const double end = system_.varies() ? mc::min(start + clock_.window, until) : until;
    const double ceiling = system_.varies() ? system_.ceiling({start, end}) : system_.total(start);
    if (MC_RARELY(!(ceiling < infinity))) return narrow_or_fail(end, s);

    const double proposal = start + s.exponential() / ceiling, pick = s.uniform() * ceiling;
    const bool proposed = proposal < end;
    clock_.time = proposed ? proposal : end;
    if (system_.watches_time() && MC_RARELY(!system_.conditions({start, clock_.time}).are(clock_.held))) {
      const double change = first_change(start * (1 + flicker), clock_.time);
      if (!(change > 0)) return fail(EventFault::condition, s);
      if (change <= clock_.time) {
        clock_.time = change;
        return true;
      }
    }
    clock_.window *= 2;
    if (!proposed) return true;
    const double total = system_.varies() ? system_.total(proposal) : ceiling;
    if (MC_RARELY(!(total < infinity))) return blame_reaction(s);
    // A window of a few waits keeps the ceiling close, and seldom passes without a proposal.
    clock_.window = pick <= total ? mc::min(clock_.window, 8 / ceiling) : (end - start) / 2;
    if (pick <= total) system_.react(pick);
    return true;
  }

  /// A history that stopped, or was cut off, keeps its last counts. `stop` is the outputs `stopped` and `stop_time`, or
  /// none.
  template <class Real>
  MC_INLINE void measure(const Outputs& stop, auto& s) {
    MC_NO_UNROLL
    for (u32 index = clock_.next; index < times_.size(); ++index) system_.write(index, clock_.sound);
    s.set(stop, 0, Real(stopped() ? 1 : 0));
    s.set(stop, 1, Real(clock_.sound ? clock_.time : not_a_number));
  }

 private:
  /// Rounding can make a condition come and go as it changes. So this share of the time, just after a step, is passed
  /// over.
  static constexpr double flicker = 1e-12;

  [[nodiscard]] MC_INLINE bool stopped() const { return (clock_.held >> system_.events() & 1) != 0; }

  /// Fires each event whose condition has come to hold, in their order, and then those that this sets off.
  MC_INLINE bool fire_events(auto& s) {
    MC_NO_UNROLL
    for (int round = 0; round < 100; ++round) {
      const Truths now = system_.conditions(clock_.time);
      if (MC_USUALLY(now.are(clock_.held))) return true;
      if (now.surely != now.maybe) break;
      const u64 risen = now.surely & ~clock_.held;
      clock_.held = now.surely;
      MC_NO_UNROLL
      for (int event = 0; event < system_.events(); ++event) {
        if ((risen >> event & 1) != 0 && !system_.fire(event, clock_.time)) return fail(EventFault::count, s);
      }
    }
    return fail(EventFault::condition, s);
  }

  /// A number in (from, to] with the fewest decimals, or `to` if that takes more than six.
  static MC_INLINE double roundest(double from, double to) {
    MC_NO_UNROLL
    for (int scale = 1; scale <= 1'000'000; scale *= 10) {
      const double rounded = mc::floor(to * scale) / scale;
      if (rounded > from && rounded <= to) return rounded;
    }
    return to;
  }

  /// The first double after `from` at which a condition is other than it was. It is infinity if there is none up to
  /// `to`, and NaN if the bounds are too loose to tell.
  MC_INLINE double first_change(double from, double to) {
    // Most events are set for a round time. So three tries go to just before it, to it and just past it.
    const double guess = roundest(from, to), before_guess = bit_copy<double>(bit_copy<u64>(guess) - 1);
    double width = (to - from) / 2;
    MC_NO_UNROLL
    for (int tries = 0; tries < 10'000; ++tries) {
      if (from >= to) return infinity;
      const auto next = bit_copy<double>(bit_copy<u64>(from) + 1);
      const double end = mc::min(mc::max(tries < 3 ? before_guess : from + width, next), to);
      if (system_.conditions({next, end}).are(clock_.held)) {
        from = end;
        width *= 2;
      } else if (end == next) {
        return next;
      } else {
        width = mc::min(width, end - from) / 2;
      }
    }
    return not_a_number;
  }

  /// Bounds over a wide window can be infinite where the propensities are not.
  MC_INLINE bool narrow_or_fail(double end, auto& s) {
    if (!(system_.total(clock_.time) < infinity)) return blame_reaction(s);
    clock_.window = (end - clock_.time) / 2;
    // There is no bound even up to the next double, so that is where to look.
    if (!(clock_.time + clock_.window > clock_.time && clock_.time + clock_.window < end)) {
      clock_.time = end;
      clock_.window *= 4;
    }
    return true;
  }

  MC_INLINE bool blame_reaction(auto& s) {
    s.fail(unsound_reaction(system_));
    clock_.sound = false;
    return false;
  }

  MC_INLINE bool fail(EventFault fault, auto& s) {
    s.fail({system_.reactions() + static_cast<u32>(fault)});
    clock_.sound = false;
    return false;
  }

  System& system_;
  NetworkClock& clock_;
  const Array<double>& times_;
};

/// What an event makes of a value for a species, which is rounded, or for a constant. NaN if it cannot be.
MC_INLINE double value_to_set(double value, bool species) {
  if (!species) return mc::abs(value) < infinity ? value : not_a_number;
  return value > -0.5 && value <= 1e15 ? mc::abs(mc::round(value)) : not_a_number;
}

}  // namespace mc::detail
