#include "means.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>

#include "../../rng/special_functions.hpp"
#include "replicates.hpp"
#include "weights.hpp"

namespace mc::detail {
namespace {

Estimate estimate_by_batches(const Series& series, const Batches& batches) {
  Estimate estimate;
  set_interval(estimate, series.mean, batches.error(series), student_bound(batches.degrees()));
  return estimate;
}

// The regression line of the output on the controls, read off at the controls' known means. With n samples, slopes b,
// the controls' offsets d from those means, their matrix of scatter C, and f degrees of freedom,
//   mean    = mean of y - b.d
//   error^2 = (sum of squared residuals) / f * (1 / n + d' C^-1 d).
// The last term is the slopes' own uncertainty. Without controls this is the variance over n for independent samples,
// and otherwise the formula in batches.hpp.
double regression_error(const PointSums& sums, u32 column, double degrees) {
  if (degrees < 1) return not_a_number;
  const double residual_variance = sums.regression.residual(column) / degrees;
  return std::sqrt(residual_variance * (1 / sums.batches.total() + sums.regression.leverage(sums.control_offsets)));
}

/// With few hits, or few misses, the normal interval is far off. Clopper and Pearson's is the range of probabilities
/// under which so many hits are not among the 2.5% at either end.
void set_binomial_interval(double hits, double trials, Estimate& estimate) {
  const double rarer = std::min(hits, trials - hits);
  if (rarer >= 50) return;
  // Past 1e9 trials the limits are in proportion to 1 / trials, to a part in 1e7.
  const double capped = std::min(trials, 1e9), scale = capped / trials;
  const double low = rarer > 0 ? scale * BetaDistribution(rarer, capped - rarer + 1).quantile({0.025, 0.975}) : 0;
  const double high = scale * BetaDistribution(rarer + 1, capped - rarer).quantile({0.975, 0.025});
  estimate.low = rarer == hits ? low : 1 - high;
  estimate.high = rarer == hits ? high : 1 - low;
}

void mend_interval_of_indicator(const PointSums& sums, u32 column, Estimate& estimate) {
  const Partial& partial = sums.partial;
  if (never_hit(sums, column)) {
    // Only whole chains are sure to be independent trials.
    const double trials = sums.chains ? static_cast<double>(sums.chains->size()) : sums.batches.total();
    set_binomial_interval(estimate.mean * trials, trials, estimate);
  } else if (sums.independent() && !sums.layout.antithetic && sums.layout.controls == 0 && partial.low[column] == 0 &&
             partial.high[column] == 1 && sums.columns.two_valued(column)) {
    set_binomial_interval(std::round(sums.columns.total(column)), sums.batches.total(), estimate);
  }
}

}  // namespace

// The same correction as in estimate_value, batch by batch.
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

// A bin's mean is its weight over the evaluations of the model, of which an antithetic pair has two.
Series tally_series(const Partial& partial, const Batches& attempts, const Job& job, u32 bin) {
  const double evaluations = job.rules.layout.antithetic ? 2 : 1;
  std::vector<double> weights(attempts.size());
  // Weights of both signs may cancel, so what each addition rounds off is kept, by Knuth's two-sum.
  double total = 0, rounded_off = 0;
  for (std::size_t batch = 0; batch < attempts.size(); ++batch) {
    weights[batch] = tally_weight(partial, batch, bin, job.tally_bins) / evaluations;
    const double next = total + weights[batch], added = next - total;
    rounded_off += (total - (next - added)) + (weights[batch] - added);
    total = next;
  }
  Series series{(total + rounded_off) / attempts.total(), std::move(weights)};
  for (std::size_t batch = 0; batch < attempts.size(); ++batch) {
    if (attempts.count(batch) > 0)
      series.deviations[batch] = series.deviations[batch] / attempts.count(batch) - series.mean;
  }
  return series;
}

bool squares_fit(const PointSums& sums, u32 column) {
  return sums.columns.constant(column) ||
         (!std::isnan(sums.columns.product(column, column)) && !(sums.columns.range(column) < 1e-140));
}

bool never_hit(const PointSums& sums, u32 column) {
  const double value = sums.partial.low[column];
  return sums.plan.traits_of(column).indicator && sums.columns.constant(column) && (value == 0 || value == 1);
}

Estimate estimate_value(const PointSums& sums, u32 column) {
  assert(column < sums.layout.outputs);
  const double degrees =
      (sums.independent() ? sums.batches.total() - 1 : sums.batches.degrees()) - sums.regression.rank();
  const std::vector<double> slopes = sums.regression.slopes(column);
  double mean = sums.columns.mean(column);
  for (u32 i = 0; i < sums.layout.controls; ++i) mean -= slopes[i] * sums.control_offsets[i];

  Estimate estimate;
  estimate.mean = mean;
  if (!squares_fit(sums, column)) return estimate;
  double error = regression_error(sums, column, degrees);
  if (!sums.columns.constant(column)) {
    if (covers_jumps(sums)) error = covering_error(sums, value_series(sums, column), error, value_leap(sums, column));
    error = std::max(error, spacing_at(mean));
  }
  set_interval(estimate, mean, error, student_bound(degrees));
  estimate.variance = sums.plan.weighted ? weighted_variance(sums, column) : plain_covariance(sums, column, column);
  mend_interval_of_indicator(sums, column, estimate);
  return estimate;
}

void add_efficiency(const PointSums& sums, u32 column, Estimate& estimate) {
  const Layout& layout = sums.layout;
  const double count = sums.batches.total();
  // So many independent samples would give this error.
  const double worth = estimate.variance / (estimate.error * estimate.error);
  if (sums.plan.chain()) {
    estimate.effective_samples = worth;
    estimate.autocorrelation_time = count / worth;
  } else if (layout.antithetic || layout.controls > 0 || sums.plan.quasi() || sums.plan.weighted) {
    estimate.variance_reduction = worth / (count * (layout.antithetic ? 2 : 1));
  }
  if (sums.plan.weighted) estimate.effective_samples = effective_samples(sums, column);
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

void estimate_tally(const PointSums& sums, const OutputInfo& info, Output& tally, const BinWatcher& watcher) {
  const std::size_t bins = info.size();
  const auto series_of = [&](std::size_t bin) {
    return tally_series(sums.partial, sums.attempts, sums.job, low_half(info.first + bin));
  };
  tally.elements.reserve(bins);
  for (std::size_t bin = 0; bin < bins; ++bin) {
    const Series series = series_of(bin);
    tally.elements.push_back(estimate_by_batches(series, sums.attempts));
    if (watcher) watcher(tally.elements.back(), series);
  }
  // Under, over and NaN for each axis.
  for (std::size_t i = 0; i < 3 * info.axes.size(); ++i)
    tally.outside.push_back(estimate_by_batches(series_of(bins + i), sums.attempts));
  if (!covers_jumps(sums)) return;

  // The weight at a jump may well be above the mean one.
  const double leap = 2 * tally_leap(tally);
  for (std::size_t bin = 0; bin < bins; ++bin) {
    Estimate& estimate = tally.elements[bin];
    if (estimate.mean == 0) continue;
    const double error = covering_error(sums, series_of(bin), estimate.error, leap, static_cast<double>(bins));
    set_interval(estimate, estimate.mean, error, student_bound(sums.attempts.degrees()));
  }
}

}  // namespace mc::detail
