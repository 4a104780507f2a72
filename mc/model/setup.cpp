#include "setup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "../../kernels/work/axes.hpp"
#include "../expression/parser.hpp"
#include "../settings/fields.hpp"
#include "declarations.hpp"

namespace mc {
namespace detail {

u32 Declarations::add(OutputInfo output) {
  require_identifier(output.name, "");
  if (std::ranges::count(outputs, output.name, &OutputInfo::name) > 0)
    throw InputError("two outputs are named " + output.name);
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
  if (output.kind != Output::Kind::derived) {
    u32& used = tally ? tally_bins : values;
    const std::size_t most = tally ? most_tally_bins : most_output_values;
    if (used + output.size() > most) {
      throw InputError(fmt::format("with {}, the model has more than {} {}", output.name, most,
                                   tally ? "tally bins" : "output values"));
    }
    output.first = used;
    used += output.size() + (tally ? TallyBins::outside : 0);
  }
  return outputs.emplace_back(std::move(output)).first;
}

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

}  // namespace detail

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): models reach it through their one argument
void Setup::require(bool holds, const std::string& parameter, const std::string& message) {
  if (!holds) throw InputError("parameters." + parameter, message);
}

const void* Setup::place(const void* data, std::size_t bytes) const {
  return bytes == 0 ? nullptr : declarations_.place(data, bytes);
}

bool Setup::quasi() const { return declarations_.quasi; }

detail::u32 Setup::reserve(std::size_t size, std::size_t item_bytes) {
  declarations_.gpu_needs_scratch = true;
  return reserve_for_cpu(size, item_bytes);
}

detail::u32 Setup::reserve_for_cpu(std::size_t size, std::size_t item_bytes) {
  const detail::u32 first = declarations_.scratch_cells;
  if (size > (detail::most_scratch_bytes - first * sizeof(detail::u64)) / item_bytes) {
    throw InputError(
        fmt::format("the model asks for more than {} MiB of scratch a stream", detail::most_scratch_bytes >> 20));
  }
  declarations_.scratch_cells += detail::divide_up(size * item_bytes, sizeof(detail::u64));
  return first;
}

Outputs Setup::output(const std::string& name, const std::string& help) {
  const detail::u32 first = declarations_.add({.name = name, .help = help});
  return {first - declarations_.returned, 1};
}

Outputs Setup::output(const std::string& name, const std::string& help, const Axis& axis) {
  const detail::u32 first = declarations_.add({.name = name, .help = help, .axes = {axis}});
  return {first - declarations_.returned, static_cast<detail::u32>(axis.values.size())};
}

detail::AxisView Setup::view(const Axis& axis) const { return detail::place_axis(axis.values, declarations_.place); }

Tally<1> Setup::tally(const std::string& name, const std::string& help, const Axis& axis) {
  const detail::u32 first = declarations_.add({name, help, Output::Kind::tally, {axis}});
  return {{view(axis)}, first};
}

Tally<2> Setup::tally(const std::string& name, const std::string& help, const Axis& first, const Axis& second) {
  const detail::u32 first_bin = declarations_.add({name, help, Output::Kind::tally, {first, second}});
  return {{view(first), view(second)}, first_bin};
}

void Setup::derived(const std::string& name, const std::string& help, const std::string& formula) {
  declarations_.add({.name = name, .help = help, .kind = Output::Kind::derived, .formula = formula});
}

void Setup::control(const std::string& name, double mean) {
  detail::require_identifier(name, "");
  declarations_.controls.push_back(name);
  declarations_.control_means.push_back(mean);
}

Discrete Setup::discrete(const std::vector<double>& weights) {
  const long double total = std::accumulate(weights.begin(), weights.end(), 0.0L);
  if (!(total > 0 && std::isfinite(total)) || std::ranges::min(weights) < 0) {
    throw InputError("discrete weights must be finite, not negative, and not all zero");
  }
  std::vector<detail::u64> ends;
  long double sum = 0;
  for (std::size_t i = 0; i + 1 < weights.size(); ++i) {
    sum += weights[i];
    ends.push_back(static_cast<detail::u64>(sum / total * 0x1p63L));
  }
  return {array(ends)};
}

Formula Setup::formula(const std::string& parameter, const std::string& text, const std::vector<std::string>& variables,
                       const NamedNumbers& constants) {
  return Formula(array(detail::parse_formula(text, "parameters." + parameter, variables, constants).program));
}

void Setup::draws_per_sample(double draws) { declarations_.draws_per_sample = draws; }

}  // namespace mc
