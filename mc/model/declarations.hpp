// What a call of prepare() declared.
#pragma once

#include "../../kernels/work/job.hpp"
#include "../settings/schema.hpp"

namespace mc::detail {

/// A stream's scratch, or a chain's.
inline constexpr std::size_t most_scratch_bytes = std::size_t{256} << 20;

struct Declarations {
  Placer place;
  bool quasi = false;
  /// The values that the sampler returns, which come before those that it sets.
  u32 returned = 0;

  std::vector<OutputInfo> outputs{};
  u32 values = 0, tally_bins = 0, scratch_cells = 0;
  bool gpu_needs_scratch = false;
  std::vector<std::string> controls{};
  std::vector<double> control_means{};
  double draws_per_sample = 0;

  /// Checks its name and size, gives it its place, and returns that.
  u32 add(OutputInfo output);
};

}  // namespace mc::detail
