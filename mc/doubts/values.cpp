// Doubts of an output value's mean.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "../stats/means.hpp"
#include "../stats/replicates.hpp"
#include "rules.hpp"

namespace mc::detail {
namespace {

/// Whether any of a point's legs left a sample out.
bool skipped_some(const PointSums& sums) {
  if (sums.plan.options.on_nonfinite != OnNonfinite::skip) return false;
  for (std::size_t leg = 0; leg < sums.plan.legs.size(); ++leg) {
    if (sums.leg(leg).attempts.total() > sums.leg(leg).batches.total()) return true;
  }
  return false;
}

/// A column's extremes, as distances from its mean in standard deviations.
struct Extremes {
  Extremes(const PointSums& sums, u32 column) : samples(sums.batches.total()) {
    const double mean = sums.columns.mean(column), sd = std::sqrt(sums.columns.product(column, column) / samples);
    std::tie(near, far) =
        std::minmax({(mean - sums.partial.low[column]) / sd, (sums.partial.high[column] - mean) / sd});
  }

  /// The share of the variance that the farthest sample carries.
  [[nodiscard]] double largest_share() const { return far * far / samples; }
  /// If the near end is a value that most samples have, about so many have another. This is exact for equal hits.
  [[nodiscard]] double hits() const { return samples * near * near; }

  /// Whether the far end is no farther than that of a normal's square or of a mild lognormal, in all but about one run
  /// in forty. The limits grow with log(samples) as the largest of such samples does, and were set by simulation.
  [[nodiscard]] bool light_tail() const {
    const double growth = portable::log(samples / 300);
    return far < 9.2 + 1.7 * growth && far / near < 14.5 + 2.2 * growth;
  }

  /// Whether hundreds of hits have a light tail of their own. (far + near) / (near + 1 / near) is the largest hit over
  /// their mean weighted by size, which for h exponential hits is about log(h) / 2; those count as h / 2 equal ones.
  [[nodiscard]] bool light_hits() const {
    return near < 1 && hits() > 300 && (far + near) / (near + 1 / near) < (portable::log(2 * hits()) + 4) / 2;
  }

