// The queue M/M/2 as a chain of arrivals, with a heap of the calls in hand and a queue of those that wait.
#include <mc/mc.hpp>

struct Model {
  int room = 400;
  double p = 0.95;

  void describe(mc::Description& d) {
    d.parameter("room", room, "");
    d.parameter("p", p, "");
    d.output("waiting", "callers that an arrival finds");
  }

  /// Twelve bytes, so that its items straddle the cells of scratch.
  struct Caller {
    float arrival_high, arrival_low, service;
  };
  struct Call {
    double end, start;
    MC_HD bool operator<(const Call& other) const { return end < other.end; }
  };
  struct State {
    double now;
    mc::Heap<Call> calls;
    mc::Queue<Caller> callers;
  };

  struct Sampler {
    mc::Scratch<Caller> line;
    mc::Scratch<Call> agents;
    mc::Tally<1> waits;

    MC_HD State init(auto& /*s*/) const { return {0, mc::Heap<Call>(agents), mc::Queue<Caller>(line)}; }

    /// Arrivals come at rate 1.5, and each of two agents serves at rate 1.
    MC_HD void step(State& state, auto& s) const {
      state.now += s.exponential() / 1.5;
      while (!state.calls.empty() && state.calls.top(s).end < state.now) {
        const double free = state.calls.pop(s).end;
        if (state.callers.empty()) continue;
        const Caller next = state.callers.pop(s);
        s.score(waits, free - next.arrival_high - next.arrival_low, 1);
        state.calls.push(s, {free + next.service, free});
      }
      const auto service = static_cast<float>(s.exponential()), high = static_cast<float>(state.now);
      if (state.calls.full()) return state.callers.push(s, {high, static_cast<float>(state.now - high), service});
      s.score(waits, 0, 1);
      state.calls.push(s, {state.now + service, state.now});
    }

    MC_HD static int measure(const State& state, auto& /*s*/) { return mc::max(state.callers.size() - 1, 0); }
  };

  Sampler prepare(mc::Setup& setup) const {
    setup.derived("long_wait", "", "quantile(waits, p)");
    setup.derived("per_scored", "", "waiting / sum(waits)");
    return {setup.scratch<Caller>(room), setup.scratch<Call>(2),
            setup.tally("waits", "", mc::Axis::bins("wait", 0, 10, 500))};
  }
};
