#include "weighted_distribution.hpp"

#include <algorithm>
#include <cmath>

#include "../../kernels/sampler/weighted_bins.hpp"
#include "../stats/means.hpp"

namespace mc::detail {
namespace {

/// A point whose pilot has yet to run has no axes, and no samples.
const WeightedAxis& axis_of(const PlanPoint& point, u32 value) {
  static const WeightedAxis none{.edges = {}, .low = 0, .width = 1};
  return point.weighted_axes.empty() ? none : point.weighted_axes[value];
}

}  // namespace

WeightedDistribution::WeightedDistribution(const PointSums& sums, u32 value)
    : sums_(sums), axis_(axis_of(sums.plan.points[sums.point], value)), edges_(axis_.all_edges()) {
  const std::vector<u32> counted = sums.plan.spread_values();
  const u32 first = sums.plan.tally_bins +
                    low_half(std::ranges::lower_bound(counted, value) - counted.begin()) * WeightedBins::tally_bins;
  for (u32 bin = 0; bin < WeightedBins::bins; ++bin) {
    weights_.push_back(tally_series(sums.partial, sums.attempts, sums.job, first + bin));
    moments_.push_back(tally_series(sums.partial, sums.attempts, sums.job, first + WeightedBins::bins + bin));
  }
}

bool WeightedDistribution::atom(u32 bin) const {
  return moments_[bin].mean == 0 && std::isfinite(edges_[bin + 1] - edges_[bin]);
}

Series WeightedDistribution::sum_of(u32 first_bin, u32 end_bin) const {
  Series sum{0, std::vector<double>(sums_.attempts.size())};
  for (u32 bin = first_bin; bin < end_bin; ++bin) sum.add(weights_[bin], 1);
  return sum;
}

// Within a bin the density is taken to be a exp(-a x) for x from 0 to 1, with the rate a that gives the bin its mean.
// That is right for even bins, for the wide ones of a tail, and nearly so for one whose values crowd at an end.
WeightedDistribution::Place WeightedDistribution::place_of(double probability, bool above) const {
  for (u32 passed = 0; passed < WeightedBins::bins && probability > 0; ++passed) {
    const u32 bin = above ? WeightedBins::bins - 1 - passed : passed;
    const double weight = weights_[bin].mean;
    if (!(weight >= probability)) {
      probability -= weight;
      continue;
    }
    if (atom(bin)) return {edges_[bin], bin};
    const double mean = std::clamp(moments_[bin].mean / weight, 0.01, 0.99);
    const double below = above ? 1 - probability / weight : probability / weight;
    // Within 2% of the exact rate, by Cohen's (1991) inverse of the Langevin function.
    const double lean = 1 - 2 * mean, rate = 2 * lean * (3 - lean * lean) / (1 - lean * lean);
    const double inside = std::abs(rate) < 1e-6 ? below : -portable::log1p(below * portable::expm1(-rate)) / rate;
    return {edges_[bin] + std::clamp(inside, 0.0, 1.0) * (edges_[bin + 1] - edges_[bin]), bin};
  }
  return {};
}

WeightedDistribution::WeightedQuantile WeightedDistribution::quantile(double p) const {
  const bool above = p > 0.5;
  const double beyond = above ? 1 - p : p;
  const Place place = place_of(beyond, above);
  if (!place.bin) return {{p, not_a_number, not_a_number, not_a_number}, sum_of(0, WeightedBins::bins)};

  // The interval runs between the values whose tails are 95% bounds from the one asked for, rounded outward to edges.
  const u32 bin = *place.bin;
  const Series tail = above ? sum_of(bin, WeightedBins::bins) : sum_of(0, bin + 1);
  const Series farther = above ? sum_of(bin + 1, WeightedBins::bins) : sum_of(0, bin);
  const Batches& batches = sums_.attempts;
  const double reach = student_bound(batches.degrees()) * std::max(batches.error(tail), batches.error(farther));
  const std::optional<u32> outer = place_of(beyond - reach, above).bin, inner = place_of(beyond + reach, above).bin;
  const std::optional<u32> low = above ? inner : outer, high = above ? outer : inner;
  const auto finite = [](double x) { return std::isfinite(x) ? x : not_a_number; };
  return {{p, finite(place.value), finite(low ? edges_[*low] : infinity), finite(high ? top(*high) : infinity)}, tail};
}

WeightedDistribution::WeightedShortfall WeightedDistribution::shortfall(double p) const {
  const Place place = place_of(p > 0.5 ? 1 - p : p, p > 0.5);
  Series excess = sum_of(0, 0);
  if (!place.bin) return {{p, not_a_number, not_a_number}, excess};
  // Values past the last edge count as if they were at it, which will do only while they add next to nothing.
  double unbounded = 0;
  for (u32 bin = *place.bin + 1; bin < WeightedBins::bins; ++bin) {
    if (weights_[bin].mean == 0) continue;
    excess.add(weights_[bin], edges_[bin] - place.value);
    if (std::isfinite(edges_[bin + 1]))
      excess.add(moments_[bin], edges_[bin + 1] - edges_[bin]);
    else
      unbounded = weights_[bin].mean * (edges_[bin] - place.value);
  }
  // The part of the quantile's own bin that is above it is taken as even, and as known to a quarter.
  const u32 own = *place.bin;
  const double rest = top(own) - place.value;
  const double share = std::max(1 - p - sum_of(own + 1, WeightedBins::bins).mean, 0.0) / weights_[own].mean;
  const double own_excess = std::min(share, 1.0) * rest / 2;
  excess.add(weights_[own], own_excess);
  const Batches& batches = sums_.attempts;
  const double error =
      portable::hypot(widened_by_student(batches.error(excess), batches.degrees(), rounded_normal_bound),
                      weights_[own].mean * own_excess / 4);
  if (unbounded > error / 100) return {{p, not_a_number, not_a_number}, excess};
  return {{p, place.value + excess.mean / (1 - p), error / (1 - p)}, excess};
}

// It has one end at an edge, nearly enough.
Estimate::Interval WeightedDistribution::shortest_interval(double p) const {
  Estimate::Interval best{p, not_a_number, not_a_number};
  const auto consider = [&](double low, double high) {
    if (std::isfinite(high - low) && !(best.high - best.low <= high - low)) best = {p, low, high};
  };
  const double total = sum_of(0, WeightedBins::bins).mean;
  double before = 0;
  for (u32 bin = 0; bin < WeightedBins::bins; before += weights_[bin++].mean) {
    if (weights_[bin].mean == 0) continue;
    consider(edges_[bin], place_of(before + p * total, false).value);
    consider(place_of(before + weights_[bin].mean - p * total, false).value, top(bin));
  }
  return best;
}

Histogram WeightedDistribution::histogram() const {
  const double values = sums_.attempts.total() * (sums_.layout.antithetic ? 2 : 1);
  const auto first_bin = [&](u32 edge) {
    return low_half(std::ranges::lower_bound(edges_, axis_.shown_edge(edge)) - edges_.begin());
  };
  const auto weight_of = [&](u32 first, u32 end) {
    return sums_.attempts.total() > 0 ? values * sum_of(first, end).mean : 0;
  };
  const auto whole = [](double weight) { return static_cast<u64>(std::min(std::round(weight), 0x1p63)); };
  Histogram histogram;
  for (u32 i = 0; i <= WeightedAxis::shown_bins; ++i) {
    histogram.edges.push_back(axis_.shown_edge(i));
    if (i == WeightedAxis::shown_bins) break;
    histogram.weights.push_back(weight_of(first_bin(i), first_bin(i + 1)));
    histogram.counts.push_back(whole(histogram.weights.back()));
  }
  histogram.weight_below = weight_of(0, first_bin(0));
  histogram.weight_above = weight_of(first_bin(WeightedAxis::shown_bins), WeightedBins::bins);
  histogram.below = whole(histogram.weight_below);
  histogram.above = whole(histogram.weight_above);
  return histogram;
}

}  // namespace mc::detail
