// Doubts of what is worked out from several means: formulas, and differences between points.
#include <algorithm>
#include <array>
#include <cmath>

#include "../stats/means.hpp"
#include "rules.hpp"

namespace mc::detail {
namespace {

// The error of a formula is that of its tangent. So its inputs are moved the way in which they most likely go when it
// is two errors off, each by 2 cov(input, formula) / error. The formula should then move by two errors, give or take a
// half.
bool bends(const PointSums& sums, const OutputInfo& info) {
  const Batches& batches = sums.batches;
  const DerivedInputs inputs(sums, info);
  const Series series = inputs.jackknife_series(batches);
  const double error = batches.error(series);
  if (!(error > 1e-12 * std::abs(series.mean))) return false;
  return std::ranges::any_of(std::array{-2.0, 2.0}, [&](double errors) {
    const double moved = inputs.moved([&](u32 i) {
      return errors * batches.product(inputs.series[i], series) / (batches.degrees() * batches.total() * error);
    });
    return !(std::abs(moved - series.mean - errors * error) <= error / 2);
  });
}

}  // namespace

Doubts examine_derived(const PointSums& sums, const OutputInfo& info, const Estimate& estimate) {
  Doubts doubts;
  if (sums.batches.total() == 0) return doubts;
  if (sums.batches.degrees() < 1) {
    doubts.push_back(one_stream());
  } else if (!std::isfinite(estimate.error)) {
    doubts.push_back({codes::not_finite, "its formula is not finite at these means"});
  } else if (bends(sums, info)) {
    doubts.push_back(
        {codes::bent_formula,
         "its formula bends within the errors of its inputs, as a ratio does near a pole, so the error bar is "
         "unreliable; use more samples"});
  }
  for (const u32 input : DerivedInputs(sums, info).named) {
    const u32 column = sums.plan.outputs[input].first;
    for (const Warning& doubt : examine_value(sums, column, estimate_value(sums, column)))
      doubts.push_back({doubt.code, ""});
  }
  for (const Warning& doubt : examine_controls(sums)) doubts.push_back({doubt.code, ""});
  return doubts;
}

Doubts examine_difference(const Batches& batches, const Series& difference, double size) {
  if (batches.degrees() < 1) return {one_stream()};
  double ties = 0, largest = 0;
  for (std::size_t batch = 0; batch < batches.size(); ++batch) {
    const double deviation = difference.deviations[batch];
    ties += batches.count(batch) > 0 && std::abs(difference.mean + deviation) <= 1e-13 * size ? 1 : 0;
    largest = std::max(largest, batches.count(batch) * deviation * deviation);
  }
  const bool most_tie = 2 * ties > batches.degrees() + 1;
  // Among 32 normal batches, chance gives one half of the scatter about once in 10,000 times.
  const bool one_carries = batches.degrees() >= 31 && 2 * largest > batches.product(difference, difference);
  if (!most_tie && !one_carries) return {};
  return {{codes::few_differ,
           "few samples or none differ from the first point, so the difference's error bar may be too small"}};
}

}  // namespace mc::detail
