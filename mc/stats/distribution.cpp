#include "distribution.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <numeric>

#include "../../kernels/work/axes.hpp"

namespace mc::detail {

Distribution::Distribution(const Plan& plan, std::size_t point, const Partial& partial, u32 column)
    : before_(histogram_size + 1) {
  const HistogramCore& core = plan.points[point].histogram_cores[column];
  edges_ = core.edges();
  whole_numbers_ = core.unit_bins();
  const std::size_t per_batch = std::size_t{plan.values} * histogram_size;
  for (std::size_t first = std::size_t{column} * histogram_size; first < partial.histograms.size();
       first += per_batch) {
    by_batch_.emplace_back(&partial.histograms[first], histogram_size);
    for (u32 bin = 0; bin < histogram_size; ++bin) before_[bin + 1] += by_batch_.back()[bin];
  }
  std::partial_sum(before_.begin(), before_.end(), before_.begin());
  if (!plan.options.antithetic) {  // otherwise the extremes are those of the pairs' means
    least_ = partial.low[column];
    greatest_ = partial.high[column];
    whole_numbers_ = whole_numbers_ && least_ == std::floor(least_) && greatest_ == std::floor(greatest_);
  }
}

u32 Distribution::bin_of(double rank) const {
  assert(rank >= 1);
  return low_half(std::ranges::lower_bound(before_, static_cast<u64>(rank)) - before_.begin() - 1);
}

double Distribution::lower_edge(u32 bin) const { return bin == 0 ? least_ : std::max(least_, edges_[bin - 1]); }
double Distribution::upper_edge(u32 bin) const {
  return bin > histogram_bins ? greatest_ : std::min(greatest_, edges_[bin]);
}

double Distribution::scatter(u32 bin, const Batches& batches) const {
  Series share{static_cast<double>(before_[bin + 1]) / batches.total(), std::vector<double>(batches.size())};
  for (std::size_t batch = 0; batch < batches.size(); ++batch) {
    const double up_to = std::accumulate(by_batch_[batch].begin(), by_batch_[batch].begin() + bin + 1, 0.0);
    if (batches.count(batch) > 0) share.deviations[batch] = up_to / batches.count(batch) - share.mean;
  }
  return batches.error(share);
}

Quantile Distribution::quantile(double p, const Batches& batches) const {
  const auto values = static_cast<double>(before_.back());
  if (values == 0) return {p, not_a_number, not_a_number, not_a_number};
  // The value of rank ceil(p n), placed within its bin as if the bin's values were spread evenly.
  const u32 bin = bin_of(std::max(1.0, std::ceil(p * values)));
  const double inside =
      (p * values - static_cast<double>(before_[bin])) / static_cast<double>(before_[bin + 1] - before_[bin]);
  double value = lower_edge(bin) + inside * (upper_edge(bin) - lower_edge(bin));
  if (whole_numbers_ && upper_edge(bin) - lower_edge(bin) <= 1)
    value = std::clamp(std::floor(edges_[bin - 1]) + 1, least_, greatest_);

  // The share of samples below the true quantile is binomial, or for chains as wide as the batches show. So the
  // interval runs between the ranks (p - reach) n and (p + reach) n + 1, rounded outward to edges.
  double reach = 1.96 * std::sqrt(p * (1 - p) / batches.total());
  if (by_batch_.size() > 1) {
    const double across = std::max(scatter(bin, batches), bin > 0 ? scatter(bin - 1, batches) : 0);
    reach = std::max(student_bound(batches.degrees()) * across, reach);
  }
  const double first = std::floor((p - reach) * values), last = std::ceil((p + reach) * values) + 1;
  return {p, value, first >= 1 ? lower_edge(bin_of(first)) : not_a_number,
          last <= values ? upper_edge(bin_of(last)) : not_a_number};
}

bool Distribution::too_coarse(double p, double sd) const {
  const auto values = static_cast<double>(before_.back());
  if (values == 0 || whole_numbers_) return false;
  const u32 bin = bin_of(std::max(1.0, std::ceil(p * values)));
  return upper_edge(bin) - lower_edge(bin) > sd / 4 &&
         static_cast<double>(before_[bin + 1] - before_[bin]) > std::max(10.0, values / 2 * std::min(p, 1 - p));
}

Histogram Distribution::histogram() const {
  constexpr u32 bins = 64, core_begin = histogram_tail + 1, core_end = core_begin + histogram_core;
  const u64 total = before_.back();
  u32 first = total > 0 ? std::clamp(bin_of(1), core_begin, core_end - 1) : core_begin;
  const u32 last = total > 0 ? std::clamp(bin_of(static_cast<double>(total)), first, core_end - 1) : first;
  const u32 merged = divide_up(last + 1 - first, bins);
  first = std::min(first, core_end - merged * bins);
  Histogram histogram{{}, {}, before_[first], total - before_[first + merged * bins]};
  for (u32 i = 0, bin = first; i <= bins; ++i, bin += merged) {
    histogram.edges.push_back(edges_[bin - 1]);
    if (i < bins) histogram.counts.push_back(before_[bin + merged] - before_[bin]);
  }
  return histogram;
}

}  // namespace mc::detail
