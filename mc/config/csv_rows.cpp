#include "csv_rows.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "../settings/names.hpp"

namespace mc::detail::csv {
namespace {

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
}

std::string trimmed(std::string cell) {
  if (cell.size() < 1000) {
    // The no-break space, and the narrow one.
    for (const char* space : {"\xc2\xa0", "\xe2\x80\xaf"}) replace_all(cell, space, " ");
  }
  cell.erase(cell.find_last_not_of(" \t") + 1);
  return cell.erase(0, cell.find_first_not_of(" \t"));
}

/// What is left without brackets, comparisons, dashes and currency marks at either end.
std::string without_signs(std::string_view cell) {
  constexpr std::string_view signs[] = {" ", "<", ">", "=", "~", "(", ")", "[", "]",   "*", "'", "+",
                                        "-", "$", "¢", "£", "¥", "€", "₹", "₩", "₽", "₺", "₪", "₫",
                                        "₱", "₦", "₴", "฿", "≤", "≥", "≈", "±", "−",   "–", "—"};
  for (std::size_t size = 0; size != cell.size();) {
    size = cell.size();
    for (const std::string_view sign : signs) {
      if (cell.starts_with(sign)) cell.remove_prefix(sign.size());
      if (cell.ends_with(sign)) cell.remove_suffix(sign.size());
    }
  }
  return std::string(cell);
}

}  // namespace

const std::string& Row::at(std::size_t place) const {
  static const std::string nothing;
  return place < cells.size() ? cells[place].text : nothing;
}

bool RowReader::next(Row& row) {
  while (at_ < text_.size()) {
    const std::size_t start = at_;
    row = {};
    row.line = ++line_;
    row.comment = text_.substr(at_).starts_with("# ");
    if (row.comment) at_ += 2;
    for (bool more = true; more; ++at_) {
      row.cells.push_back(cell(row));
      more = peek() != '\n';
    }
    row.written = text_.substr(start, at_ - 1 - start);
    row.written_cells = row.cells.size();
    while (!row.cells.empty() && row.cells.back().text.empty()) row.cells.pop_back();
    if (!row.cells.empty() || row.written.find('\n') != std::string_view::npos) return true;
  }
  return false;
}

Cell RowReader::cell(Row& row) {
  const auto separates = [&](char c) { return c == separator_ || (separator_ == ' ' && c == '\t'); };
  while (peek() == ' ' || (separator_ == ' ' && peek() == '\t')) ++at_;
  std::string content;
  const bool quoted = peek() == '"';
  // A doubled quote stands for one. A comment ends with its line, whatever its quotes.
  for (bool inside = quoted; inside;) {
    ++at_;
    if (at_ == text_.size() || (row.comment && peek() == '\n')) {
      row.open_quote = true;
      break;
    }
    if (peek() == '"') {
      ++at_;
      inside = peek() == '"';
    }
    if (inside) content += peek();
    if (inside && peek() == '\n') ++line_;
  }
  const std::size_t quoted_size = content.size();
  for (; peek() != '\n' && !separates(peek()); ++at_) content += peek();
  const bool text_follows = content.find_first_not_of(" \t", quoted_size) != std::string::npos;
  if (content.find('\n') != std::string::npos) {
    const char first = content[content.find_first_not_of(' ')];
    row.stray_quote = row.stray_quote || text_follows || first == '\n' || separates(first);
  }
  const std::size_t space = content.find(' ');
  const bool spaced = space != std::string::npos && content.find_first_of("0123456789", space) == space + 1;
  return {trimmed(std::move(content)), quoted && !text_follows, spaced};
}

std::optional<double> read_number(std::string cell, char decimal) {
  if (cell.size() > 100) return {};
  replace_all(cell, "\xe2\x88\x92", "-");  // the minus sign
  replace_all(cell, "\xe2\x80\x99", "'");  // the typographic apostrophe
  const bool percent = cell.ends_with('%');
  if (percent) cell = trimmed(cell.substr(0, cell.size() - 1));
  if (cell.starts_with('+')) cell.erase(0, 1);
  const std::size_t first = cell.starts_with('-') ? 1 : 0;
  const std::string marks = decimal == '.' ? ", '" : ". '";
  std::size_t end = std::min(cell.find_first_not_of("0123456789" + marks, first), cell.size());
  if (cell.find_first_of(marks) < end) {
    // The marks go from the right, each before three digits. What leads must be at most three, without a 0 first.
    for (; end > first + 4 && marks.find(cell[end - 4]) != std::string::npos; end -= 4) cell.erase(end - 4, 1);
    if (end > first + 3 || cell[first] == '0') return {};
  }
  if (cell.find_first_of(marks) != std::string::npos) return {};
  std::ranges::replace(cell, decimal, '.');
  if (percent) cell += "e-2";
  double value = 0;
  const auto [stop, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
  return error == std::errc() && *stop == '\0' && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

bool is_number(const std::string& cell) { return read_number(cell, '.') || read_number(cell, ','); }

bool has_number(const Row& row) { return std::ranges::any_of(row.cells, is_number, &Cell::text); }

bool meant_as_value(const std::string& cell) {
  constexpr std::string_view missing[] = {"na", "n/a", "nan", "null", "none", "inf"};
  return cell.find_first_of("0123456789#-?") == 0 || std::ranges::count(missing, lower_case(cell)) > 0 ||
         is_number(cell) || (cell.size() <= 100 && is_number(without_signs(cell)));
}

}  // namespace mc::detail::csv
