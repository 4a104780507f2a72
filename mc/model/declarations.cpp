#include "declarations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cassert>
#include <cmath>
#include <numeric>

#include "../../kernels/work/axes.hpp"
#include "../expression/parser.hpp"
#include "../settings/fields.hpp"
#include "cholesky.hpp"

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
  for (const Axis& axis : output.axes) {
    if (std::ranges::count(output.axes, axis.name, &Axis::name) > 1)
      throw InputError(fmt::format("two axes of {} are named {}", output.name, axis.name));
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

std::vector<BridgeSplit<double>> bridge_splits(u32 steps, const std::vector<double>& dates, u32 doublings) {
  const auto time = [&](u32 step) { return dates.empty() || step == 0 ? step : dates[step - 1]; };
  // Intervals are halved breadth first, which numbers the normals. That goes down to the coarsest motion's steps, which
  // are `unit` long, before any of those is split.
  std::vector<BridgeSplit<double>> splits;
  std::vector<std::pair<u32, u32>> intervals{{0, steps}};
  for (u32 unit = 1U << doublings; unit > 0; unit /= 2) {
    std::vector<std::pair<u32, u32>> whole_steps;
    for (std::size_t i = 0; i < intervals.size(); ++i) {
      const auto [left, right] = intervals[i];
      if (right - left < 2 * unit) {
        whole_steps.emplace_back(left, right);
        continue;
      }
      const u32 middle = (left + right) / unit / 2 * unit;
      const double whole = time(right) - time(left), share = whole > 0 ? (time(middle) - time(left)) / whole : 0.5;
      splits.push_back({left, low_half(splits.size() + 1), std::sqrt(share), std::sqrt(1 - share)});
      intervals.emplace_back(left, middle);
      intervals.emplace_back(middle, right);
    }
    intervals = std::move(whole_steps);
  }
  // Depth first is by first step, and the coarser of two that start together first.
  std::ranges::stable_sort(splits, {}, &BridgeSplit<double>::first_step);
  splits.push_back({steps, 0, 0, 0});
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
  switch (output.kind) {
    case Output::Kind::value:
      give_place(output, values, most_output_values, "output values");
      break;
    case Output::Kind::tally:
      give_place(output, tally_bins, most_tally_bins, "tally bins");
      tally_bins += TallyBins::outside(output.axes.size());
      break;
    case Output::Kind::derived:
      break;
  }
  return handle_of(outputs.emplace_back(std::move(output)));
}

/// A ladder's sampler returns no value, and sets them all.
u32 Declarations::handle_of(const OutputInfo& output) const {
  if (rung_.count > 1) return rung_.count * output.first + rung_.number * output.places();
  return output.first - (output.kind == Output::Kind::value ? returned_ : 0);
}

void Declarations::divide_tally(u32 first_bin, const std::vector<double>* sizes) {
  const auto tally = std::ranges::find_if(outputs, [&](const OutputInfo& output) {
    return output.kind == Output::Kind::tally && handle_of(output) == first_bin;
  });
  if (tally == outputs.end()) throw InputError("per_size needs a tally that Setup made");
  tally->per_size = true;
  const auto sound = [](double size) { return size > 0 && size < infinity; };
  if (sizes == nullptr) {
    if (std::ranges::all_of(tally->axes, [&](const Axis& axis) { return sound(axis.values.back() - axis.values[0]); }))
      return;
    throw InputError(
        fmt::format("{} has a bin without an end, so it cannot be given for each unit of size", tally->name));
  }
  if (sizes->size() != tally->size() || !std::ranges::all_of(*sizes, sound))
    throw InputError(fmt::format("{} needs a finite size above 0 for each of its {} bins", tally->name, tally->size()));
  const auto number = static_cast<std::size_t>(tally - outputs.begin());
  bin_sizes.resize(std::max(bin_sizes.size(), number + 1));
  bin_sizes[number] = *sizes;
}

Fault Declarations::add_fault(const std::string& reason) {
  // A partial has 16 bits for the number. The last stands for all that follow it.
  constexpr std::size_t most_faults = 0xffff;
  if (faults.size() < most_faults) faults.push_back(faults.size() + 1 < most_faults ? reason : "");
  return {low_half(faults.size())};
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

void Declarations::clear_padding(void* items, std::size_t count, std::size_t item_bytes,
                                 const std::vector<unsigned char>& member_bits) {
  const std::span bytes(static_cast<unsigned char*>(items), count * item_bytes);
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] &= member_bits.empty() ? 0 : member_bits[i % item_bytes];
  if (member_bits.empty()) hidden_bytes += bytes.size();
}

AxisView Declarations::place_edges(const Axis& axis) { return place_axis(axis.values, placer_); }

u32 Declarations::reserve(std::size_t size, std::size_t item_bytes, std::size_t alignment, ScratchUse use) {
  if (use == ScratchUse::secondaries) {
    if (secondary_bytes > 0) throw InputError("a walk may have only one stack of secondaries");
    secondary_bytes = item_bytes;
  }
  if (alignment > sizeof(u64)) {
    aligned_scratch = true;
    scratch_cells += scratch_cells % 2;
  }
  const u32 first = scratch_cells;
  if (size > (most_scratch_bytes - first * sizeof(u64)) / item_bytes)
    throw InputError(fmt::format("the model asks for more than {} MiB of scratch a stream", most_scratch_bytes >> 20));
  scratch_cells += divide_up(size * item_bytes, sizeof(u64));
  gpu_needs_scratch = gpu_needs_scratch || use != ScratchUse::cpu_only;
  if (sizeof(u64) % item_bytes != 0 && size > 0)
    struct_runs.push_back({first, low_half(size), low_half(item_bytes), use != ScratchUse::secondaries});
  return first;
}

BridgePlan Declarations::add_motion(u32 steps, const std::vector<double>& dates) {
  const u32 coarsest = motions.size() < coupling_.coarsest_steps.size() ? coupling_.coarsest_steps[motions.size()] : 0;
  motions.push_back(steps);
  if (steps == 0) return {};
  if (steps == coarsest << coupling_.doublings) {
    couples_paths = true;
    return {bridge_splits(steps, dates, coupling_.doublings), coarsest << coupling_.most_doublings,
            quasi_ ? ScratchUse::cpu_only : ScratchUse::general};
  }
  return quasi_ ? BridgePlan{bridge_splits(steps, dates)} : BridgePlan{};
}

std::vector<double> Declarations::mixing(const std::vector<std::vector<double>>& correlations, u32 factors) const {
  if (const std::string fault = correlation_fault(correlations, factors); !fault.empty())
    throw InputError("the correlation matrix of a Brownian motion " + fault);
  const auto factor = correlation_factor(factors, [&](std::size_t i, std::size_t j) { return correlations[i][j]; });
  if (factor.size() < factors)
    throw InputError("no Brownian motions can have these correlations: the matrix is not positive semidefinite");
  std::vector<double> triangle;
  for (const std::vector<double>& row : factor) {
    triangle.insert(triangle.end(), row.begin(), row.end());
    triangle.back() -= 1;
  }
  return triangle;
}

std::vector<u64> Declarations::discrete_ends(const std::vector<double>& weights) const {
  const auto usable = [](double weight) { return weight >= 0 && weight < infinity; };
  if (weights.empty() || !std::ranges::all_of(weights, usable) || std::ranges::max(weights) == 0) {
    throw InputError("discrete weights must be finite, not negative, and not all zero");
  }
  // In units of the largest, so that their total cannot overflow.
  const int power = exponent_of(std::ranges::max(weights));
  std::vector<Wide> sums;
  sums.reserve(weights.size());
  Wide total;
  for (const double weight : weights) sums.push_back(total = total + Wide{scaled(weight, -power)});
  std::vector<u64> ends;
  for (std::size_t i = 0; i + 1 < weights.size(); ++i) {
    const Wide end = scaled(sums[i] / total, 63);
    const double whole = std::floor(end.high);
    ends.push_back(static_cast<u64>(whole) + static_cast<i64>(std::floor(end.high - whole + end.low)));
  }
  return ends;
}

std::vector<Instruction> Declarations::parse(const std::string& parameter, const std::string& text,
                                             const std::vector<std::string>& variables,
                                             const NamedNumbers& constants) const {
  return parse_formula(text, "parameters." + parameter, variables, constants).program;
}

}  // namespace mc::detail
