#include "csv_entries.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "../settings/names.hpp"
#include "csv_layout.hpp"

namespace mc::detail::csv {
namespace {

bool is_total(const Row& row) {
  const auto label = std::ranges::find_if(row.cells, [](const Cell& cell) { return !cell.text.empty(); });
  if (label == row.cells.end()) return false;
  std::string word = lower_case(label->text);
  std::erase_if(word, [](char c) { return c == ' ' || c == '-' || c == '_' || c == ':'; });
  if (word.ends_with('s')) word.pop_back();
  return word == "total" || word == "sum" || word == "grandtotal" || word == "subtotal" || word == "overalltotal";
}

}  // namespace

std::string lines_text(const std::vector<int>& lines) {
  constexpr std::size_t most = 8;
  if (lines.size() == 1) return fmt::format("line {}", lines.front());
  const auto last = lines.begin() + static_cast<std::ptrdiff_t>(std::min(lines.size() - 1, most));
  return fmt::format("lines {} and {}", fmt::join(lines.begin(), last, ", "),
                     last + 1 == lines.end() ? std::to_string(*last) : fmt::format("{} more", lines.end() - last));
}

char find_decimal_mark(const std::vector<Entry>& entries, char separator, const std::string& name) {
  const Entry* doubtful = nullptr;
  for (const Entry& entry : entries) {
    const auto with_point = read_number(entry.cell.text, '.'), with_comma = read_number(entry.cell.text, ',');
    if (with_point.has_value() != with_comma.has_value()) return with_point ? '.' : ',';
    const bool plain = separator != ';' && entry.cell.text.find(',') == std::string::npos;
    if (with_point != with_comma && !plain && doubtful == nullptr) doubtful = &entry;
  }
  if (doubtful != nullptr)
    refuse_entry(name, *doubtful, R"(can be read two ways; add decimal = "," or decimal = "." beside file)");
  return '.';
}

void refuse_entry(const std::string& name, const Entry& entry, const std::string& why) {
  refuse(name, entry.line, in_quotes(fmt::format("{:.40}", entry.cell.text)) + " " + why);
}

void refuse_total(const std::string& name, const Row& row) {
  if (is_total(row))
    refuse(name, row.line, "this row looks like a total, not data; remove it, or add total_is_data = true beside file");
}

}  // namespace mc::detail::csv
