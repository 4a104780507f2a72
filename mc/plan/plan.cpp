#include "plan.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cmath>

#include "../../kernels/sampler/pick_freeze.hpp"
#include "../../kernels/sampler/weighted.hpp"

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

std::optional<Move> Plan::move_at(std::size_t point) const {
  const std::size_t size = sweep.size();
  return legs.move(point / size, point % size, options, single);
}

Setting Plan::moved_parameters(std::size_t point) const {
  Setting moved = parameters_at(point % sweep.size());
  if (const std::optional<Move> move = move_at(point)) moved.set_path(move->key, move->value);
  return moved;
}

Setting Plan::parameters_on_rung(std::size_t point, u32 rung) const {
  Setting moved = moved_parameters(point);
  if (tempers(options)) moved.set_path(options.tempering.parameter, Setting::of(options.tempering.values[rung]));
  return moved;
}

std::string Plan::at(std::size_t point) const {
  const std::optional<Move> move = move_at(point);
  return sweep.at(point % sweep.size()) + (move ? " with " + move->key + " moved to " + move->value.brief() : "");
}

std::string Plan::value_name(u32 value) const {
  const auto output = std::ranges::find_if(outputs, [&](const OutputInfo& info) {
    return info.kind == Output::Kind::value && value >= info.first && value < info.first + info.size();
  });
  assert(output != outputs.end());
  return output->indexed_name(value - output->first);
}

bool Plan::keeps_spread(const OutputInfo& output) const {
  return keeps_histograms(options) && output.kind == Output::Kind::value &&
         (options.spread_of.empty() || std::ranges::count(options.spread_of, output.name) > 0);
}

std::vector<u32> Plan::spread_values() const {
  std::vector<u32> numbers;
  for (const OutputInfo& output : outputs) {
    for (u32 i = 0; keeps_spread(output) && i < output.size(); ++i) numbers.push_back(output.first + i);
  }
  return numbers;
}

std::vector<u32> Plan::indexed_values() const {
  std::vector<u32> numbers;
  for (const OutputInfo& output : outputs) {
    if (output.kind != Output::Kind::value || std::ranges::count(options.sensitivity.outputs, output.name) == 0)
      continue;
    for (u32 i = 0; i < output.size(); ++i) numbers.push_back(output.first + i);
  }
  return numbers;
}

u32 Plan::summed_values() const {
  if (weighted) return WeightedColumns{values}.size();
  return values +
         (groups.empty() ? 0 : low_half(indexed_values().size()) * IndexColumns{low_half(groups.size())}.size());
}

std::vector<double> Plan::bin_sizes(std::size_t point, const OutputInfo& tally) const {
  assert(!tally.tempered);
  if (!tally.per_size) return {};
  const auto& given = points[points[point].bin_sizes.empty() ? 0 : point].bin_sizes;
  const std::size_t number = std::ranges::find(outputs, tally.name, &OutputInfo::name) - outputs.begin();
  if (number < given.size() && !given[number].empty()) {
    const auto own = std::span(given[number]).subspan(tally.rung * tally.size(), tally.size());
    return {own.begin(), own.end()};
  }
  std::vector<double> sizes{1};
  for (const Axis& axis : tally.axes) {
    std::vector<double> finer;
    for (const double size : sizes) {
      for (std::size_t i = 1; i < axis.values.size(); ++i)
        finer.push_back(size * (axis.values[i] - axis.values[i - 1]));
    }
    sizes = std::move(finer);
  }
  return sizes;
}

std::string Plan::because_of(u32 fault) const {
  return fault == 0 || fault > faults.size() || faults[fault - 1].empty()
             ? ""
             : ". The model says that some failed because " + faults[fault - 1];
}

Job Plan::bare_job() const {
  Job job;
  job.streams = {.generator = options.generator,
                 .seeding = options.seeding,
                 .seed = options.seed,
                 .samples_per_stream = low_half(options.samples_per_stream)};
  if (quasi()) job.streams.batches = replicates();
  Layout layout{.returned = weighted ? WeightedColumns{returned}.size() : returned,
                .outputs = summed_values(),
                .controls = low_half(controls.size()),
                .antithetic = options.antithetic,
                .residuals = !controls.empty(),
                .chain = chain(),
                .covariance = options.covariance,
                .blocks = chain_blocks};
  job.pairs = column_pairs(layout);
  layout.pairs = low_half(job.pairs.size());
  job.rules = {.layout = layout, .max_steps = options.max_steps, .pace = pace(), .arithmetic = options.arithmetic};
  // Longer waits mean fewer starts and more idle threads. The two balance near the root of a history's blocks.
  job.rules.steps_between_starts = std::bit_floor(static_cast<u32>(std::clamp(std::sqrt(words / 4), 4.0, 64.0)));
  job.state_bytes = state_bytes;
  job.scratch_cells = scratch_cells;
  job.tally_bins = tally_bins;
  for (const OutputInfo& output : outputs) {
    if (output.kind == Output::Kind::tally) job.tallies.push_back({output.first, output.places()});
  }
  for (const u32 value : spread_values()) {
    if (weighted) {
      job.tallies.push_back({job.tally_bins, WeightedBins::tally_bins});
      job.tally_bins += WeightedBins::tally_bins;
    } else {
      job.histograms.push_back(value);
    }
  }
  job.has_faults = !faults.empty();
  job.chains = chain() ? options.chains : 0;
  return job;
}

}  // namespace mc::detail
