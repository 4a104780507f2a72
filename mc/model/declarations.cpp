#include "declarations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cassert>
#include <cmath>
#include <numeric>

#include "../../kernels/work/axes.hpp"
#include "../expression/parser.hpp"
#include "../settings/fields.hpp"

namespace mc::detail {
namespace {

void check_axes(const OutputInfo& output) {
  const bool tally = output.kind == Output::Kind::tally;
  for (const Axis& axis : output.axes) {
    require_identifier(axis.name, "");
    const auto& edges = axis.values;
    const bool rising = std::ranges::adjacent_find(edges, [](double a, double b) { return !(a < b); }) == edges.end();
    if (edges.size() < (tally ? 2U : 1U) || (tally && !rising)) {
      throw InputError(
          fmt::format("the axis {} of {} needs {}", axis.name, output.name, tally ? "rising edges" : "a value"));
    }
  }
  if (output.axes.size() == 2 && output.axes[0].name == output.axes[1].name) {
    throw InputError(fmt::format("both axes of {} are named {}", output.name, output.axes[0].name));
  }
}

/// Gives an output the next places of those that are `used`, of which there may be `most`.
void give_place(OutputInfo& output, u32& used, std::size_t most, const char* what) {
  if (used + output.size() > most)
    throw InputError(fmt::format("with {}, the model has more than {} {}", output.name, most, what));
  output.first = used;
  used += output.size();
}

}  // namespace

std::vector<BridgeSplit<double>> bridge_splits(u32 steps) {
  // Intervals are halved breadth first, which numbers the normals.
  std::vector<BridgeSplit<double>> splits;
  std::vector<std::pair<u32, u32>> intervals{{0, steps}};
  for (std::size_t i = 0; i < intervals.size(); ++i) {
    const auto [left, right] = intervals[i];
    if (right - left < 2) continue;
    const u32 middle = (left + right) / 2;
    const double before = middle - left, after = right - middle, whole = right - left;
    splits.push_back({left, low_half(splits.size() + 1), before / whole, std::sqrt(before * after / whole)});
    intervals.emplace_back(left, middle);
    intervals.emplace_back(middle, right);
  }
  // Depth first is by first step, and the coarser of two that start together first.
  std::ranges::stable_sort(splits, {}, &BridgeSplit<double>::first_step);
  splits.push_back({steps, 0, 0, std::sqrt(steps)});
  return splits;
}

void Declarations::add_returned(OutputInfo output) {
  assert(outputs.size() == returned_);
  add_output(std::move(output));
  ++returned_;
}

u32 Declarations::add_output(OutputInfo output) {
  require_identifier(output.name, "");
  if (std::ranges::count(outputs, output.name, &OutputInfo::name) > 0)
    throw InputError("two outputs are named " + output.name);
  check_axes(output);
  u32 handle = 0;
  switch (output.kind) {
    case Output::Kind::value:
      give_place(output, values, most_output_values, "output values");
      handle = output.first - returned_;
      break;
    case Output::Kind::tally:
      give_place(output, tally_bins, most_tally_bins, "tally bins");
      tally_bins += TallyBins::outside;
      handle = output.first;
      break;
    case Output::Kind::derived:
      break;
  }
  outputs.push_back(std::move(output));
  return handle;
}

void Declarations::add_control(const std::string& name, double mean) {
  require_identifier(name, "");
  controls.push_back(name);
  control_means.push_back(mean);
}

void Declarations::refuse(const std::string& parameter, const std::string& message) const {
  throw InputError("parameters." + parameter, message);
}

const void* Declarations::place(const void* data, std::size_t bytes) {
  return bytes == 0 ? nullptr : placer_(data, bytes);
}

AxisView Declarations::place_edges(const Axis& axis) { return place_axis(axis.values, placer_); }

u32 Declarations::reserve(std::size_t size, std::size_t item_bytes, bool on_gpu) {
  const u32 first = scratch_cells;
  if (size > (most_scratch_bytes - first * sizeof(u64)) / item_bytes)
    throw InputError(fmt::format("the model asks for more than {} MiB of scratch a stream", most_scratch_bytes >> 20));
  scratch_cells += divide_up(size * item_bytes, sizeof(u64));
  gpu_needs_scratch = gpu_needs_scratch || on_gpu;
  return first;
}

std::vector<u64> Declarations::discrete_ends(const std::vector<double>& weights) const {
  const long double total = std::accumulate(weights.begin(), weights.end(), 0.0L);
  if (!(total > 0 && std::isfinite(total)) || std::ranges::min(weights) < 0) {
    throw InputError("discrete weights must be finite, not negative, and not all zero");
  }
  std::vector<u64> ends;
  long double sum = 0;
  for (std::size_t i = 0; i + 1 < weights.size(); ++i) {
    sum += weights[i];
    ends.push_back(static_cast<u64>(sum / total * 0x1p63L));
  }
  return ends;
}

std::vector<Instruction> Declarations::parse(const std::string& parameter, const std::string& text,
                                             const std::vector<std::string>& variables,
                                             const NamedNumbers& constants) const {
  return parse_formula(text, "parameters." + parameter, variables, constants).program;
}

}  // namespace mc::detail
