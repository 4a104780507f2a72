#include "replicates.hpp"

#include <algorithm>
#include <cmath>

namespace mc::detail {

double value_leap(const PointSums& sums, u32 column) {
  if (sums.plan.traits_of(column).continuous) return 0;
  const double range = sums.columns.range(sums.judged_column(column));
  const std::vector<SobolLook>& looks = sums.plan.points[sums.point].sobol_looks;
  // A pilot that saw little of the range says nothing of the jumps.
  if (looks.empty() || range > 3 * looks[column].range) return range;
  return std::min(range, looks[column].leap);
}

double tally_leap(const Output& tally) {
  double weight = 0;
  for (const auto* bins : {&tally.elements, &tally.outside}) {
    for (const Estimate& bin : *bins) weight += std::abs(bin.mean);
  }
  return weight;
}

double covering_error(const PointSums& sums, const Series& series, double error, double leap, double comparisons) {
  const double raised = lopsided(sums, series, comparisons) ? 1.5 * error : error;
  return below_one_leap(sums, error, leap) ? std::max(raised, 3 * leap / sums.attempts.total()) : raised;
}

}  // namespace mc::detail
