#include "plan.hpp"

#include <algorithm>
#include <bit>

#include "../../kernels/work/axes.hpp"

namespace mc::detail {

std::vector<std::size_t> Sweep::shape() const {
  std::vector<std::size_t> sizes;
  for (const auto& of_key : values) {
    if (grid || sizes.empty()) sizes.push_back(of_key.size());
  }
  return sizes;
}

std::size_t Sweep::size() const {
  std::size_t points = 1;
  for (const std::size_t length : shape()) points *= length;
  return points;
}

const Setting& Sweep::value(std::size_t key, std::size_t point) const {
  for (std::size_t later = key + 1; grid && later < keys.size(); ++later) point /= values[later].size();
  return values[key][point % values[key].size()];
}

std::string Sweep::label(std::size_t point) const {
  std::string text;
  for (std::size_t key = 0; key < keys.size(); ++key)
    text += (key > 0 ? ", " : "") + keys[key] + " = " + value(key, point).brief();
  return text;
}

Setting Plan::parameters_at(std::size_t point) const {
  Setting at = parameters;
  for (std::size_t key = 0; key < sweep.keys.size(); ++key) at.set_path(sweep.keys[key], sweep.value(key, point));
  return at;
}

Job Plan::outline() const {
  Job job;
  job.streams = {options.generator,
                 options.seeding,
                 options.seed,
                 0,
                 low_half(options.samples_per_stream),
                 quasi() ? static_cast<u32>(options.replicates) : Streams().batches};
  Layout layout{returned,          values,  low_half(controls.size()), 0, options.antithetic,
                !controls.empty(), chain(), options.covariance};
  for (u32 second = 0; second < layout.evaluated(); ++second) {
    const bool control = second >= values;
    for (u32 first = 0; (control || options.covariance) && first < second; ++first) {
      job.pairs.push_back({first, second});
      if (!control && options.antithetic)
        job.pairs.push_back({layout.evaluated() + first, layout.evaluated() + second});
    }
  }
  layout.pairs = low_half(job.pairs.size());
  job.rules = {layout, options.max_steps, chain() ? options.warmup : 0};
  // Longer waits mean fewer starts and more idle threads. The two balance near the root of a history's blocks.
  job.rules.steps_between_starts = std::bit_floor(static_cast<u32>(std::clamp(std::sqrt(words / 4), 4.0, 64.0)));
  job.state_bytes = state_bytes;
  job.scratch_cells = scratch_cells;
  job.tally_bins = tally_bins;
  for (const OutputInfo& output : outputs) {
    if (output.kind == Output::Kind::tally)
      job.tallies.push_back({output.first, low_half(output.size()) + TallyBins::outside});
  }
  job.histograms = options.histogram || !options.quantiles.empty();
  job.chains = chain() ? options.chains : 0;
  return job;
}

std::vector<double> histogram_edges(double low, double width) {
  if (width < 0) {
    std::vector<double> powers = histogram_edges(low, -width);
    for (double& power : powers) power = std::exp2(std::clamp(power, -1000.0, 1000.0));
    return powers;
  }
  std::vector<double> edges(histogram_bins + 1);
  for (u32 i = 0; i <= histogram_core; ++i) edges[histogram_tail + i] = low + i * width;
  // Tail bins grow by 2% each, and the last 64 double.
  for (u32 i = 1; i <= histogram_tail; ++i) {
    width *= i + 64 <= histogram_tail ? 1.02 : 2;
    edges[histogram_tail - i] = edges[histogram_tail - i + 1] - width;
    edges[histogram_tail + histogram_core + i] = edges[histogram_tail + histogram_core + i - 1] + width;
  }
  return edges;
}

}  // namespace mc::detail
