// Doubts of what comes from the histogram: quantiles, expected shortfalls and shortest intervals.
#include "../spread/quantiles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "rules.hpp"

namespace mc::detail {
namespace {

/// Whether the quantile's bin, and not the number of samples, limits it, and by an amount that matters.
bool too_coarse(const Distribution& distribution, double p, double sd) {
  const double values = distribution.total(), rank = p * values;
  if (values == 0 || distribution.counted_exactly() || on_sure_atom(distribution, rank)) return false;
  const u32 bin = distribution.bin_of(rank);
  const double width = distribution.width(bin), count = distribution.count(bin);
  if (width > sd / 4 && count > std::max(10.0, values / 2 * std::min(p, 1 - p))) return true;

  if (on_likely_atom(distribution, rank)) return false;

  // Near an end, such as 0, a bin can be narrow beside the sd and yet wide beside the quantile itself.
  const double value = value_at(distribution, rank);
  const double to_end = std::min(value - distribution.least(), distribution.greatest() - value);
  return distribution.rough(bin) && count > std::max(10.0, 4 * std::sqrt(rank * (1 - p))) &&
         width > (std::isfinite(to_end) ? to_end : std::abs(value)) / 20;
}

}  // namespace

Doubts examine_quantile(const Distribution& distribution, double p, const Estimate& estimate) {
  Doubts doubts;
  if (too_coarse(distribution, p, std::sqrt(estimate.variance))) {
    doubts.push_back(
        {codes::coarse_quantile,
         fmt::format("the histogram's bins are too wide to place the {} quantile; trust only its interval", p)});
  }
  // A chain's samples count for less.
  const double samples = distribution.sums.batches.total();
  if (std::min(p, 1 - p) * std::fmin(samples, estimate.effective_samples) < 10) {
    doubts.push_back(
        {codes::thin_quantile,
         fmt::format("fewer than 10 samples lie beyond the {} quantile, so its interval is unreliable", p)});
  }
  if (distribution.by_batch() && distribution.sums.attempts.degrees() < 1) doubts.push_back(one_stream());
  return doubts;
}

Doubts examine_shortfall(const Distribution& distribution, const UpperTail& tail, const Estimate& estimate) {
  const double p = tail.shortfall.p, values = distribution.total();
  if (values == 0) return {};
  if (distribution.by_batch() && distribution.sums.attempts.degrees() < 1) return {one_stream()};
  // At a cap, with nothing above the quantile, it is the values at it that vouch for the result.
  const double worth = std::fmin(1, estimate.effective_samples / values);
  const double count = worth * (tail.farthest > 0 ? tail.count : (1 - p) * values);
  if (count < 2 * least_hits) {
    return {{codes::thin_tail,
             fmt::format("fewer than {} samples lie above the {} quantile, so the error bar of its expected "
                         "shortfall may be too small; use more samples",
                         2 * least_hits, p)}};
  }
  // An exponential excess has a variance of its mean squared, give or take 2 / sqrt(count) of that.
  const double variation = tail.squares * tail.count / (tail.sum * tail.sum) - 1;
  if (tail.farthest * tail.farthest > 0.03 * tail.squares && variation > 1 + 5 / std::sqrt(count)) {
    return {
        {codes::heavy_tails, fmt::format("the values above the {} quantile are heavy-tailed, so the error bar of its "
                                         "expected shortfall may be too small; use more samples",
                                         p)}};
  }
  return {};
}

Doubts examine_shortest(const Distribution& distribution, const Shortest& shortest) {
  const auto [p, low, high] = shortest.interval;
  const double values = distribution.total();
  Doubts doubts;
  if (values == 0) return doubts;
  const auto coarse = [&, length = high - low](double rank) {
    const u32 bin = distribution.bin_of(rank);
    return distribution.width(bin) > length / 20 && distribution.count(bin) > 10 && !on_sure_atom(distribution, rank);
  };
  if (!distribution.counted_exactly() && (coarse(shortest.first_rank + 1) || coarse(shortest.first_rank + p * values)))
    doubts.push_back({codes::coarse_quantile, "the histogram's bins are too wide to place the shortest interval"});
  if (std::min(p, 1 - p) * distribution.sums.batches.total() < 10) {
    doubts.push_back({codes::thin_quantile,
                      "fewer than 10 samples lie outside the shortest interval, or in it, so it is unreliable"});
  }
  return doubts;
}

}  // namespace mc::detail
