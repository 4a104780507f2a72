#include "distribution.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <numeric>

#include "../../kernels/work/axes.hpp"

namespace mc::detail {
namespace {

const Support& support_of(const PointSums& sums, u32 column) {
  static const Support unknown;
  const std::vector<Support>& supports = sums.plan.points[sums.point].supports;
  return supports.empty() ? unknown : supports[column];
}

/// The step that the pilot saw, or else 1, if the run's extremes and its total bear that out; otherwise 0.
double confirmed_step(const PointSums& sums, u32 column, double seen) {
  if (seen == 0) return 0;
  // With antithetic pairs the sums are of the pairs' means, so twice each is a sum of values.
  const double values = sums.layout.antithetic ? 2 : 1, total = values * sums.columns.total(column);
  for (const double step : {seen, 1.0}) {
    const auto multiple = [&](double x) { return std::fmod(values * x, step) == 0; };
    const bool total_fits =
        std::abs(total) > 0x1p50 || std::abs(std::remainder(total, step)) <= 0x1p-51 * std::abs(total);
    if (multiple(sums.partial.low[column]) && multiple(sums.partial.high[column]) && total_fits) return step;
  }
  return 0;
}

}  // namespace

Distribution::Distribution(const PointSums& point_sums, u32 value)
    : sums(point_sums),
      column(value),
      support_(support_of(sums, column)),
      before_(histogram_size + 1),
      mean_(sums.columns.mean(column)) {
  const Partial& partial = sums.partial;
  const HistogramCore& core = sums.plan.points[sums.point].histogram_cores[column];
  edges_ = core.edges();
  unit_bins_ = core.unit_bins();
  step_ = confirmed_step(sums, column, unit_bins_ ? 1 : support_.step);
  const std::vector<u32>& counted = sums.job.histograms;
  const std::size_t per_batch = counted.size() * histogram_size;
  const std::size_t histogram = std::ranges::lower_bound(counted, column) - counted.begin();
  for (std::size_t first = histogram * histogram_size; first < partial.histograms.size(); first += per_batch) {
    by_batch_.emplace_back(&partial.histograms[first], histogram_size);
    for (u32 bin = 0; bin < histogram_size; ++bin) before_[bin + 1] += by_batch_.back()[bin];
  }
  std::partial_sum(before_.begin(), before_.end(), before_.begin());
  if (!sums.layout.antithetic) {  // otherwise the extremes are those of the pairs' means
    least_ = partial.low[column];
    greatest_ = partial.high[column];
  }
}

u32 Distribution::bin_of(double rank) const {
  assert(total() > 0);
  const auto whole = static_cast<u64>(std::clamp(std::ceil(rank), 1.0, total()));
  return low_half(std::ranges::lower_bound(before_, std::min(whole, before_.back())) - before_.begin() - 1);
}

double Distribution::lower_edge(u32 bin) const { return bin == 0 ? least_ : std::max(least_, edges_[bin - 1]); }
double Distribution::upper_edge(u32 bin) const {
  return bin > histogram_bins ? greatest_ : std::min(greatest_, edges_[bin]);
}

double Distribution::density(u32 bin) const {
  return bin < histogram_size && width(bin) > 0 ? count(bin) / width(bin) : not_a_number;
}

bool Distribution::rough(u32 bin) const { return !(density(bin) <= 2 * std::fmin(density(bin - 1), density(bin + 1))); }

std::span<const Atom> Distribution::atoms(u32 bin) const {
  const auto first_from = [&](u32 edge) {
    return std::ranges::lower_bound(support_.atoms, edges_[edge], {}, &Atom::value);
  };
  auto begin = bin > 0 ? first_from(bin - 1) : support_.atoms.begin();
  auto end = bin <= histogram_bins ? first_from(bin) : support_.atoms.end();
  // The run may not have met one, or another back end may round it otherwise.
  while (begin != end && begin->value < least_) ++begin;
  while (begin != end && std::prev(end)->value > greatest_) --end;
  return {begin, end};
}

Series Distribution::series(u32 first, std::span<const double> weights) const {
  const Batches& batches = sums.attempts;
  Series series{0, std::vector<double>(batches.size())};
  for (std::size_t batch = 0; batch < batches.size(); ++batch) {
    series.deviations[batch] =
        std::inner_product(weights.begin(), weights.end(), by_batch_[batch].begin() + first, 0.0);
    series.mean += series.deviations[batch];
  }
  series.mean /= batches.total();
  for (std::size_t batch = 0; batch < batches.size(); ++batch) {
    if (batches.count(batch) > 0)
      series.deviations[batch] = series.deviations[batch] / batches.count(batch) - series.mean;
  }
  return series;
}

Histogram Distribution::histogram() const {
  constexpr u32 bins = 64, core_begin = histogram_tail + 1, core_end = core_begin + histogram_core;
  const u64 values = before_.back();
  u32 first = values > 0 ? std::clamp(bin_of(1), core_begin, core_end - 1) : core_begin;
  const u32 last = values > 0 ? std::clamp(bin_of(total()), first, core_end - 1) : first;
  const u32 merged = divide_up(last + 1 - first, bins);
  first = std::min(first, core_end - merged * bins);
  Histogram histogram{{}, {}, before_[first], values - before_[first + merged * bins]};
  for (u32 i = 0, bin = first; i <= bins; ++i, bin += merged) {
    histogram.edges.push_back(edges_[bin - 1]);
    if (i < bins) histogram.counts.push_back(before_[bin + merged] - before_[bin]);
  }
  return histogram;
}

}  // namespace mc::detail
