#include "means.hpp"

#include <cassert>
#include <cmath>

#include "derived.hpp"

namespace mc::detail {
namespace {

/// The same correction as in estimate_value, batch by batch.
Series value_series(const PointSums& sums, u32 column) {
  Series series = sums.columns.series(column);
  const std::vector<double> slopes = sums.regression.slopes(column);
  for (u32 i = 0; i < sums.layout.controls; ++i) {
    const Series control = sums.columns.series(sums.layout.column(Role::control, i));
    series.mean -= slopes[i] * sums.control_offsets[i];
    for (std::size_t batch = 0; batch < sums.batches.size(); ++batch)
      series.deviations[batch] -= slopes[i] * control.deviations[batch];
  }
  return series;
}

/// A bin's mean is its weight over the evaluations of the model, of which an antithetic pair has two.
Series tally_series(const PointSums& sums, u32 bin) {
  const Batches& attempts = sums.attempts;
  const double evaluations = sums.layout.antithetic ? 2 : 1;
  std::vector<double> weights(attempts.size());
  long double total = 0;
  for (std::size_t batch = 0; batch < attempts.size(); ++batch) {
    weights[batch] = tally_weight(sums.partial, batch, bin, sums.plan.tally_bins) / evaluations;
    total += weights[batch];
  }
  Series series{static_cast<double>(total / attempts.total()), std::move(weights)};
  for (std::size_t batch = 0; batch < attempts.size(); ++batch) {
    if (attempts.count(batch) > 0)
      series.deviations[batch] = series.deviations[batch] / attempts.count(batch) - series.mean;
  }
  return series;
}

Series derived_series(const PointSums& sums, const OutputInfo& info) {
  const std::vector<OutputInfo>& outputs = sums.plan.outputs;
  std::vector<Series> named(outputs.size());
  std::vector<const Series*> inputs(outputs.size());
  const ParsedFormula formula = parse_derived(sums.plan, sums.point, info);
  for (const Instruction& instruction : formula.program) {
    if (instruction.operation != Operation::variable) continue;
    const u32 i = instruction.variable;
    named[i] = value_series(sums, outputs[i].first);
    inputs[i] = &named[i];
  }
  return jackknife(formula, inputs, sums.batches);
}

}  // namespace

double degrees_of_freedom(const PointSums& sums) {
  return (sums.independent() ? sums.batches.total() - 1 : sums.batches.degrees()) - sums.regression.rank();
}

// The regression line of the output on the controls, read off at the controls' known means. With n samples, slopes b,
// the controls' offsets d from those means, their matrix of scatter C, and f degrees of freedom,
//   mean    = mean of y - b.d
//   error^2 = (sum of squared residuals) / f * (1 / n + d' C^-1 d).
// The last term is the slopes' own uncertainty. Without controls this is the variance over n for independent samples,
// and otherwise the formula in batches.hpp.
Estimate estimate_value(const PointSums& sums, u32 column) {
  assert(column < sums.layout.outputs);
  const double count = sums.batches.total(), degrees = degrees_of_freedom(sums);
  const std::vector<double> slopes = sums.regression.slopes(column);
  double mean = sums.columns.mean(column);
  for (u32 i = 0; i < sums.layout.controls; ++i) mean -= slopes[i] * sums.control_offsets[i];
  double error = not_a_number;
  if (degrees >= 1) {
    const double residual_variance = sums.regression.residual(column) / degrees;
    error = std::sqrt(residual_variance * (1 / count + sums.regression.leverage(sums.control_offsets)));
  }
  Estimate estimate;
  set_interval(estimate, mean, error, sums.bound(degrees));
  estimate.variance = plain_covariance(sums, column, column);
  return estimate;
}

void add_efficiency(const PointSums& sums, Estimate& estimate) {
  const Layout& layout = sums.layout;
  const double count = sums.batches.total();
  // So many independent samples would give this error.
  const double worth = estimate.variance / (estimate.error * estimate.error);
  if (sums.plan.chain()) {
    estimate.effective_samples = worth;
    estimate.autocorrelation_time = count / worth;
  } else if (layout.antithetic || layout.controls > 0 || sums.plan.quasi()) {
    estimate.variance_reduction = worth / (count * (layout.antithetic ? 2 : 1));
  }
}

// A pair's two evaluations are its mean plus and minus h, half their difference. Over both halves the cross terms
// cancel, so the covariance is that of the means plus the mean of h_a h_b.
double plain_covariance(const PointSums& sums, u32 a, u32 b) {
  const double count = sums.batches.total();
  if (count < 2) return not_a_number;
  const ColumnSums& columns = sums.columns;
  const double of_means = columns.product(a, b) / (count - 1);
  if (!sums.layout.antithetic) return of_means;
  const u32 half_a = sums.layout.column(Role::mirror_output, a), half_b = sums.layout.column(Role::mirror_output, b);
  return of_means + columns.product(half_a, half_b) / count + columns.mean(half_a) * columns.mean(half_b);
}

Series element_series(const PointSums& sums, const OutputInfo& info, std::size_t element) {
  switch (info.kind) {
    case Output::Kind::value:
      return value_series(sums, low_half(info.first + element));
    case Output::Kind::tally:
      return tally_series(sums, low_half(info.first + element));
    case Output::Kind::derived:
      break;
  }
  return derived_series(sums, info);
}

Estimate estimate_by_batches(const PointSums& sums, const Series& series, const Batches& batches) {
  Estimate estimate;
  set_interval(estimate, series.mean, batches.error(series), sums.bound(batches.degrees()));
  return estimate;
}

}  // namespace mc::detail
