#include "weights.hpp"

#include <algorithm>

#include "../../kernels/sampler/weighted.hpp"

namespace mc::detail {
namespace {

double kish_size(const PointSums& sums, u32 column) {
  const double count = sums.batches.total(), mean = sums.columns.mean(column);
  return mean == 0 ? 0 : count / (1 + sums.columns.product(column, column) / count / mean / mean);
}

}  // namespace

double weighted_square(const PointSums& sums, u32 value) {
  return sums.columns.mean(WeightedColumns{sums.plan.values}.square(value));
}

double weighted_variance(const PointSums& sums, u32 value) {
  const double mean = sums.columns.mean(value), weight = sums.columns.mean(WeightedColumns{sums.plan.values}.weight());
  const double square = weighted_square(sums, value), variance = square - mean * mean * (2 - weight);
  // The squares were rounded before they were summed.
  return variance > (sums.plan.single ? 1e-6 : 1e-14) * square || square == 0 ? variance : not_a_number;
}

double effective_samples(const PointSums& sums) { return kish_size(sums, WeightedColumns{sums.plan.values}.weight()); }

double effective_samples(const PointSums& sums, u32 value) {
  const Plan& plan = sums.plan;
  const auto trained = std::ranges::find(plan.outputs, plan.options.importance.output, &OutputInfo::name);
  return trained != plan.outputs.end() && trained->first == value ? kish_size(sums, value) : effective_samples(sums);
}

}  // namespace mc::detail
