// How far the pilot of cores, slopes and supports has got. A time limit or a signal can stop it part of the way.
#pragma once

#include <vector>

#include "../../rng/base/portability.hpp"

namespace mc::detail {

struct Plan;

namespace pilot_sizes {
/// 2,048 samples either way. Shards merge only if their pilots agree, so these never change.
inline constexpr u32 usual_streams = 512, stream_length = 4, pilot_chains = 8, pilot_measurements = 256;
/// A look for rare atoms goes on to so many streams.
inline constexpr u32 longer_streams = 32 * usual_streams;
/// The samples that centre a value for its sensitivity indices.
inline constexpr u32 centring_samples = 256;
/// A point's streams, or its chains' steps, without that look.
u64 usual_units(const Plan& plan);
}  // namespace pilot_sizes

struct PilotProgress {
  /// It takes the points in order, and these are the last so many. Their cores and slopes are stand-ins, unless the run
  /// has samples from a release that had no supports.
  u64 points_left = 0;
  /// Of the point in hand: the streams or steps that are done, their values as RawSamples has them, and the chains.
  u64 units = 0;
  std::vector<double> values{};
  std::vector<u64> chains{};
};

/// From 0 to 1, over so many points.
double pilot_share_done(const Plan& plan, const PilotProgress& progress, std::size_t points);

/// Whether what a file says of the pilot's progress has the sizes that the plan calls for.
bool pilot_progress_fits(const Plan& plan);

}  // namespace mc::detail
