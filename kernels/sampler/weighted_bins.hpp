// The histogram of a value whose samples have weights. It is kept in tally bins of its own, after the model's.
#pragma once

#include "tally.hpp"

namespace mc::detail {

struct WeightedBins {
  /// The first and the last reach to infinity.
  static constexpr u32 bins = 512;
  /// Each bin has its weight. After all those comes each one's weight times how far into it the values lie, from 0
  /// to 1.
  static constexpr u32 tally_bins = 2 * bins;

  /// bins + 1 of them, in rising order, of which neighbours may be equal. Null if the value has no histogram.
  const double* edges = nullptr;
  u32 first_bin = 0;
};

/// Weights that a tally could keep only roughly are left out.
inline MC_OUTLINE void count_weighted(const Scoreboard scores, const WeightedBins histogram, double x, double weight) {
  u32 bin = 0;
  for (u32 step = WeightedBins::bins / 2; step > 0; step /= 2) bin += x >= histogram.edges[bin + step] ? step : 0;
  const double low = histogram.edges[bin], moment = weight * ((x - low) / (histogram.edges[bin + 1] - low));
  if (weight >= TallyBins::lightest) scores.add(histogram.first_bin + bin, weight);
  if (moment >= TallyBins::lightest) scores.add(histogram.first_bin + WeightedBins::bins + bin, moment);
}

}  // namespace mc::detail
