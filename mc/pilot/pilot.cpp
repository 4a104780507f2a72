#include "pilot.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "../stats/regression.hpp"
#include "supports.hpp"

namespace mc::detail {
namespace {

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

/// [column][sample], of the finite samples. Histograms count single evaluations, and controls fit pairs' means.
struct PilotColumns {
  PilotColumns(const Layout& layout, const RawSamples& raw)
      : singles(layout.evaluated()), pair_means(layout.evaluated()) {
    for (auto row = raw.values.begin(); row != raw.values.end(); row += layout.sampled()) {
      if (!std::all_of(row, row + layout.sampled(), [](double x) { return std::isfinite(x); })) continue;
      for (u32 column = 0; column < layout.evaluated(); ++column) {
        singles[column].push_back(row[column]);
        pair_means[column].push_back(layout.antithetic ? (row[column] + row[layout.mirror_of(column)]) / 2
                                                       : row[column]);
      }
    }
  }

  std::vector<std::vector<double>> singles, pair_means;
};

/// A few samples of so many streams, or two steps of so many chains.
RawSamples glance(const Job& job, std::size_t point, u32 streams, Executor& executor) {
  const bool chain = job.rules.layout.chain;
  const u32 length = chain ? 2 : job.kernels->group;
  const Work work = chain ? Work::of_chains(0, streams, 0, length) : Work{.streams = streams, .last_samples = length};
  return executor.inspect(point, pilot_streams(job, length), work, never);
}

}  // namespace

Streams pilot_streams(const Job& job, u32 length) {
  return {.generator = job.kernels->owns_generator ? job.kernels->generator : Generator::philox,
          .seed = 0x70696c6f74,  // "pilot" in ASCII
          .samples_per_stream = length};
}

double pilot_words(const Job& job, Executor& executor) {
  // Walks differ in length. Samples come in groups that share blocks.
  const u32 streams = job.kernels->kind == Kind::walk ? 32 : 1;
  const u32 length = job.rules.layout.chain ? 2 : job.kernels->group;
  return 4.0 * static_cast<double>(glance(job, 0, streams, executor).blocks_used) / (streams * length);
}

void pilot_point(const Job& job, double words, std::size_t point, Executor& executor, PlanPoint& found) {
  // 2,048 samples either way.
  constexpr u32 streams = 512, length = 4, chains = 8, measurements = 256;
  const Layout& layout = job.rules.layout;
  const auto draw = [&](const Work& work) {
    return PilotColumns(layout, executor.inspect(point, pilot_streams(job, length), work, never));
  };
  const PilotColumns columns = draw(layout.chain ? Work::of_chains(0, chains, 0, job.rules.warmup + measurements)
                                                 : Work{.streams = streams, .last_samples = length});
  if (layout.controls > 0 && found.slopes.empty()) found.slopes = fit_slopes(layout, columns.pair_means);
  if (!job.histograms) return;

  // Supports are stored, so a large run keeps fewer atoms of each. Only a small and cheap one looks for rare ones.
  const std::size_t in_all = std::max<std::size_t>(job.points.size() * layout.outputs, 1);
  const SupportRules rules{.most_atoms = std::clamp<std::size_t>(200'000 / in_all, 16, 4096),
                           .chain = layout.chain,
                           .single = job.kernels->single};
  const bool may_look_longer = !layout.chain && words <= 64 && in_all <= 256;
  std::optional<PilotColumns> longer;
  for (u32 output = 0; output < layout.outputs; ++output) {
    if (output == found.histogram_cores.size()) found.histogram_cores.push_back(choose_core(columns.singles[output]));
    const HistogramCore& core = found.histogram_cores[output];
    FoundSupport seen = find_support(columns.singles[output], core, rules);
    if (seen.may_have_more && may_look_longer) {
      if (!longer) longer = draw({.streams = u64{32} * streams, .last_samples = length});
      seen = find_support(longer->singles[output], core, rules);
    }
    found.supports.push_back(std::move(seen.support));
  }
}

u32 pilot_truths(const Job& job, std::size_t point, Executor& executor) {
  // A chain shows its values only once it is measured.
  const u64 steps = job.rules.warmup + 1;
  const Work work = job.rules.layout.chain ? Work::of_chains(0, 1, 0, steps) : Work{.streams = 8, .last_samples = 1};
  return executor.inspect(point, pilot_streams(job, 1), work, never).truths;
}

bool points_differ_in_words(const Job& job, Executor& executor) {
  constexpr u32 streams = 16;
  const u64 first = glance(job, 0, streams, executor).blocks_used;
  const std::size_t points = job.points.size(), tried = std::min<std::size_t>(points - 1, 16);
  for (std::size_t i = 1; i <= tried; ++i) {
    if (glance(job, i * (points - 1) / tried, streams, executor).blocks_used != first) return true;
  }
  return false;
}

}  // namespace mc::detail
