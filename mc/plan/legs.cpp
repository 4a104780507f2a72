#include "legs.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "../../rng/base/error.hpp"
#include "../settings/names.hpp"

namespace mc::detail {
namespace {

std::size_t legs_of(Width width) { return Bump().offsets(width).size(); }

}  // namespace

std::vector<double> Bump::scales_for(double value) {
  if (value == 0) return {1};
  return std::abs(value) < 1 ? std::vector{std::abs(value), 1.0} : std::vector{std::abs(value)};
}

// A narrow step balances the error of its formula against rounding.
double Bump::step(Width width, bool single) const {
  const int room = static_cast<int>(most_halvings(single)) - static_cast<int>(halvings) - (single ? 3 : 6);
  const int narrowing = width == Width::wide ? 0 : std::clamp(room, 0, single ? 3 : 8);
  return std::ldexp(widest * scale, -static_cast<int>(halvings) - narrowing);
}

std::vector<int> Bump::offsets(Width width) const {
  std::vector<int> all = side == 0 ? std::vector{-1, 1, -2, 2, -4, 4} : std::vector{1, 2, 3, 4, 6, 8};
  for (int& offset : all) offset = side < 0 ? -offset : offset;
  if (width == Width::narrow) all.resize(2);
  return all;
}

std::size_t Legs::size() const { return levels > 0 ? levels : first_leg(varied.size(), Width::narrow); }

std::size_t Legs::first_leg(std::size_t parameter, Width width) const {
  static const std::size_t narrow_legs = legs_of(Width::narrow), wide_legs = legs_of(Width::wide);
  std::size_t leg = 1;
  for (std::size_t i = 0; i < parameter; ++i)
    leg += (varied[i].narrow ? narrow_legs : 0) + (varied[i].wide ? wide_legs : 0);
  return leg + (width == Width::wide && varied[parameter].narrow ? narrow_legs : 0);
}

std::optional<Move> Legs::move(std::size_t leg, std::size_t point, const Options& options, bool single) const {
  if (levels > 0) return Move{options.extrapolate.parameter, Setting::of(steps(point, levels - 1 - low_half(leg)))};
  if (leg == 0) return {};
  std::size_t parameter = 0;
  while (leg >= first_leg(parameter + 1, Width::narrow)) ++parameter;
  const Width width = leg >= first_leg(parameter, Width::wide) ? Width::wide : Width::narrow;
  const Bump& own = bump(point, parameter);
  const int offset = own.offsets(width)[leg - first_leg(parameter, width)];
  return Move{varied[parameter].key, Setting::of(own.moved(width, single, offset))};
}

bool Legs::same_as(const Legs& other) const {
  return varied == other.varied && bumps == other.bumps && levels == other.levels;
}

bool Legs::fit(const Options& options, std::size_t points, u32 values) const {
  const std::vector<std::string> keys = differentiates(options) ? moved_keys(options) : std::vector<std::string>();
  const auto has_needed_legs = [&](const Varied& parameter) {
    return parameter.wide || (parameter.narrow && std::ranges::count(options.derivatives.second, parameter.key) == 0);
  };
  const bool levels_fit =
      extrapolates(options) ? levels >= 3 && levels <= most_levels && coarsest.size() == points : levels == 0;
  return levels_fit && (ranges.empty() || ranges.size() == points * values) &&
         std::ranges::equal(varied, keys, {}, &Varied::key) && bumps.size() == points * keys.size() &&
         std::ranges::all_of(varied, has_needed_legs) && spent.size() == (has_legs(options) ? points : 0);
}

bool is_differentiated(const Options& options, const std::string& output) {
  const std::vector<std::string>& named = options.derivatives.outputs;
  return differentiates(options) && (named.empty() || std::ranges::count(named, output) > 0);
}

std::vector<std::string> moved_keys(const Options& options) {
  if (tempers(options)) return {options.tempering.parameter};
  if (extrapolates(options)) return {options.extrapolate.parameter};
  std::vector<std::string> keys = options.derivatives.parameters;
  for (const std::string& key : options.derivatives.second) {
    if (std::ranges::count(keys, key) == 0) keys.push_back(key);
  }
  return keys;
}

double number_at(const Setting& parameters, const std::string& key, const std::string& asker) {
  bool found = false;
  const Setting& setting = parameters.follow(key, found);
  if (found && setting.is_number() && std::isfinite(setting.number())) return setting.number();
  if (found) throw InputError(asker, key + " is " + setting.brief() + ", and only a finite number can be moved");
  std::vector<std::string> names;
  for (const Setting& item : parameters.items) {
    if (item.is_number()) names.push_back(item.key);
  }
  throw InputError(asker, unknown_name("parameter", key, names));
}

std::vector<Setting> possible_moves(const Options& options, bool single, double value, bool all) {
  if (tempers(options)) return Setting::of(options.tempering.values).items;
  if (extrapolates(options)) {
    const u32 levels = has_goal(options) ? Legs::most_levels : options.extrapolate.levels;
    std::vector<Setting> steps;
    steps.reserve(levels);
    for (u32 level = 0; level < levels; ++level)
      steps.push_back(Setting::of(static_cast<u64>(std::clamp(value, 1.0, 0x1p40)) << level));
    return steps;
  }
  std::set<double> values;
  const auto add = [&](const Bump& bump) {
    for (const Width width : {Width::narrow, Width::wide}) {
      for (const int offset : bump.offsets(width)) values.insert(bump.moved(width, single, offset));
    }
  };
  std::vector<double> scales = Bump::scales_for(value);
  if (!all) scales.resize(1);
  for (const double scale : scales) {
    for (u32 halvings = 0; halvings <= (all ? Bump::most_halvings(single) : 3); ++halvings) {
      for (const int side : all ? std::vector{0, 1, -1} : std::vector{0}) add({value, scale, halvings, side});
    }
  }
  return Setting::of(values).items;
}

}  // namespace mc::detail
