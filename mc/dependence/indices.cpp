#include "indices.hpp"

#include <algorithm>

#include "../../kernels/sampler/pick_freeze.hpp"
#include "combination.hpp"

namespace mc::detail {

Doubts add_indices(const PointSums& sums, u32 value, Estimate& estimate) {
  const Plan& plan = sums.plan;
  const std::vector<u32> indexed = plan.indexed_values();
  const u32 groups = low_half(plan.groups.size());
  const u32 first =
      plan.values + low_half(std::ranges::find(indexed, value) - indexed.begin()) * IndexColumns{groups}.size();
  std::vector<Series> inputs{
      {}, sums.columns.series(first + IndexColumns::square), sums.columns.series(first + IndexColumns::mean)};
  const auto share_of_variance = [](const std::vector<double>& means) {
    return means[0] / (means[1] - means[2] * means[2]);
  };

  Doubts doubts = examine_variance(sums, first + IndexColumns::square);
  const auto index_of = [&](u32 column, bool examined) {
    inputs[0] = sums.columns.series(first + column);
    const Series series = jackknife(share_of_variance, inputs, sums.batches);
    if (examined && doubts.empty() && !sums.columns.constant(first + column))
      doubts = examine_combination(sums, sums.batches, series, "sensitivity index", groups);
    return Estimate::Value{series.mean, widened_error(sums, sums.batches, series)};
  };
  // The first-order column is 0 wherever the total one is, so what is wrong with either shows in the latter.
  for (u32 group = 0; group < groups; ++group) {
    estimate.sensitivity.push_back({plan.groups[group], index_of(IndexColumns::first(group), false),
                                    index_of(IndexColumns::total(group), true),
                                    plan.points[sums.point].input_sds[group]});
  }
  return doubts;
}

}  // namespace mc::detail
