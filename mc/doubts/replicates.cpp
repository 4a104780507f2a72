// Doubts of the error bar that Sobol replicates give.
#include "../stats/replicates.hpp"

#include <algorithm>

#include "rules.hpp"

namespace mc::detail {

Verdict tied_replicates(const Series& series) {
  // If over half of the replicates share a mean, it is their median.
  std::vector<double> sorted = series.deviations;
  std::ranges::sort(sorted);
  if (2 * static_cast<std::size_t>(std::ranges::count(sorted, sorted[sorted.size() / 2])) <= sorted.size()) return {};
  return Warning{codes::sobol_ties, "most Sobol replicates gave the same mean, so the error bar is unreliable"};
}

Verdict hidden_jump(const PointSums& sums, const Series& series, double error, double leap, double comparisons) {
  if (covers_jumps(sums)) return {};
  if (!below_one_leap(sums, error, leap) && !lopsided(sums, series, comparisons)) return {};
  return Warning{codes::sobol_jump,
                 "the Sobol replicates are lopsided, or agree better than one point could move them, as at a jump; the "
                 "error bar may be too small, so raise replicates or use philox"};
}

}  // namespace mc::detail
