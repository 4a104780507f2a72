// Doubts of results whose samples have weights. Importance sampling fails by giving a small error round a wrong number,
// where some part of the answer lies in a place that the proposal hardly goes to.
#include "../stats/weights.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "../../kernels/sampler/weighted.hpp"
#include "rules.hpp"
#include "tallies.hpp"

namespace mc::detail {
namespace {

const Training& training_of(const PointSums& sums) { return sums.plan.points[sums.point].training; }

/// The samples that the proposal leaves to plain sampling. They go everywhere.
double plain_samples(const PointSums& sums) { return sums.batches.total() * training_of(sums).proposal.plain_share(); }

bool among(const std::vector<u32>& values, u32 value) { return std::ranges::count(values, value) > 0; }

/// Whether a tail of this probability is one that the proposal was made for, or that plain samples reach.
bool tail_is_sampled(const PointSums& sums, u32 value, double probability, bool upper) {
  const Training& training = training_of(sums);
  return !is_steered(sums) || probability * plain_samples(sums) >= 10 || among(training.served, value) ||
         among(upper ? training.falling : training.rising, value);
}

Warning untrained(const PointSums& sums, const std::string& what) {
  return {codes::untrained,
          fmt::format("{} rests on samples that were drawn for {}, and would miss any part of it that lies elsewhere; "
                      "train for it in a run of its own",
                      what, sums.plan.options.importance.output)};
}

// Weights that undo a change of distribution average 1, and a likelihood's need not. Those of draws from a far tail
// alone add up to that tail, and serve the quantiles within it.
Verdict unnormalised(const PointSums& sums, double tail) {
  const double mean = sums.columns.mean(WeightedColumns{sums.plan.values}.weight()), worth = effective_samples(sums);
  if (worth < 100 || std::abs(mean - 1) < 6 * mean / std::sqrt(worth) || (mean < 1 && tail < 1e-3)) return {};
  return Warning{codes::unnormalised,
                 fmt::format("the weights average {:.4g}, and its quantiles and expected shortfall take them to "
                             "average 1; divide them by that",
                             mean)};
}

}  // namespace

bool is_steered(const PointSums& sums) { return !training_of(sums).proposal.shares.empty(); }

bool is_served(const PointSums& sums, u32 value) { return is_steered(sums) && among(training_of(sums).served, value); }

Verdict failed_proposal(const PointSums& sums) {
  if (!training_of(sums).doubted) return {};
  return Warning{
      codes::poor_proposal,
      fmt::format("the pilot could not find a proposal that covers all of {}, so the results may miss a "
                  "part of it, whatever their error bars say; raise importance.pilot, or give a better score",
                  sums.plan.options.importance.output)};
}

// Plain samples would give a value m^2 / E[y^2] hits each. If those that the proposal leaves have few, and it is light
// samples that carry the value, then all that is known of it is from around the trained output.
Verdict served_by_chance(const PointSums& sums, u32 value) {
  const Training& training = training_of(sums);
  if (!is_steered(sums) || among(training.served, value)) return {};
  const double mean = sums.columns.mean(value), square = weighted_square(sums, value);
  const double usual_weight = (sums.columns.product(value, value) / sums.batches.total() + mean * mean) / square;
  if (usual_weight > 0.5 || plain_samples(sums) * mean * mean / square >= least_hits) return {};
  return untrained(sums, "its mean");
}

// A score is taken to be about 1.
Verdict bins_served_by_chance(const PointSums& sums, const Output& tally) {
  const auto rare = std::ranges::count_if(tally.elements, [&](const Estimate& bin) {
    const double size = std::abs(bin.mean);
    return size * plain_samples(sums) < least_hits && least_hits * bin.error * bin.error < size * size;
  });
  if (!is_steered(sums) || rare == 0) return {};
  return Warning{codes::untrained,
                 fmt::format("{} of {} bins rest on samples that were drawn for {}, and miss any part that lies where "
                             "that is 0",
                             rare, tally.elements.size(), sums.plan.options.importance.output)};
}

// A uniform has steps of 2^-24 or 2^-53 near 1, which may be much of the tail that the proposal went to.
Verdict coarse_uniforms(const PointSums& sums, const Estimate& estimate) {
  const double step = sums.plan.single ? 0x1p-24 : 0x1p-53, shift = training_of(sums).highest_shift;
  if (shift == 0 || step / normal_tail(shift) < estimate.error / std::abs(estimate.mean) / 2) return {};
  return Warning{codes::rounding,
                 fmt::format("the proposal takes a uniform so near 1 that its rounding matters; {}use 1 - u, an "
                             "exponential or a normal in its place",
                             sums.plan.single ? R"(use precision = "double", or )" : "")};
}

Doubts examine_weighted_quantile(const PointSums& sums, u32 value, const Quantile& quantile, const Series& tail) {
  const double p = quantile.p;
  if (sums.attempts.degrees() < 1) return {one_stream()};
  if (const Verdict doubt = unnormalised(sums, std::min(p, 1 - p))) return {*doubt};
  if (!tail_is_sampled(sums, value, std::min(p, 1 - p), p > 0.5))
    return {untrained(sums, fmt::format("its {} quantile", p))};
  if (std::isfinite(quantile.high - quantile.low) && judge_weight(sums, tail) == nullptr) return {};
  return {{codes::thin_quantile,
           fmt::format("few samples carry the weight beyond the {} quantile, so its interval is unreliable", p)}};
}

Doubts examine_weighted_shortfall(const PointSums& sums, u32 value, const Estimate::Shortfall& shortfall,
                                  const Series& excess) {
  const double p = shortfall.p;
  if (sums.attempts.degrees() < 1) return {one_stream()};
  if (const Verdict doubt = unnormalised(sums, 1 - p)) return {*doubt};
  if (!tail_is_sampled(sums, value, (1 - p) / 10, true))
    return {untrained(sums, fmt::format("its expected shortfall at {}", p))};
  // At a cap there is no excess.
  if (std::isfinite(shortfall.value + shortfall.error) && (excess.mean == 0 || judge_weight(sums, excess) == nullptr))
    return {};
  return {{codes::thin_tail, fmt::format("few samples carry the weight above the {} quantile, so the error bar of its "
                                         "expected shortfall may be too small; use more samples",
                                         p)}};
}

Doubts examine_weighted_shortest(const PointSums& sums, const Estimate::Interval& interval) {
  // The sum of all the weights enters, so it takes so many effective samples on either side.
  const double worth = effective_samples(sums);
  if (std::isfinite(interval.high - interval.low) && std::min(interval.p, 1 - interval.p) * worth >= 10) return {};
  return {{codes::thin_quantile,
           "fewer than 10 effective samples lie outside the shortest interval, or in it, so it is unreliable"}};
}

}  // namespace mc::detail
