// How Fields serves a Description: each kind of parameter is read, checked and recorded.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "fields.hpp"
#include "names.hpp"

namespace mc::detail {
namespace {

/// Checks the given setting, or without one the value's own, by reading it; then records the value.
template <class T, class Read>
void bind_field(Fields& fields, const std::string& name, T& value, const std::string& help, const Read& read) {
  const Setting* given = fields.take(name);
  value = read(given != nullptr ? *given : Setting::of(value), fields.path_of(name));
  fields.record(name, Setting::of(value), help);
}

/// The part of a range that an integer type can hold.
Range within_type(Range range, int bits, bool is_signed) {
  const double most = std::ldexp(1, bits - (is_signed ? 1 : 0));
  if (bits < 64 || !is_signed) range.low = std::max(range.low, is_signed ? -most : 0);
  if (bits < 64) range.high = std::min(range.high, most - 1);
  return range;
}

Setting setting_of(const Table& table) {
  Setting setting;
  setting.set("rows", Setting::of(table.rows));
  setting.set("columns", Setting::of(table.columns));
  setting.set("values", Setting::of(table.values));
  return setting;
}

Table read_function_table(const Setting& setting, const std::string& key, const Range& range) {
  if (setting.type != Setting::Type::table || setting.find("headings") != nullptr) {
    throw InputError(
        key, R"(must be { rows = [...], columns = [...], values = [[...]] }, or { file = "...", matrix = true })"
             " for a file with coordinates in its first row and column, and no number in its corner");
  }
  Fields fields(&setting, key);
  const auto coordinates = [&](const char* name) {
    std::vector<double> values = read_reals(fields.need(name, "their coordinates"), fields.path_of(name));
    if (std::ranges::adjacent_find(values, std::greater_equal()) != values.end())
      throw InputError(fields.path_of(name), "must rise");
    return values;
  };
  Table table{coordinates("rows"), coordinates("columns"), {}};
  table.values = read_matrix(fields.need("values", "a list of rows"), fields.path_of("values"), range);
  fields.finish();
  const std::size_t width = table.values.empty() ? 0 : table.values.front().size();
  if (table.values.size() != table.rows.size() || width != table.columns.size()) {
    throw InputError(fields.path_of("values"),
                     fmt::format("is {} by {}, and its coordinates are {} by {}", table.values.size(), width,
                                 table.rows.size(), table.columns.size()));
  }
  return table;
}

}  // namespace

void Fields::set_summary(const std::string& text) { summary = text; }

void Fields::add_output(const std::string& name, const std::string& help) {
  outputs.push_back({.name = name, .help = help});
}

void Fields::flag(const std::string& name, bool& value, const std::string& help) {
  bind_field(*this, name, value, help, [](const Setting& setting, const std::string& key) {
    if (setting.type != Setting::Type::boolean) throw InputError(key, "must be true or false, not " + setting.brief());
    return setting.integer != 0;
  });
}

void Fields::whole(const std::string& name, std::int64_t& value, const std::string& help, Range range, int bits,
                   bool is_signed) {
  range = within_type(range, bits, is_signed);
  bind_field(*this, name, value, help,
             [&](const auto& setting, const auto& key) { return read_whole(setting, key, range); });
}

void Fields::real(const std::string& name, double& value, const std::string& help, Range range) {
  bind_field(*this, name, value, help,
             [&](const auto& setting, const auto& key) { return read_real(setting, key, range); });
}

void Fields::text(const std::string& name, std::string& value, const std::string& help) {
  bind_field(*this, name, value, help, read_text);
}

void Fields::reals(const std::string& name, std::vector<double>& values, const std::string& help, Range range) {
  bind_field(*this, name, values, help,
             [&](const auto& setting, const auto& key) { return read_reals(setting, key, range); });
}

void Fields::named_reals(const std::string& name, NamedNumbers& values, const std::string& help, Range range) {
  Setting table;
  for (const auto& [key, value] : values) table.set(key, Setting::of(value));
  if (const Setting* given = take(name)) table = read_table(*given, path_of(name));
  values.clear();
  for (const Setting& item : table.items) {
    require_identifier(item.key, path_of(name));
    values.emplace_back(item.key, read_real(item, path_of(name + "." + item.key), range));
  }
  record(name, table, help);
}

void Fields::wholes(const std::string& name, std::vector<std::int64_t>& values, const std::string& help, Range range,
                    int bits, bool is_signed) {
  bind_field(*this, name, values, help, [&](const Setting& setting, const std::string& key) {
    if (setting.type != Setting::Type::list)
      throw InputError(key, "must be a list such as [1, 2], not " + setting.brief());
    std::vector<std::int64_t> read;
    read.reserve(setting.items.size());
    for (const Setting& item : setting.items)
      read.push_back(read_whole(item, fmt::format("{}[{}]", key, read.size()), within_type(range, bits, is_signed)));
    return read;
  });
}

void Fields::texts(const std::string& name, std::vector<std::string>& values, const std::string& help) {
  bind_field(*this, name, values, help, read_texts);
}

void Fields::named_formulas(const std::string& name, NamedFormulas& values, const std::string& help) {
  Setting table;
  for (const auto& [key, text] : values) table.set(key, Setting::of(text));
  if (const Setting* given = take(name)) table = read_table(*given, path_of(name));
  values.clear();
  for (const Setting& item : table.items) {
    require_identifier(item.key, path_of(name));
    values.emplace_back(item.key,
                        item.is_number() ? item.to_string() : read_text(item, path_of(name + "." + item.key)));
  }
  record(name, table, help);
}

void Fields::matrix(const std::string& name, std::vector<std::vector<double>>& values, const std::string& help,
                    Range range) {
  bind_field(*this, name, values, help,
             [&](const auto& setting, const auto& key) { return read_matrix(setting, key, range); });
}

void Fields::table(const std::string& name, Table& value, const std::string& help, Range range) {
  const Setting* given = take(name);
  value = read_function_table(given != nullptr ? *given : setting_of(value), path_of(name), range);
  record(name, setting_of(value), help);
}

std::size_t Fields::choose(const std::string& name, std::size_t value, const std::string& help,
                           const std::vector<std::string>& names) {
  if (const Setting* given = take(name)) {
    const std::string typed = read_text(*given, path_of(name));
    value = std::ranges::find(names, lower_case(typed), lower_case) - names.begin();
    if (value == names.size()) throw InputError(path_of(name), unknown_name("choice", typed, names));
  }
  if (value >= names.size()) throw InputError(path_of(name), "is none of its choices");
  if (records_)
    record(name, Setting::of(names[value]), fmt::format("{}: {}", help, fmt::join(names, ", ")), value == 0);
  return value;
}

void Fields::list(const std::string& name, std::size_t size, const std::string& help,
                  const std::function<void(std::size_t)>& resize,
                  const std::function<void(std::size_t, Description&)>& describe) {
  const Setting* given = take(name);
  if (given != nullptr) {
    if (given->type != Setting::Type::list) {
      throw InputError(path_of(name), "must be a list of tables, as [{ ... }], not " + given->brief());
    }
    size = given->items.size();
    // The model's own items stay, with any members that they do not describe.
    if (!given->from_default) resize(size);
  }
  Setting items = Setting::of(std::vector<double>());
  for (std::size_t i = 0; i < size; ++i) {
    Fields fields(given != nullptr ? &given->items[i] : nullptr, fmt::format("{}[{}]", path_of(name), i));
    Description description(fields);
    describe(i, description);
    items.items.push_back(fields.finish());
  }
  record(name, items, help);
}

}  // namespace mc::detail
