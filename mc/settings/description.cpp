#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "fields.hpp"
#include "names.hpp"

namespace mc {

using detail::Setting;

namespace {

/// Checks the given setting, or without one the value's own, by reading it; then records the value.
template <class T, class Read>
void bind_field(detail::Fields& fields, const std::string& name, T& value, const std::string& help, const Read& read) {
  const Setting* given = fields.take(name);
  value = read(given != nullptr ? *given : Setting::of(value), fields.path_of(name));
  fields.record(name, Setting::of(value), help);
}

}  // namespace

void Description::summary(const std::string& text) { fields_.summary = text; }

void Description::output(const std::string& name, const std::string& help) {
  fields_.outputs.push_back({.name = name, .help = help});
}

void Description::flag(const std::string& name, bool& value, const std::string& help) {
  bind_field(fields_, name, value, help, [](const Setting& setting, const std::string& key) {
    if (setting.type != Setting::Type::boolean) throw InputError(key, "must be true or false, not " + setting.brief());
    return setting.integer != 0;
  });
}

void Description::whole(const std::string& name, std::int64_t& value, const std::string& help, Range range, int bits,
                        bool is_signed) {
  const double most = std::ldexp(1, bits - (is_signed ? 1 : 0));
  if (bits < 64 || !is_signed) range.low = std::max(range.low, is_signed ? -most : 0);
  if (bits < 64) range.high = std::min(range.high, most - 1);
  bind_field(fields_, name, value, help,
             [&](const auto& setting, const auto& key) { return read_whole(setting, key, range); });
}

void Description::real(const std::string& name, double& value, const std::string& help, Range range) {
  bind_field(fields_, name, value, help,
             [&](const auto& setting, const auto& key) { return read_real(setting, key, range); });
}

void Description::parameter(const std::string& name, std::string& value, const std::string& help) {
  bind_field(fields_, name, value, help, detail::read_text);
}

void Description::parameter(const std::string& name, std::vector<double>& values, const std::string& help,
                            Range range) {
  bind_field(fields_, name, values, help,
             [&](const auto& setting, const auto& key) { return read_reals(setting, key, range); });
}

void Description::parameter(const std::string& name, NamedNumbers& values, const std::string& help, Range range) {
  Setting table;
  for (const auto& [key, value] : values) table.set(key, Setting::of(value));
  if (const Setting* given = fields_.take(name)) table = read_table(*given, fields_.path_of(name));
  values.clear();
  for (const Setting& item : table.items) {
    detail::require_identifier(item.key, fields_.path_of(name));
    values.emplace_back(item.key, read_real(item, fields_.path_of(name + "." + item.key), range));
  }
  fields_.record(name, table, help);
}

std::size_t Description::choose(const std::string& name, std::size_t value, const std::string& help,
                                const std::vector<std::string>& names) {
  if (const Setting* given = fields_.take(name)) {
    const std::string& typed = read_text(*given, fields_.path_of(name));
    value = std::ranges::find(names, detail::lower_case(typed), detail::lower_case) - names.begin();
    if (value == names.size()) throw InputError(fields_.path_of(name), detail::unknown_name("choice", typed, names));
  }
  if (value >= names.size()) throw InputError(fields_.path_of(name), "is none of its choices");
  fields_.record(name, Setting::of(names[value]), fmt::format("{}: {}", help, fmt::join(names, ", ")));
  return value;
}

void Description::list(const std::string& name, std::size_t size, const std::string& help,
                       const std::function<void(std::size_t)>& resize,
                       const std::function<void(std::size_t, Description&)>& describe) {
  const Setting* given = fields_.take(name);
  if (given != nullptr) {
    if (given->type != Setting::Type::list) {
      throw InputError(fields_.path_of(name), "must be a list of tables, as [{ ... }], not " + given->brief());
    }
    size = given->items.size();
    resize(size);
  }
  Setting items = Setting::of(std::vector<double>());
  for (std::size_t i = 0; i < size; ++i) {
    detail::Fields fields(given != nullptr ? &given->items[i] : nullptr,
                          fmt::format("{}[{}]", fields_.path_of(name), i));
    Description description(fields);
    describe(i, description);
    items.items.push_back(fields.finish());
  }
  fields_.record(name, items, help);
}

}  // namespace mc
