// Small fixed samples that size a run. They use their own seed, so every shard and every seed of a config finds the
// same.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "../../kernels/work/axes.hpp"
#include "../stats/regression.hpp"
#include "planner.hpp"

namespace mc::detail {
namespace {

Streams pilot_streams(const Job& job, u32 length) {
  return {job.kernels->owns_generator ? job.kernels->generator : Generator::philox, Seeding::subsequence, 0x70696c6f74,
          0, length};
}

/// The lower edge and the bin width of a histogram's core. Both are round in binary, so that back ends whose samples
/// differ by rounding agree on them.
std::pair<double, double> linear_core(const std::vector<double>& values) {
  const auto at = [&](double p) {
    return values[static_cast<std::size_t>(p * static_cast<double>(values.size() - 1))];
  };
  const bool whole = std::ranges::all_of(values, [](double x) { return x == std::floor(x) && std::abs(x) < 0x1p50; });
  if (whole && values.back() - values.front() <= 0.75 * histogram_core) {
    return {std::floor((values.front() + values.back()) / 2) - 0.5 * histogram_core - 0.5, 1};
  }
  // The pilot's range, with a margin; but heavy tails are left to the growing bins.
  const double spread = at(0.75) > at(0.25) ? 8 * (at(0.75) - at(0.25)) : infinity;
  const double low = std::max(values.front(), at(0.5) - spread), high = std::min(values.back(), at(0.5) + spread);
  const double least = std::max(std::max(std::abs(low), std::abs(high)) * 0x1p-50, 1e-280);
  const double width = std::exp2(std::ceil(std::log2(std::clamp(1.25 * (high - low) / histogram_core, least, 1e280))));
  return {(std::round((low / 2 + high / 2) / (32 * width)) * 32 - 0.5 * histogram_core) * width, width};
}

/// Positive values that would crowd into the first few bins get equal bins of their logarithm, marked by a negative
/// width.
std::pair<double, double> choose_core(std::vector<double> values) {
  if (values.empty()) values.push_back(0);
  std::ranges::sort(values);
  const auto [low, width] = linear_core(values);
  const bool unit_bins = width == 1 && low != std::floor(low);
  if (unit_bins || values.front() <= 0 || values[values.size() / 2] > 64 * width) return {low, width};
  for (double& value : values) value = std::log2(value);
  const auto [log_low, log_width] = linear_core(values);
  return {log_low, -log_width};
}

}  // namespace

double pilot_words(const Job& job, Executor& executor) {
  const Layout& layout = job.rules.layout;
  // Walks differ in length. Samples come in groups that share blocks.
  const u32 streams = job.kernels->kind == Kind::walk ? 32 : 1;
  const u32 length = layout.chain ? 2 : job.kernels->group;
  const RawSamples raw =
      executor.inspect(0, pilot_streams(job, length), {0, streams, length, 0, layout.chain ? length : 0}, never);
  return 4.0 * static_cast<double>(raw.blocks_used) / (streams * length);
}

void pilot_point(const Job& job, std::size_t point, Executor& executor, PlanPoint& found) {
  const Layout& layout = job.rules.layout;
  const Work work = layout.chain ? Work{0, 8, 0, 0, job.rules.warmup + 256} : Work{0, 512, 4};
  const RawSamples raw = executor.inspect(point, pilot_streams(job, 4), work, never);

  // [column][sample], of the finite samples. An antithetic pair's first half is a plain sample.
  std::vector<std::vector<double>> columns(layout.evaluated()), pair_means(layout.evaluated());
  for (auto row = raw.values.begin(); row != raw.values.end(); row += layout.first_probe()) {
    if (!std::all_of(row, row + layout.first_probe(), [](double x) { return std::isfinite(x); })) continue;
    for (u32 column = 0; column < layout.evaluated(); ++column) {
      columns[column].push_back(row[column]);
      pair_means[column].push_back(layout.antithetic ? (row[column] + row[layout.evaluated() + column]) / 2
                                                     : row[column]);
    }
  }

  for (u32 output = 0; job.histograms && output < layout.outputs; ++output) {
    const auto [low, width] = choose_core(columns[output]);
    found.histogram_cores.insert(found.histogram_cores.end(), {low, width});
  }
  if (!layout.probes) return;
  for (auto& column : pair_means) {
    double mean = 0;
    for (const double x : column) mean += x / static_cast<double>(column.size());
    for (double& x : column) x -= mean;
  }
  const auto product = [&](u32 a, u32 b) {
    return std::inner_product(pair_means[a].begin(), pair_means[a].end(), pair_means[b].begin(), 0.0);
  };
  const Regression regression(layout.outputs, layout.controls, product);
  for (u32 output = 0; output < layout.outputs; ++output) {
    for (const double slope : regression.slopes(output)) found.slopes.push_back(slope);
  }
}

}  // namespace mc::detail
