// How replicas have moved on a ladder.
#pragma once

#include "../../kernels/sampler/tempered.hpp"
#include "point_sums.hpp"

namespace mc::detail {

/// Over all the chains of a tempered point.
struct LadderTraffic {
  explicit LadderTraffic(const PointSums& sums);

  /// As Result has them. One that has not been tried since the warm-up is NaN.
  std::vector<double> swap_rates;
  RoundTrips trips{0, 0};
};

}  // namespace mc::detail
