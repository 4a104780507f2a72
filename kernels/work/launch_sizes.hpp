// How a GPU's work is cut into launches that fit its memory. It takes no device to work this out, and no result depends
// on it.
#pragma once

#include "job.hpp"

namespace mc::detail {

/// The device memory that one stream of one point takes in a launch.
struct StreamBytes {
  /// Its opening state and its record. A chain has all its cells instead, twice: in the host's order and the launch's.
  std::size_t sums;
  /// Its samples' values, if they are recorded.
  std::size_t values;

  [[nodiscard]] std::size_t total(bool recorded) const { return sums + (recorded ? values : 0); }
};

/// For streams of `samples` samples, or chains of that many measurements in a launch.
StreamBytes stream_bytes(const Job& job, u32 samples);

/// What a launch may take of the `memory` that is free.
std::size_t launch_budget(std::size_t memory);

/// The most streams in a launch for so many points. A launch has a slot in every batch, used or not, so this is at
/// least `batches`. Throws InputError if even those would take over a third of the memory.
u64 streams_that_fit(std::size_t bytes_a_stream, u32 points, u32 batches, std::size_t memory);

/// The sweep points that share a launch, when each has `slots` slots and takes `bytes`, and `width` threads fill the
/// device.
u32 points_a_launch(u64 slots, std::size_t bytes, u64 width, std::size_t memory);

/// The fewest pieces of at most `most` streams, in order. All but the last are of one size.
std::vector<Work> even_pieces(const Work& work, u64 most, u32 samples_per_stream);

/// The slots that hold a piece's streams. With one batch there is no padding.
Slots slots_for(const Work& piece, u32 batches);

/// The measurements of each chain in one launch.
u32 chain_steps_a_launch(const Layout& layout);

/// A launch takes as long as one stream does, however few it has. So a small piece of work may sum the streams that
/// follow it too, in whole rows of batches and up to `most` in all. Returns how many, or 0 if that would not double it.
u64 streams_to_sum_ahead(const Work& work, u32 batches, u64 most);

}  // namespace mc::detail
