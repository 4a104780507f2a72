// Replica exchange: a chain sampler that wraps one for each rung of a ladder. The whole ladder is one chain.
//
// In a step, every rung moves the replica that stands on it. Neighbouring rungs a and b, with log weights w and
// replicas x and y, then exchange those with probability min(1, exp(w_b(x) + w_a(y) - w_a(x) - w_b(y))). The pairs are
// the even ones and the odd ones in turn, so a replica that has moved up tends to go on (Okabe and others, 2001).
#pragma once

#include "sampler.hpp"

namespace mc::detail {

/// The sampler's bytes. Its scratch is an Occupant for each rung, then a count of swaps for each, then the replicas. A
/// replica is the model's state, and then its scratch. Replicas stay where they are, and swap their places.
struct Ladder {
  /// The model's samplers.
  const void* samplers = nullptr;
  u32 rungs = 0;
  u32 state_cells = 0, replica_cells = 0;

  [[nodiscard]] MC_INLINE u32 swaps_cell(u32 pair) const { return rungs + pair; }
  [[nodiscard]] MC_INLINE u32 replica_cell(u32 replica) const { return 2 * rungs + replica * replica_cells; }
};

/// The replica that stands on a rung.
struct Occupant {
  /// The end of the ladder that it was at last. The far one counts only once it has been at the near one.
  enum End : u32 { neither, near, far };
  u32 replica;
  End last_end;
};

/// A round trip is from the first rung to the last and back. These ended in the warm-up, and after it.
struct RoundTrips {
  u64 early, measured;
};

constexpr SamplerFacts tempered_facts(const SamplerFacts& sampler) {
  SamplerFacts facts = sampler;
  facts.outputs = facts.controls = 0;
  facts.sampler_bytes = sizeof(Ladder);
  facts.state_bytes = sizeof(RoundTrips);
  facts.tempers = false;
  return facts;
}

template <class Sampler, class Real>
struct Tempered {
  static constexpr Hints hints = hints_of<Sampler>;
  using ModelState = typename Signature<Sampler, Real>::State;

  Ladder ladder;

  template <class Source>
  MC_INLINE RoundTrips init(Context<Source>& s) const {
    MC_NO_UNROLL
    for (u32 rung = 0; rung < ladder.rungs; ++rung) {
      occupants(s).set(rung, {rung, rung == 0 ? Occupant::near : Occupant::neither});
      const Replica<Source> replica(ladder, rung, s);
      replica.store(sampler(rung).init(s));
    }
    return {0, 0};
  }

  template <class Source>
  MC_INLINE void step(RoundTrips& trips, Context<Source>& s) const {
    const Surroundings& around = driver_of(s).around();
    double lower_gain = 0;
    MC_NO_UNROLL
    for (u32 rung = 0; rung < ladder.rungs; ++rung) {
      // Below the first rung this wraps round, and is no rung.
      const u32 partner = (rung + around.step) % 2 == 0 ? rung + 1 : rung - 1;
      const double gain = move(rung, partner, s);
      if (partner < rung && lower_gain + gain > -s.exponential()) swap(partner, trips, s);
      lower_gain = gain;
    }
  }

  /// Value i of a rung is output i * rungs + rung. The rungs' samplers have their own handles for all else.
  template <class Source>
  MC_INLINE void measure(const RoundTrips& /*trips*/, Context<Source>& s) const {
    MC_NO_UNROLL
    for (u32 rung = 0; rung < ladder.rungs; ++rung) {
      const Replica<Source> replica(ladder, occupants(s).get(rung).replica, s);
      ModelState state = replica.load();
      const auto values = evaluate(sampler(rung), s, state);
      replica.store(state);
      MC_UNROLL
      for (int i = 0; i < values.outputs; ++i) s.set({i * ladder.rungs + rung, 1}, 0, Real(values.item[i]));
    }
  }

 private:
  /// While this lives, the model's scratch is that of one replica.
  template <class Source>
  class Replica {
   public:
    MC_INLINE Replica(const Ladder& rules, u32 number, Context<Source>& s)
        : scratch_(driver_of(s).around().scratch),
          whole_(scratch_.base),
          cells_(s.scratch(Scratch<u64>{rules.replica_cell(number), size})) {
      scratch_.base += (rules.replica_cell(number) + rules.state_cells) * scratch_.stride;
    }
    Replica(const Replica&) = delete;
    Replica& operator=(const Replica&) = delete;
    MC_INLINE ~Replica() { scratch_.base = whole_; }

    [[nodiscard]] MC_INLINE ModelState load() const {
      ModelState state{};
      if constexpr (!std::is_empty_v<ModelState>) {
        u64 packed[size];
        for (u32 i = 0; i < size; ++i) packed[i] = cells_.get(i);
        copy_bytes(&state, packed, sizeof state);
      }
      return state;
    }

    MC_INLINE void store([[maybe_unused]] const ModelState& state) const {
      if constexpr (!std::is_empty_v<ModelState>) {
        u64 packed[size]{};
        copy_bytes(packed, &state, sizeof state);
        for (u32 i = 0; i < size; ++i) cells_.set(i, packed[i]);
      }
    }

   private:
    static constexpr u32 size = divide_up(sizeof(ModelState), sizeof(u64));
    ThreadScratch& scratch_;
    u64* whole_;
    decltype(std::declval<Context<Source>&>().scratch(Scratch<u64>{})) cells_;
  };

  [[nodiscard]] MC_INLINE SamplerCopy<Sampler> sampler(u32 rung) const {
    return static_cast<const Sampler*>(ladder.samplers)[rung];
  }

  template <class Source>
  MC_INLINE auto occupants(Context<Source>& s) const {
    return s.scratch(Scratch<Occupant>{0, ladder.rungs});
  }

  /// Steps a rung's replica. Returns how much more log weight it would then have on the partner's rung.
  template <class Source>
  MC_INLINE double move(u32 rung, u32 partner, Context<Source>& s) const {
    const Replica<Source> replica(ladder, occupants(s).get(rung).replica, s);
    ModelState state = replica.load();
    const SamplerCopy<Sampler> own = sampler(rung);
    own.step(state, s);
    replica.store(state);
    if (partner >= ladder.rungs) return 0;
    const double there = sampler(partner).log_weight(state, s);
    return there - own.log_weight(state, s);
  }

  /// Exchanges the replicas of this rung and the next.
  template <class Source>
  MC_INLINE void swap(u32 lower, RoundTrips& trips, Context<Source>& s) const {
    const bool warming = driver_of(s).around().warming;
    Occupant rising = occupants(s).get(lower), falling = occupants(s).get(lower + 1);
    if (lower == 0) {
      if (falling.last_end == Occupant::far) ++(warming ? trips.early : trips.measured);
      falling.last_end = Occupant::near;
    }
    if (lower + 2 == ladder.rungs && rising.last_end == Occupant::near) rising.last_end = Occupant::far;
    occupants(s).set(lower, falling);
    occupants(s).set(lower + 1, rising);
    const auto swaps = s.scratch(Scratch<u64>{ladder.swaps_cell(lower), 1});
    if (!warming) swaps.set(0, swaps.get(0) + 1);
  }
};

}  // namespace mc::detail
