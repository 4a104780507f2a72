#include "pilot.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <numeric>

#include "../stats/regression.hpp"

namespace mc::detail {
namespace {

/// "pilot" in ASCII.
constexpr u64 pilot_seed = 0x70696c6f74;

/// A point's samples, on the pilots' streams of this length.
RawSamples draw(const Job& job, std::size_t point, u32 length, const Work& work, Executor& executor) {
  const Streams streams{.generator = job.kernels->owns_generator ? job.kernels->generator : Generator::philox,
                        .seed = pilot_seed,
                        .samples_per_stream = length};
  return executor.inspect(point, streams, work, never);
}

/// A core for these sorted values. Its edge and width are round in binary, so that back ends whose samples differ by
/// rounding agree on them.
HistogramCore linear_core(const std::vector<double>& values) {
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

/// Positive values that would crowd into the first few bins get equal bins of their logarithm.
HistogramCore choose_core(std::vector<double> values) {
  if (values.empty()) values.push_back(0);
  std::ranges::sort(values);
  const HistogramCore linear = linear_core(values);
  if (linear.unit_bins() || values.front() <= 0 || values[values.size() / 2] > 64 * linear.width) return linear;
  for (double& value : values) value = std::log2(value);
  HistogramCore core = linear_core(values);
  core.logarithmic = true;
  return core;
}

/// The least-squares slopes of each output on the controls, [output][control], from values as [column][sample].
std::vector<double> fit_slopes(const Layout& layout, std::vector<std::vector<double>> columns) {
  for (auto& column : columns) {
    double mean = 0;
    for (const double x : column) mean += x / static_cast<double>(column.size());
    for (double& x : column) x -= mean;
  }
  const auto product = [&](u32 a, u32 b) {
    return std::inner_product(columns[a].begin(), columns[a].end(), columns[b].begin(), 0.0);
  };
  const Regression regression(layout.column(Role::control), layout.controls, product);
  std::vector<double> slopes;
  for (u32 output = 0; output < layout.outputs; ++output) {
    for (const double slope : regression.slopes(output)) slopes.push_back(slope);
  }
  return slopes;
}

}  // namespace

double pilot_words(const Job& job, Executor& executor) {
  const bool chain = job.rules.layout.chain;
  // Walks differ in length. Samples come in groups that share blocks.
  const u32 streams = job.kernels->kind == Kind::walk ? 32 : 1;
  const u32 length = chain ? 2 : job.kernels->group;
  const Work work = chain ? Work::of_chains(0, streams, 0, length) : Work{.streams = streams, .last_samples = length};
  return 4.0 * static_cast<double>(draw(job, 0, length, work, executor).blocks_used) / (streams * length);
}

void pilot_point(const Job& job, std::size_t point, Executor& executor, PlanPoint& found) {
  // 2,048 samples either way.
  constexpr u32 streams = 512, length = 4, chains = 8, measurements = 256;
  const Layout& layout = job.rules.layout;
  const Work work = layout.chain ? Work::of_chains(0, chains, 0, job.rules.warmup + measurements)
                                 : Work{.streams = streams, .last_samples = length};
  const RawSamples raw = draw(job, point, length, work, executor);

  // [column][sample], of the finite samples. Histograms count single evaluations, and controls fit pairs' means.
  std::vector<std::vector<double>> singles(layout.evaluated()), pair_means(layout.evaluated());
  for (auto row = raw.values.begin(); row != raw.values.end(); row += layout.sampled()) {
    if (!std::all_of(row, row + layout.sampled(), [](double x) { return std::isfinite(x); })) continue;
    for (u32 column = 0; column < layout.evaluated(); ++column) {
      singles[column].push_back(row[column]);
      pair_means[column].push_back(layout.antithetic ? (row[column] + row[layout.mirror_of(column)]) / 2 : row[column]);
    }
  }
  for (u32 output = 0; job.histograms && output < layout.outputs; ++output)
    found.histogram_cores.push_back(choose_core(singles[output]));
  if (layout.controls > 0) found.slopes = fit_slopes(layout, std::move(pair_means));
}

std::vector<double> pilot_fingerprint(const Job& job, double words, Executor& executor) {
  assert(job.rules.warmup == 0);
  // Up to 256 samples, in about a million words. Columns past the last pair start again at the first.
  constexpr u32 length = 4, most_columns = 16;
  const auto streams = static_cast<u64>(std::clamp(1e6 / (length * words), 1.0, 64.0));
  const Layout& layout = job.rules.layout;
  const Work work =
      layout.chain ? Work::of_chains(0, streams, 0, length) : Work{.streams = streams, .last_samples = length};
  const RawSamples raw = draw(job, 0, length, work, executor);

  std::vector<double> pairs(2 * (1 + std::min(layout.sampled(), most_columns)));
  pairs[0] = pairs[1] = static_cast<double>(raw.blocks_used);
  for (std::size_t i = 0; i < raw.values.size(); ++i) {
    if (!std::isfinite(raw.values[i])) continue;
    const std::size_t pair = 1 + i % layout.sampled() % most_columns;
    pairs[2 * pair] += raw.values[i];
    pairs[2 * pair + 1] += std::abs(raw.values[i]);
  }
  return pairs;
}

}  // namespace mc::detail
