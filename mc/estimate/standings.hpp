// Which point of a sweep is best.
#pragma once

#include "../stats/point_sums.hpp"
#include "warning_list.hpp"

namespace mc::detail {

/// Sets the standing of the output that the plan is to minimize or maximize, at each point.
void rank_points(const RunSums& all, std::vector<Result>& points, WarningList& warnings);

}  // namespace mc::detail
