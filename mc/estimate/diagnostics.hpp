// The rules that doubt an error bar. docs/statistics.md lists them for users.
#pragma once

#include "../stats/distribution.hpp"
#include "../stats/point_sums.hpp"

namespace mc::detail {

/// A reason to distrust an output's error bar.
struct Doubt {
  Warning reason;
  /// A goal may not stop the run while this stands.
  bool blocks_goal = false;
};

using Doubts = std::vector<Doubt>;

/// Of an output value with at least one sample. An error that rounding has spoilt is also mended.
Doubts examine_value(const PointSums& sums, u32 column, Estimate& estimate);

/// Of every output value, on account of the controls.
Doubts examine_controls(const PointSums& sums);

/// Of the `p` quantile of a distribution with this estimate.
Doubts examine_quantile(const PointSums& sums, const Distribution& distribution, double p, const Estimate& estimate);

Doubts examine_derived(const PointSums& sums, const Estimate& estimate);

Doubts examine_tally(const PointSums& sums, const std::vector<Estimate>& bins);

/// Of one element's difference from the first point. `size` is about that of the element there.
Doubts examine_difference(const PointSums& sums, const Series& difference, double size);

}  // namespace mc::detail
