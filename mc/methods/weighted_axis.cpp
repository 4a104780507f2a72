// Samples with weights come from two places at once: the bulk, which has the weight, and the tail or the peak, which
// has the samples. Equal bins cannot resolve both, so the edges are a pilot's own values.
#include "weighted_axis.hpp"

#include <algorithm>
#include <cmath>

#include "../../kernels/sampler/weighted.hpp"
#include "../pilot/pilot.hpp"

namespace mc::detail {
namespace {

struct WeightedValue {
  double value, weight;
};

/// The bins that are shown. Whole numbers each get one if they fit, and otherwise equally many.
void set_shown_bins(double low, double high, bool whole, WeightedAxis& axis) {
  constexpr double bins = WeightedAxis::shown_bins;
  const double least = std::max(std::max(std::abs(low), std::abs(high)) * 0x1p-45, 1e-280);
  axis.width = std::clamp(1.1 * (high / bins - low / bins), least, 1e280);
  if (whole) axis.width = std::ceil(axis.width);
  // A margin at both ends, but none below 0 for values that are never negative.
  const double centred = low / 2 + high / 2 - axis.width * bins / 2;
  axis.low = low >= 0 ? std::max(centred, 0.0) : centred;
  if (whole) axis.low = std::floor(axis.low) - 0.5;
}

WeightedAxis axis_for(std::vector<WeightedValue> values) {
  // With the shown ones, these make at most WeightedBins::bins - 1 edges.
  constexpr u32 by_count = 224, by_weight = 128, in_a_tail = 46;
  if (values.empty()) values.push_back({0, 1});
  std::ranges::stable_sort(values, {}, &WeightedValue::value);
  const bool whole = std::ranges::all_of(
      values, [](const WeightedValue& x) { return x.value == std::floor(x.value) && std::abs(x.value) < 0x1p45; });
  const double low = values.front().value, high = values.back().value;
  WeightedAxis axis;
  set_shown_bins(low, high, whole, axis);
  for (u32 i = 0; i <= WeightedAxis::shown_bins; ++i) axis.edges.push_back(axis.shown_edge(i));

  // A value that takes two edges is an atom, and gets a bin to itself.
  const auto add_quantiles = [&](u32 count, const auto& weight_of) {
    double total = 0, passed = 0, last = not_a_number;
    for (const WeightedValue& x : values) total += weight_of(x);
    u32 added = 0;
    for (const WeightedValue& x : values) {
      for (passed += weight_of(x); added < count && added * total <= count * passed; ++added) {
        axis.edges.push_back(x.value == last ? std::nextafter(last, infinity) : x.value);
        last = x.value;
      }
    }
  };
  add_quantiles(by_count, [](const WeightedValue& /*x*/) { return 1.0; });
  add_quantiles(by_weight, [](const WeightedValue& x) { return x.weight; });

  double step = axis.width / 2, reach = 0;
  for (u32 i = 0; i < in_a_tail; ++i, step *= 1.4) {
    reach += whole ? std::ceil(step) : step;
    axis.edges.insert(axis.edges.end(), {low - reach, high + reach});
  }
  axis.edges.push_back(high);
  std::erase_if(axis.edges, [](double edge) { return !std::isfinite(edge); });
  std::ranges::sort(axis.edges);
  axis.edges.erase(std::unique(axis.edges.begin(), axis.edges.end()), axis.edges.end());
  return axis;
}

}  // namespace

std::vector<WeightedAxis> choose_weighted_axes(const Plan& plan, const Job& job, Executor& executor,
                                               const std::atomic<bool>& cancel) {
  constexpr u32 length = 4;
  Work work{.streams = weighted_axis_samples / length, .last_samples = length};
  work.probe.shows = Probe::Shows::values;
  const RawSamples raw = executor.inspect(0, pilot_streams(job, length), work, {}, cancel);
  if (cancel) return {};
  std::vector<WeightedAxis> axes(plan.values);
  for (const u32 value : plan.spread_values()) {
    std::vector<WeightedValue> values;
    for (std::size_t sample = 0; sample < raw.rows(); ++sample) {
      const std::span<const double> row = raw.row(sample);
      const WeightedValue x{row[value] + 0.0, row[WeightedColumns{plan.values}.weight()]};
      if (std::isfinite(x.value) && std::isfinite(x.weight)) values.push_back(x);
    }
    axes[value] = axis_for(std::move(values));
  }
  return axes;
}

}  // namespace mc::detail