  double samples, near = 0, far = 0;
};

}  // namespace

Verdict lacks_error(const PointSums& sums, u32 column, const Estimate& estimate) {
  if (sums.batches.total() < 2) return Warning{codes::one_sample, "one sample gives no error bar"};
  if (never_hit(sums, column)) {
    return Warning{codes::no_hits,
                   "every sample gave the same value, so the error is 0; the interval bounds the chance of the other"};
  }
  if (sums.columns.constant(column)) {
    return Warning{
        codes::constant,
        "every sample gave the same value, so the error is 0; an event too rare to have happened yet would not show"};
  }
  if (!squares_fit(sums, column)) {
    return Warning{codes::squares_overflow,
                   "the values' squares are beyond double precision, so there is no error bar; rescale the output"};
  }
  if (std::isnan(estimate.error)) return one_stream();
  return {};
}

Verdict explained_by_controls(const PointSums& sums, u32 column) {
  if (sums.layout.controls == 0) return {};
  const double residual = sums.regression.residual(column);
  const double size = std::max(std::abs(sums.partial.low[column]), std::abs(sums.partial.high[column]));
  const double samples_or_batches = sums.independent() ? sums.batches.total() : sums.batches.degrees();
  const bool single_rounding = sums.plan.single && std::sqrt(residual / samples_or_batches) <= 0x1p-23 * size;
  if (residual > 1e-12 * sums.scatter(column, column) && !single_rounding) return {};
  return Warning{
      codes::exact_control,
      "the controls explain every sample but for rounding, so the error is in effect 0; an event too rare to "
      "have happened yet would not show"};
}

Verdict carried_by_one_sample(const PointSums& sums, u32 column) {
  if (sums.batches.total() < 200) {
    return Warning{
        codes::few_samples,
        "under 200 samples cannot show a skewed or heavy tail, so the error bar may be too small; use more samples"};
  }
  const u32 judged = sums.judged_column(column);
  if (sums.columns.constant(judged)) return {};
  const Extremes extremes(sums, judged);
  // The weights of a good proposal are often skewed, and its pilot has looked at their tail from the other side.
  const bool checked = is_served(sums, column) && extremes.hits() >= 10 * least_hits;
  const double most_share = checked ? 0.15 : 1 / least_hits;
  const bool carried = extremes.largest_share() > most_share && !extremes.light_tail() && !extremes.light_hits();
  // The pilot's slopes leave far more than the run's own only if it met a hit that the run has no match for.
  const bool outdone = sums.layout.controls > 0 && sums.independent() &&
                       sums.regression.residual(column) < sums.columns.product(judged, judged) / 4;
  if (!carried && !outdone) return {};
  return Warning{outdone || extremes.hits() < least_hits ? codes::few_hits : codes::heavy_tails,
                 fmt::format("one sample carries over {:.0f}% of the {}variance (few hits, or heavy tails), "
                             "so the error bar may be too small; use more samples",
                             100 * most_share, sums.layout.controls > 0 ? "residual " : "")};
}

Verdict near_rounding(const PointSums& sums, u32 column, const Estimate& estimate) {
  if (estimate.error <= spacing_at(estimate.mean))
    return Warning{codes::rounding, "the error is below the rounding of the mean, and was raised to that"};
  if (!sums.plan.single) return {};
  // An event's probability is a whole number of the steps in which a draw moves.
  const double step = sums.plan.traits_of(column).fine ? 0x1p-32 : 0x1p-23, range = sums.columns.range(column);
  const bool has_event = sums.columns.two_valued(column) || range > 50 * std::sqrt(estimate.variance);
  if (estimate.error >= 1e-6 * std::abs(estimate.mean) && !(has_event && estimate.error < step * range)) return {};
  return Warning{
      codes::rounding,
      R"(the error is near the rounding of single precision, which it does not include; use precision = "double")"};
}

Doubts examine_value(const PointSums& sums, u32 column, const Estimate& estimate) {
  Doubts doubts;
  note(doubts, lacks_error(sums, column, estimate));
  if (doubts.empty()) note(doubts, explained_by_controls(sums, column));
  if (!doubts.empty()) return doubts;

  note(doubts, carried_by_one_sample(sums, column));
  if (sums.plan.quasi()) {
    const Series series = value_series(sums, column);
    Verdict verdict = tied_replicates(sums.columns.series(column));
    note(doubts, verdict ? std::move(verdict) : hidden_jump(sums, series, estimate.error, value_leap(sums, column), 1));
  }
  if (sums.plan.chain()) {
    const Doubts of_mixing = examine_mixing(sums, column);
    if (doubts.empty() && of_mixing.empty()) note(doubts, carried_by_few_excursions(sums, column));
    doubts.insert(doubts.end(), of_mixing.begin(), of_mixing.end());
  }
  Verdict rounded = near_rounding(sums, column, estimate);
  if (steers_draws(sums.plan.options)) {
    note(doubts, served_by_chance(sums, column));
    if (!rounded) rounded = coarse_uniforms(sums, estimate);
  }
  note(doubts, std::move(rounded));
  return doubts;
}

Doubts examine_controls_and_pairs(const PointSums& sums) {
  Doubts doubts;
  if (sums.layout.antithetic && skipped_some(sums)) {
    doubts.push_back({codes::skip_bias,
                      "each skipped sample took its mirror image with it, finite or not, which may bias the result; "
                      "run without run.antithetic"});
  }
  if (sums.layout.controls > 0 && skipped_some(sums)) {
    doubts.push_back({codes::skip_bias,
                      "a control's known mean is that of all the samples, and some were skipped, which may bias the "
                      "result; run without run.control"});
    // The samples that are left cannot test the stated means.
    return doubts;
  }
  // The error below is that of many independent samples.
  if (sums.plan.chain() || sums.batches.total() < 1000) return doubts;
  for (u32 i = 0; i < sums.layout.controls; ++i) {
    const u32 column = sums.layout.column(Role::control, i);
    const double error = std::sqrt(sums.columns.product(column, column)) / sums.batches.total();
    if (sums.columns.constant(column) || !(std::abs(sums.control_offsets[i]) > 6 * error)) continue;
    doubts.push_back(
        {codes::control_off,
         fmt::format("the control {} is over 6 errors from its stated mean; if that mean is wrong, so is the result",
                     sums.plan.controls[i])});
  }
  return doubts;
}

}  // namespace mc::detail
