#include "diagnostics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "../stats/chains.hpp"
#include "../stats/means.hpp"

namespace mc::detail {
namespace {

/// With fewer effective hits than this, 95% intervals cover as little as 70%.
constexpr double least_hits = 50;

Doubt blocking(const char* code, std::string text) { return {{code, std::move(text)}, true}; }
Doubt advisory(const char* code, std::string text) { return {{code, std::move(text)}, false}; }

Doubt one_stream() {
  return blocking(codes::one_stream,
                  "this error bar needs several streams or chains; raise samples or chains, or lower "
                  "rng.samples_per_stream");
}

/// Why a value has no error bar to speak of, if that is so.
std::optional<Doubt> lacks_error(const PointSums& sums, u32 column, Estimate& estimate) {
  if (sums.batches.total() < 2) return blocking(codes::one_sample, "one sample gives no error bar");
  if (sums.columns.constant(column)) {
    return blocking(
        codes::constant,
        "every sample gave the same value, so the error is 0; an event too rare to have happened yet would not show");
  }
  const double range = sums.partial.high[column] - sums.partial.low[column];
  if (std::isnan(sums.columns.product(column, column)) || range < 1e-140) {
    set_interval(estimate, estimate.mean, not_a_number, 0);
    estimate.variance = not_a_number;
    return blocking(codes::squares_overflow,
                    "the values' squares are beyond double precision, so there is no error bar; rescale the output");
  }
  if (std::isnan(estimate.error)) return one_stream();
  return {};
}

/// For an event of probability p with so many hits, the share of the squares that one sample carries is (1 - p) / hits.
/// With controls it is the residual that makes the error.
void check_hits(const PointSums& sums, u32 column, Doubts& doubts) {
  const bool controlled = sums.layout.controls > 0;
  const bool explained = controlled && sums.regression.residual(column) <= 1e-12 * sums.scatter(column, column);
  if (explained) return;
  const double share = sums.columns.largest_share(controlled ? sums.layout.column(Role::residual, column) : column);
  if (!(share * least_hits > 1)) return;
  doubts.push_back(blocking(codes::few_hits,
                            fmt::format("one sample carries over {:.0f}% of the {}variance (few hits, or heavy tails), "
                                        "so the error bar may be too small; use more samples",
                                        100 / least_hits, controlled ? "residual " : "")));
}

/// If over half of the replicates share a mean, it is their median.
void check_sobol_ties(const PointSums& sums, u32 column, Doubts& doubts) {
  std::vector<double> sorted = sums.columns.series(column).deviations;
  std::ranges::sort(sorted);
  const auto ties = static_cast<std::size_t>(std::ranges::count(sorted, sorted[sorted.size() / 2]));
  if (2 * ties > sorted.size()) {
    doubts.push_back(
        blocking(codes::sobol_ties, "most Sobol replicates gave the same mean, so the error bar is unreliable"));
  }
}

void check_warmup(const PointSums& sums, u32 column, Doubts& doubts) {
  if (sums.run.steps == sums.plan.options.warmup + 1) {
    doubts.push_back(
        advisory(codes::measured_once,
                 "each chain was measured only once, so a warm-up that is too short would not show; raise samples"));
  } else if (still_warming(sums.run, sums.job, sums.point, column)) {
    doubts.push_back(advisory(
        codes::warming_up,
        "early and late means differ, so the chains were still warming up and the result is biased; raise warmup"));
  }
}

void check_rounding(const PointSums& sums, Estimate& estimate, Doubts& doubts) {
  const double size = std::abs(estimate.mean), ulp = std::nextafter(size, infinity) - size;
  if (estimate.error < ulp) {
    set_interval(estimate, estimate.mean, ulp, sums.bound(degrees_of_freedom(sums)));
    doubts.push_back(advisory(codes::rounding, "the error is below the rounding of the mean, and was raised to that"));
  } else if (sums.plan.single && estimate.error < 1e-6 * size) {
    doubts.push_back(advisory(
        codes::rounding,
        R"(the error is near the rounding of single precision, which it does not include; use precision = "double")"));
  }
}

}  // namespace

Doubts examine_value(const PointSums& sums, u32 column, Estimate& estimate) {
  if (auto doubt = lacks_error(sums, column, estimate)) return {std::move(*doubt)};
  Doubts doubts;
  check_hits(sums, column, doubts);
  if (sums.plan.quasi()) check_sobol_ties(sums, column, doubts);
  if (sums.plan.chain()) check_warmup(sums, column, doubts);
  check_rounding(sums, estimate, doubts);
  return doubts;
}

Doubts examine_controls(const PointSums& sums) {
  Doubts doubts;
  // The error below is that of many independent samples.
  if (sums.plan.chain() || sums.batches.total() < 1000) return doubts;
  for (u32 i = 0; i < sums.layout.controls; ++i) {
    const u32 column = sums.layout.column(Role::control, i);
    const double error = std::sqrt(sums.columns.product(column, column)) / sums.batches.total();
    if (sums.columns.constant(column) || !(std::abs(sums.control_offsets[i]) > 6 * error)) continue;
    doubts.push_back(advisory(
        codes::control_off,
        fmt::format("the control {} is over 6 errors from its stated mean; if that mean is wrong, so is the result",
                    sums.plan.controls[i])));
  }
  return doubts;
}

Doubts examine_quantile(const PointSums& sums, const Distribution& distribution, double p, const Estimate& estimate) {
  Doubts doubts;
  if (distribution.too_coarse(p, std::sqrt(estimate.variance))) {
    doubts.push_back(advisory(
        codes::coarse_quantile,
        fmt::format("the histogram's bins are too wide to place the {} quantile; trust only its interval", p)));
  }
  if (std::min(p, 1 - p) * sums.batches.total() < 10) {
    doubts.push_back(
        advisory(codes::thin_quantile,
                 fmt::format("fewer than 10 samples lie beyond the {} quantile, so its interval is unreliable", p)));
  }
  return doubts;
}

Doubts examine_derived(const PointSums& sums, const Estimate& estimate) {
  if (sums.batches.total() == 0 || std::isfinite(estimate.error)) return {};
  if (sums.batches.degrees() < 1) return {one_stream()};
  return {blocking(codes::not_finite, "its formula is not finite at these means")};
}

Doubts examine_tally(const PointSums& sums, const std::vector<Estimate>& bins) {
  // A bin with h equal hits has (mean / error)^2 = h.
  const auto thin = std::ranges::count_if(bins, [](const Estimate& bin) {
    return bin.mean != 0 && !(least_hits * bin.error * bin.error <= bin.mean * bin.mean);
  });
  if (thin == 0 || sums.attempts.total() == 0) return {};
  return {blocking(codes::thin_bins,
                   fmt::format("{} of {} bins have few hits (errors over 14%), so their error bars may be too small",
                               thin, bins.size()))};
}

Doubts examine_difference(const PointSums& sums, const Series& difference, double size) {
  const Batches& batches = sums.attempts;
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
  return {advisory(codes::few_differ,
                   "few samples or none differ from the first point, so the difference's error bar may be too small")};
}

}  // namespace mc::detail
