// Doubts of derivatives, sensitivity indices and limits.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "rules.hpp"

namespace mc::detail {

Doubts examine_combination(const PointSums& sums, const Batches& batches, const Series& series, const char* what,
                           double comparisons) {
  if (batches.degrees() < 1) return {one_stream()};
  // Sobol replicates that tie or lean have had their error raised.
  if (sums.plan.quasi()) return {};
  const double filled = batches.degrees() + 1, scatter = batches.product(series, series);
  double moved = 0, largest = 0;
  for (std::size_t batch = 0; batch < batches.size(); ++batch) {
    const double deviation = series.deviations[batch];
    if (batches.count(batch) > 0 && std::abs(series.mean + deviation) > 1e-6 * std::sqrt(scatter / batches.total()))
      ++moved;
    largest = std::max(largest, batches.count(batch) * deviation * deviation);
  }
  const bool few_moved = moved < std::min(least_hits, 0.75 * filled);
  // A mean of B batches has their skewness over the root of B. At 0.3, a 95% interval covers about 93%.
  const bool skewed = batches.skewed(series, 0.3 * std::sqrt(filled), 0.05 / comparisons);
  const bool one_carries = filled >= 32 && 2 * largest > scatter;
  if (!few_moved && !skewed && !one_carries) return {};
  return {{codes::few_differ,
           fmt::format("a {} rests on few samples, so its error bar may be too small; use more samples", what)}};
}

Warning unseen_jump() {
  return {
      codes::unseen_jump,
      "it has rare values that the pilot did not see, and if it jumps to those, its derivatives leave that out; give a "
      "precision goal, or make the rare part an output of its own"};
}

Warning no_slope() {
  return {codes::no_slope,
          "its mean is still far from smooth at the narrowest bump, so its derivative may be infinite, or not exist"};
}

// An index is a ratio whose two sides the same large values drive, so it bears a far heavier tail than a mean does.
Doubts examine_variance(const PointSums& sums, u32 column) {
  constexpr double most_share = 0.03;
  if (sums.batches.total() < 2 || sums.columns.constant(column)) return {};
  if (!(sums.partial.high[column] > most_share * sums.columns.total(column))) return {};
  return {
      {codes::heavy_tails,
       "one sample carries over 3% of its variance, so the error bars of its sensitivity indices may be too small; use "
       "more samples, or an output such as its logarithm"}};
}

// At the stated order, the earlier change is 2^order times the last. Terms of higher order move that a little, and the
// bias allows for them. It does not allow for a lower order, so changes that fall too slowly are doubted sooner.
Doubts examine_order(const PointSums& sums, const Batches& batches, const Series& earlier, const Series& last,
                     double size, double comparisons) {
  if (batches.degrees() < 1) return {one_stream()};
  const double order = sums.plan.options.extrapolate.order;
  Series excess = last;
  excess.divide(portable::exp2(-order));
  excess.add(earlier, -1);
  const bool too_slow = excess.mean * earlier.mean > 0;
  const double allowed = (too_slow ? 0.15 : 0.22) * std::abs(earlier.mean) + (sums.plan.single ? 1e-6 : 1e-12) * size;
  const double by_chance = student_bound(batches.degrees(), 0.02 / comparisons) * batches.full_error(excess);
  if (!(std::abs(excess.mean) > allowed + by_chance)) return {};
  const double ratio = earlier.mean / last.mean;
  const bool scalar = comparisons == 1 && sums.plan.sweep.keys.empty() && ratio > 1 && std::isfinite(ratio);
  return {{codes::wrong_order,
           fmt::format("the changes from level to level do not fall at order {:g}{}, so the limit and its bias may be "
                       "wrong; mend extrapolate.order, or start from more steps",
                       order, scalar ? fmt::format(" but at about {:.1f}", portable::log2(ratio)) : "")}};
}

}  // namespace mc::detail
