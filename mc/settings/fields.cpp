#include "fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "names.hpp"

namespace mc::detail {
namespace {

std::string must_be(const Setting& setting, const std::string& wanted) {
  return fmt::format("must be {}, not {}", wanted, setting.brief());
}

[[noreturn]] void refuse(const Setting& setting, const std::string& key, const std::string& wanted,
                         const char* advice = "") {
  throw InputError(key, must_be(setting, wanted) + advice);
}

std::string in_words(const char* noun, const Range& range) {
  std::string words = noun;
  if (range.low > -infinity) words += fmt::format(" {} {}", range.excludes_low ? "above" : "of at least", range.low);
  if (range.high < infinity) {
    words += fmt::format("{} {} {}", range.low > -infinity ? " and" : "", range.excludes_high ? "below" : "at most",
                         range.high);
  }
  return words;
}

[[noreturn]] void refuse_number(const Setting& setting, const std::string& key, const char* noun, const Range& range) {
  const bool quoted = setting.type == Setting::Type::text && !setting.text.empty() &&
                      setting.text.find_first_not_of("0123456789+-.,eE_ ") == std::string::npos;
  refuse(setting, key, in_words(noun, range),
         quoted ? "; write a number without quotes, and with a decimal point" : "");
}

bool within(double x, const Range& range) {
  return (range.excludes_low ? x > range.low : x >= range.low) &&
         (range.excludes_high ? x < range.high : x <= range.high) && (range.infinite || std::isfinite(x));
}

}  // namespace

double read_real(const Setting& setting, const std::string& key, const Range& range) {
  if (setting.is_number() && within(setting.number(), range)) return setting.number();
  refuse_number(setting, key, setting.is_number() && !std::isfinite(setting.number()) ? "a finite number" : "a number",
                range);
}

std::int64_t read_whole(const Setting& setting, const std::string& key, const Range& range) {
  const double x = setting.number();
  if (setting.is_number() && std::isfinite(x) && x != std::floor(x))
    throw FractionError(key, must_be(setting, in_words("a whole number", range)));
  if (!setting.is_number() || !within(x, range)) refuse_number(setting, key, "a whole number", range);
  if (setting.type == Setting::Type::integer) return setting.integer;
  if (!(std::abs(x) < 0x1p63)) refuse_number(setting, key, "a whole number", range);
  return static_cast<std::int64_t>(x);
}

std::vector<double> read_reals(const Setting& setting, const std::string& key, const Range& range) {
  if (setting.type != Setting::Type::list) refuse(setting, key, "a list such as [1, 2]");
  std::vector<double> values;
  for (const Setting& item : setting.items) {
    const bool good = item.is_number() && within(item.number(), range);
    values.push_back(good ? item.number() : read_real(item, fmt::format("{}[{}]", key, values.size()), range));
  }
  return values;
}

const std::string& read_text(const Setting& setting, const std::string& key) {
  if (setting.type != Setting::Type::text) refuse(setting, key, "text in quotes");
  return setting.text;
}

std::vector<std::vector<double>> read_matrix(const Setting& setting, const std::string& key, const Range& range) {
  const bool headed = setting.find("rows") != nullptr || setting.find("headings") != nullptr;
  const Setting& rows = headed && setting.find("values") != nullptr ? *setting.find("values") : setting;
  if (rows.type != Setting::Type::list || (!rows.items.empty() && rows.items.front().type != Setting::Type::list))
    refuse(rows, key, R"(a list of rows such as [[1, 2], [3, 4]], or { file = "...", matrix = true })");
  std::vector<std::vector<double>> matrix;
  for (const Setting& row : rows.items) {
    const std::string row_key = fmt::format("{}[{}]", key, matrix.size());
    matrix.push_back(read_reals(row, row_key, range));
    if (matrix.back().size() != matrix.front().size()) {
      throw InputError(row_key,
                       fmt::format("has {} numbers, and the first row has {}", row.items.size(), matrix[0].size()));
    }
  }
  return matrix;
}

std::vector<std::string> read_texts(const Setting& setting, const std::string& key) {
  if (setting.type != Setting::Type::list) refuse(setting, key, R"(a list such as ["a", "b"])");
  std::vector<std::string> texts;
  texts.reserve(setting.items.size());
  for (const Setting& item : setting.items) texts.push_back(read_text(item, fmt::format("{}[{}]", key, texts.size())));
  return texts;
}

const Setting& read_table(const Setting& setting, const std::string& key) {
  if (setting.type != Setting::Type::table) refuse(setting, key, "a table");
  return setting;
}

void require_identifier(const std::string& name, const std::string& key) {
  if (is_identifier(name)) return;
  const std::string message =
      in_quotes(name.substr(0, 80)) + " is not a name: use up to 64 letters, digits and _, not starting with a digit";
  throw key.empty() ? InputError(message) : InputError(key, message);
}

Fields::Fields(const Setting* given, std::string path) : given_(given), path_(std::move(path)) {
  if (given != nullptr) read_table(*given, path_);
}

Fields Fields::for_checking(std::string path) {
  Fields fields(nullptr, std::move(path));
  fields.records_ = false;
  return fields;
}

const Setting* Fields::take(const std::string& name) {
  if (given_ == nullptr) return nullptr;
  if (std::ranges::count(known_, name) == 0) known_.push_back(name);
  return given_->find(name);
}

const Setting* Fields::take_all() {
  for (std::size_t i = 0; given_ != nullptr && i < given_->items.size(); ++i) known_.push_back(given_->items[i].key);
  return given_;
}

const Setting& Fields::need(const std::string& name, const std::string& what) {
  if (const Setting* setting = take(name)) return *setting;
  for (std::size_t i = 0; given_ != nullptr && i < given_->items.size(); ++i) {
    const std::string& key = given_->items[i].key;
    const bool misspelt = std::ranges::count(known_, key) == 0 && likely_name(key, {name});
    if (misspelt) throw InputError(path_of(key), unknown_name("key", key, {name}));
  }
  throw InputError(path_of(name), "is missing; give " + what);
}

void Fields::record(const std::string& name, Setting value, const std::string& help, bool first_choice) {
  if (!records_) return;
  value.help = help;
  const bool nothing = value.integer == 0 && value.real == 0 && value.text.empty() && value.items.empty();
  value.unused = added_later_ && (nothing || first_choice);
  resolved_.set(name, std::move(value));
}

Setting Fields::finish() {
  for (std::size_t i = 0; given_ != nullptr && i < given_->items.size(); ++i) {
    const std::string& key = given_->items[i].key;
    if (std::ranges::count(known_, key) == 0)
      throw InputError(path_of(key_text(key)), unknown_name("key", key, known_));
  }
  return std::move(resolved_);
}

}  // namespace mc::detail
