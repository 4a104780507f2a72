#include "sweep_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "../settings/fields.hpp"

namespace mc::detail {
namespace {

constexpr std::size_t most_sweep_keys = 16;

void add_key(Sweep& sweep, const std::string& path, std::vector<Setting> values) {
  if (sweep.keys.size() == most_sweep_keys)
    throw InputError("sweep", fmt::format("may have {} keys at most", most_sweep_keys));
  if (std::ranges::count(sweep.keys, path) > 0) throw InputError("sweep." + path, "is swept twice");
  sweep.keys.push_back(path);
  sweep.values.push_back(std::move(values));
}

void check_size(double points) {
  if (points > most_sweep_points)
    throw InputError("sweep", fmt::format("has {:.0f} points, and the limit is {}", points, most_sweep_points));
}

/// To 15 digits, so that a step of 0.05 gives 0.15 and not its neighbour; and 0 if it is rounding beside `size`.
Setting tidied(double near, double size) {
  return Setting::of(std::abs(near) < 1e-15 * size ? 0 : std::strtod(fmt::format("{:.15g}", near).c_str(), nullptr));
}

std::vector<Setting> evenly_spread(double from, double to, std::int64_t points, bool logarithmic) {
  std::vector<Setting> values;
  for (std::int64_t i = 0; i < points; ++i) {
    const Wide share = Wide{static_cast<double>(i)} / Wide{static_cast<double>(points - 1)};
    const auto between = [&](const Wide& first, const Wide& last) { return first * (Wide{1} - share) + last * share; };
    values.push_back(logarithmic ? tidied(portable::exp_of_wide(between(wide_log({from}), wide_log({to}))), 0)
                                 : tidied(between({from}, {to}).high, std::abs(to - from)));
  }
  values.front() = Setting::of(from);
  values.back() = Setting::of(to);
  return values;
}

/// The last is `to` if a step lands there, give or take rounding.
std::vector<Setting> stepped(double from, double to, double step, const std::string& key) {
  if (step == 0 || (to - from) / step < 0) throw InputError(key, "must lead from `from` towards `to`");
  const double steps = std::floor((to - from) / step + 1e-9);
  check_size(steps + 1);
  const double last = from + steps * step;
  if (steps == 0) return {Setting::of(from)};
  return evenly_spread(from, std::abs(last - to) <= 1e-9 * std::abs(step) ? to : tidied(last, std::abs(step)).real,
                       static_cast<std::int64_t>(steps) + 1, false);
}

std::vector<Setting> read_range(const Setting& table, const std::string& path, const std::string& key, Sweep& sweep) {
  Fields fields(&table, key);
  bool logarithmic = false, whole = false;
  Description(fields).parameter("log", logarithmic, "");
  Description(fields).parameter("whole", whole, "");
  const Range range = logarithmic ? positive : Range{};
  const double from = read_real(fields.need("from", "the first value"), key + ".from", range);
  const double to = read_real(fields.need("to", "the last value"), key + ".to", range);
  std::vector<Setting> values;
  if (const Setting* step = fields.take("step")) {
    if (logarithmic || table.find("points") != nullptr)
      throw InputError(key + ".step", "takes the place of points, and is not for a logarithmic range");
    values = stepped(from, to, read_real(*step, key + ".step"), key + ".step");
  } else {
    const Setting& points = fields.need("points", "how many values, or a step");
    values = evenly_spread(from, to, read_whole(points, key + ".points", between(2, most_sweep_points)), logarithmic);
  }
  fields.finish();
  if (logarithmic) sweep.logarithmic.push_back(path);
  return whole ? rounded_to_whole(values) : values;
}

/// Calls visit(path, setting) on a table's values. A bare dotted key arrives as nested tables.
template <class Visit>
void for_each_path(const Setting& table, const std::string& prefix, const Visit& visit) {
  for (const Setting& item : table.items) {
    const bool range = item.find("from") != nullptr || item.find("to") != nullptr || item.find("points") != nullptr;
    if (item.type == Setting::Type::table && !range && !item.items.empty()) {
      for_each_path(item, prefix + item.key + ".", visit);
    } else {
      visit(prefix + item.key, item);
    }
  }
}

void read_points(const Setting& points, Sweep& sweep) {
  sweep.grid = false;
  check_size(static_cast<double>(points.items.size()));
  for (std::size_t point = 0; point < points.items.size(); ++point) {
    const std::string key = fmt::format("sweep.points[{}]", point);
    for_each_path(read_table(points.items[point], key), "", [&](const std::string& path, const Setting& value) {
      if (point == 0) add_key(sweep, path, {});
      const auto found = std::ranges::find(sweep.keys, path);
      if (found == sweep.keys.end())
        throw InputError(key, "sets " + path + ", which the first point does not; give every point the same keys");
      sweep.values[found - sweep.keys.begin()].push_back(value);
    });
    if (sweep.keys.empty() ||
        std::ranges::any_of(sweep.values, [&](const auto& values) { return values.size() != point + 1; })) {
      throw InputError(key, "lacks a key; give every point the same keys");
    }
  }
}

}  // namespace

std::vector<Setting> rounded_to_whole(const std::vector<Setting>& values) {
  std::vector<Setting> whole;
  for (const Setting& value : values) {
    const double nearest = std::round(value.number());
    if (whole.empty() || whole.back().real != nearest) whole.push_back(Setting::of(nearest));
  }
  return whole;
}

void read_sweep(const Setting& table, Sweep& sweep, const std::string& name) {
  const Setting* points = read_table(table, name).find("points");
  if (points != nullptr && !points->items.empty() && points->items[0].type == Setting::Type::table) {
    if (table.items.size() > 1) throw InputError("sweep.points", "a list of points cannot be mixed with other keys");
    read_points(*points, sweep);
  } else {
    for_each_path(table, "", [&](const std::string& path, const Setting& item) {
      if (item.items.empty()) {
        throw InputError(name + "." + path,
                         "must be a list of values, or { from = 1, to = 2, points = 5 }, not " + item.brief());
      }
      add_key(sweep, path,
              item.type == Setting::Type::list ? item.items : read_range(item, path, name + "." + path, sweep));
    });
  }
  double size = 1;
  for (const std::size_t length : sweep.shape()) size *= static_cast<double>(length);
  check_size(size);
}

Setting sweep_table(const Sweep& sweep) {
  Setting table;
  if (sweep.grid) {
    for (std::size_t key = 0; key < sweep.keys.size(); ++key)
      table.set(sweep.keys[key], Setting::of(sweep.values[key]));
    return table;
  }
  std::vector<Setting> points(sweep.size());
  for (std::size_t point = 0; point < points.size(); ++point) {
    for (std::size_t key = 0; key < sweep.keys.size(); ++key)
      points[point].set(sweep.keys[key], sweep.value(key, point));
  }
  table.set("points", Setting::of(points));
  return table;
}

}  // namespace mc::detail
