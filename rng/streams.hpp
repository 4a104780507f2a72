// Which generator state each numbered stream starts from.
#pragma once

#include "generators.hpp"
#include "sobol.hpp"

namespace mc::detail {

struct Streams {
  Generator generator = Generator::philox;
  Seeding seeding = Seeding::subsequence;
  u64 seed = 1;
  /// Added to every stream's number; it sets apart sweep points that do not share streams.
  u64 offset = 0;
  u32 samples_per_stream = 1;
  /// Stream k belongs to batch k mod this. Under Sobol a batch is a replicate.
  u32 batches = 64;
  /// If set, every stream's state, in host memory, in place of the seeding.
  const State* given = nullptr;

  /// Whether starting a stream takes a jump, so that states are best made in bulk.
  [[nodiscard]] MC_INLINE bool jumps() const { return seeding == Seeding::subsequence && is_recurrence(generator); }

  /// A stream's state when it takes no jump.
  [[nodiscard]] MC_INLINE State direct_state(u64 stream) const {
    switch (generator) {
      case Generator::sobol:
        return Sobol::start(seed, offset + stream % batches);
      case Generator::philox:
      case Generator::xorwow:
      case Generator::mrg32k3a:
        break;
    }
    // Of these, only Philox reaches a subsequence without a jump.
    if (seeding == Seeding::seed) return seeded_state(generator, seed + offset + stream);
    return Philox::start(seed, offset + stream);
  }

  /// The Sobol point of a stream's first sample.
  [[nodiscard]] MC_INLINE u32 first_point(u64 stream) const { return low_half(stream / batches * samples_per_stream); }

  [[nodiscard]] State state(u64 stream) const;

  /// The state of `stream`, given that of the stream `step` before it: quicker than state().
  [[nodiscard]] State state_after(const State& earlier, u64 step, u64 stream) const;
};

}  // namespace mc::detail
