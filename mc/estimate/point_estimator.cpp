#include "point_estimator.hpp"

#include <fmt/format.h>

#include <cmath>

#include "../stats/means.hpp"

namespace mc::detail {

void PointEstimator::raise(const std::string& name, const Doubts& doubts) {
  for (const Doubt& doubt : doubts) doubts_.push_back({name, doubt});
}

Output PointEstimator::estimate(const OutputInfo& info, bool distributions) {
  Output output{
      .name = info.name, .help = info.help, .kind = info.kind, .axes = info.axes, .elements = {}, .outside = {}};
  switch (info.kind) {
    case Output::Kind::value:
      estimate_values(info, distributions, output);
      break;
    case Output::Kind::tally:
      estimate_tally(info, output);
      break;
    case Output::Kind::derived:
      output.elements.push_back(estimate_by_batches(sums_, element_series(sums_, info, 0), sums_.batches));
      raise(info.name, examine_derived(sums_, output.elements.front()));
      break;
  }
  return output;
}

void PointEstimator::estimate_values(const OutputInfo& info, bool distributions, Output& output) {
  for (u32 i = 0; i < info.size(); ++i) {
    const u32 column = sums_.layout.column(Role::output, info.first + i);
    const std::string name = info.axes.empty() ? info.name : fmt::format("{}[{}]", info.name, i);
    Estimate& element = output.elements.emplace_back(estimate_value(sums_, column));
    if (sums_.batches.total() > 0) {
      raise(name, examine_value(sums_, column, element));
      add_efficiency(sums_, element);
    }
    if (distributions) add_distribution(column, name, element);
  }
  raise(info.name, examine_controls(sums_));
}

void PointEstimator::estimate_tally(const OutputInfo& info, Output& output) {
  const auto bin = [&](std::size_t i) {
    return estimate_by_batches(sums_, element_series(sums_, info, i), sums_.attempts);
  };
  const std::size_t bins = info.size();
  for (std::size_t i = 0; i < bins; ++i) output.elements.push_back(bin(i));
  // Under, over and NaN for each axis.
  for (std::size_t i = 0; i < 3 * info.axes.size(); ++i) output.outside.push_back(bin(bins + i));
  raise(info.name, examine_tally(sums_, output.elements));
}

void PointEstimator::add_distribution(u32 column, const std::string& name, Estimate& estimate) {
  const Plan& plan = sums_.plan;
  if (!sums_.run.kept.empty()) {
    const std::vector<double>& kept = sums_.run.kept[sums_.point];
    for (std::size_t i = column; i < kept.size(); i += plan.values) estimate.samples.push_back(kept[i]);
  }
  if (!keeps_histograms(plan.options)) return;
  const Distribution distribution(plan, sums_.point, sums_.partial, column);
  if (plan.options.histogram) estimate.histogram = distribution.histogram();
  for (const double p : plan.options.quantiles) {
    estimate.quantiles.push_back(distribution.quantile(p, sums_.batches));
    raise(name, examine_quantile(sums_, distribution, p, estimate));
  }
}

void PointEstimator::add_differences(const OutputInfo& info, const PointSums& first, Output& output) {
  // An output is doubted once, however many of its elements are.
  bool examining = sums_.point > 0 && info.kind != Output::Kind::tally;
  for (std::size_t element = 0; element < output.elements.size(); ++element) {
    const Series base = element_series(first, info, element);
    Series difference = element_series(sums_, info, element);
    difference.mean -= base.mean;
    for (std::size_t batch = 0; batch < base.deviations.size(); ++batch)
      difference.deviations[batch] -= base.deviations[batch];
    output.elements[element].difference = difference.mean;
    output.elements[element].difference_error = sums_.attempts.error(difference);
    if (!examining) continue;
    const Doubts doubts = examine_difference(sums_, difference, std::abs(base.mean) + first.attempts.error(base));
    raise(info.name, doubts);
    examining = doubts.empty();
  }
}

std::vector<double> PointEstimator::covariance() const {
  std::vector<double> matrix;
  for (u32 a = 0; a < sums_.layout.outputs; ++a) {
    for (u32 b = 0; b < sums_.layout.outputs; ++b) matrix.push_back(plain_covariance(sums_, a, b));
  }
  return matrix;
}

}  // namespace mc::detail
