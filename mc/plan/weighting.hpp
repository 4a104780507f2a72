// What the pilots of a run with weights find at one sweep point. It is frozen before the first sample, and stored.
#pragma once

#include <vector>

#include "../../kernels/sampler/proposal.hpp"
#include "../../kernels/sampler/weighted_bins.hpp"

namespace mc::detail {

/// The mixture that kernels/sampler/proposal.hpp describes. The standard normal is not listed, and has the share that
/// is left. So a proposal with no component is plain sampling.
struct Proposal {
  u32 dimensions = 0;
  bool correlated = false;
  /// [component], [component][dimension], and each component's triangle as ComponentLayout has it.
  std::vector<double> shares{}, means{}, factors{};

  [[nodiscard]] ComponentLayout layout() const { return {dimensions, correlated}; }
  [[nodiscard]] double plain_share() const {
    double rest = 1;
    for (const double share : shares) rest -= share;
    return rest;
  }
};

/// How much one draw has to do with the output that a proposal was trained for. See Result::Driver.
struct Influence {
  u32 draw = 0;
  double share = 0, shift = 0;
};

struct Training {
  Proposal proposal;
  u64 evaluations = 0;
  /// Whether the proposal failed the pilot's own check of it.
  bool doubted = false;
  /// The greatest first.
  std::vector<Influence> influences{};
  /// The highest that the normal behind any uniform is moved, or 0.
  double highest_shift = 0;
  /// The output values that were never large where the trained one was small; and those that rose with the score, and
  /// that fell with it.
  std::vector<u32> served{}, rising{}, falling{};
};

/// The bins of one value's weighted histogram.
struct WeightedAxis {
  /// The finite edges, in rising order. Empty if the value has no histogram.
  std::vector<double> edges;
  /// Among them are those of the histogram that is shown: low + i * width, for i from 0 to shown_bins.
  double low = 0, width = 0;
  static constexpr u32 shown_bins = 64;

  [[nodiscard]] double shown_edge(u32 i) const { return low + i * width; }
  /// As WeightedBins has them.
  [[nodiscard]] std::vector<double> all_edges() const {
    std::vector<double> all{-infinity};
    all.insert(all.end(), edges.begin(), edges.end());
    all.resize(WeightedBins::bins + 1, infinity);
    return all;
  }
};

}  // namespace mc::detail
