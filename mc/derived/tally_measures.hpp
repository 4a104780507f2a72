// Single numbers that are read off a whole tally.
#pragma once

#include "../stats/point_sums.hpp"

namespace mc::detail {

/// The weight in all its bins.
Series tally_sum(const PointSums& sums, const OutputInfo& tally);

struct TallyQuantile {
  /// Its mean is NaN if it lies outside the bins, and its deviations are if its interval does.
  Series value;
  /// The weight on its lighter side, with the scatter that moves it. Few hits there make its error unsure.
  Series tail;
};

/// The value below which a share p of a tally's weight lies, counting what fell under and over its one axis.
TallyQuantile tally_quantile(const PointSums& sums, const OutputInfo& tally, double p);

}  // namespace mc::detail
