#include "csv.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "../settings/names.hpp"
#include "csv_entries.hpp"
#include "csv_layout.hpp"

namespace mc::detail {
namespace csv {
namespace {

/// Takes the column's cells from the rows, and keeps count of the rows that it leaves out.
class ColumnReader {
 public:
  ColumnReader(const std::string& text, const std::string& name, const CsvRequest& request)
      : name_(name), request_(request), layout_(find_layout(text, name, request)) {
    Row row;
    for (RowReader reader(text, layout_.separator); reader.next(row);) take(row);
    if (entries_.empty()) refuse(name, 0, "it has no numbers in that column");
  }

  [[nodiscard]] CsvColumn column() const {
    CsvColumn column{{}, note(), ""};
    const char decimal = request_.decimal != 0 ? request_.decimal : decimal_mark();
    for (const Entry& entry : entries_) {
      const std::optional<double> value = read_number(entry.cell.text, decimal);
      if (!value) refuse_entry(name_, entry, why_no_number(entry.cell.text));
      column.values.push_back(*value);
      const bool may_be_two = entry.cell.spaced && !entry.cell.quoted && layout_.separator == 0;
      if (!may_be_two || request_.decimal != 0 || !column.warning.empty()) continue;
      column.warning = fmt::format(
          R"({}:{}: {} was read as one number, with a space between its thousands. Add decimal = "{}" beside file if )"
          R"(that is right, or separator = " " and column = 2 if the space separates columns)",
          name_, entry.line, in_quotes(entry.cell.text), decimal);
    }
    return column;
  }

 private:
  void take(const Row& row) {
    if (row.line >= layout_.heading_line || request_.heading.empty()) check_quotes(row);
    if (row.line == layout_.heading_line) return;
    const std::string& cell = row.at(layout_.place);
    if (row.line > layout_.heading_line && repeats_heading(row))
      refuse(name_, row.line, "a second table starts here; keep one table in a file");
    if (row.comment) {
      if (row.line > layout_.heading_line && layout_.place > 0 && row.cells.size() <= layout_.width && is_number(cell))
        refuse(name_, row.line, "this may be a comment or a row of data; remove it, or put its first cell in quotes");
      comments_.push_back(row.line);
    } else if (row.line < layout_.heading_line) {
      titles_.push_back(row.line);
    } else {
      take_data(row);
    }
  }

  [[nodiscard]] bool repeats_heading(const Row& row) const {
    if (request_.heading.empty() || row.comment != layout_.commented || is_number(row.at(layout_.place))) return false;
    return std::ranges::any_of(row.cells,
                               [&](const Cell& cell) { return lower_case(cell.text) == lower_case(request_.heading); });
  }

  void take_data(const Row& row) {
    if (row.cells.size() > layout_.width) {
      refuse(name_, row.line,
             "this row has more cells than the heading; are there decimal commas in a comma-separated file, or does a "
             "column lack its heading?");
    }
    if (!request_.total_is_data) refuse_total(name_, row);
    if (row.at(layout_.place).empty()) {
      gap_ = gap_ > 0 ? gap_ : row.line;  // a column may end before the others do
    } else if (gap_ > 0) {
      refuse(name_, gap_, "the column has an empty cell; fill it in or remove the row");
    } else {
      entries_.push_back({row.line, row.cells[layout_.place]});
    }
  }

  /// A quoted cell may hold line breaks. But a stray quote, or a ditto mark, would swallow the rows after it; so each
  /// line is read again by itself, without its quotes, and if several have a number in the column the row is noted or
  /// refused.
  void check_quotes(const Row& row) {
    const std::size_t first_break = row.written.find('\n');
    if (row.written.find_first_not_of("\n \t", first_break) == std::string_view::npos) return;
    if (row.open_quote) refuse(name_, row.line, "a quote opens here and is never closed");
    std::string plain(row.written);
    std::ranges::replace(plain, '"', '_');
    int numbers = 0;
    Row line;
    for (RowReader reader(plain, layout_.separator); reader.next(line);)
      numbers += is_number(line.at(layout_.place)) ? 1 : 0;
    if (numbers <= (is_number(row.at(layout_.place)) ? 1 : 0)) return;
    long_rows_.push_back(row.line);
    if (row.stray_quote)
      refuse(name_, row.line, "a quote opens here, and takes in later lines that look like rows; remove or close it");
  }

  [[nodiscard]] char decimal_mark() const {
    const Entry& first = entries_.front();
    const bool bare = layout_.heading_line == 0 && layout_.separator == 0;
    if (bare && first.cell.text.find(',') != std::string::npos && is_number(first.cell.text))
      refuse_entry(name_, first, R"(may be two columns or one number; add column = 1 or decimal = "," beside file)");
    return find_decimal_mark(entries_, layout_.separator, name_);
  }

  [[nodiscard]] std::string why_no_number(const std::string& text) const {
    if (is_number(text)) return "has another decimal mark than the rest of the column";
    for (const char separator : {'\t', ';', ',', '|', ' '}) {
      Row row;
      RowReader(text, separator).next(row);
      if (layout_.separator != 0 || row.cells.size() < 2 || !std::ranges::all_of(row.cells, is_number, &Cell::text))
        continue;
      return fmt::format(
          "is {} numbers, not one; choose a column, as column = 1{}, or read them all with matrix = true",
          row.cells.size(), separator == ' ' ? R"(, with separator = " ")" : "");
    }
    return "is not a number";
  }

  [[nodiscard]] std::string note() const {
    std::vector<std::string> parts;
    if (!titles_.empty()) parts.push_back(lines_text(titles_) + " as the title");
    if (layout_.heading_line > 0) parts.push_back(lines_text({layout_.heading_line}) + " as the heading");
    if (!comments_.empty()) parts.push_back(lines_text(comments_) + " as comment");
    if (layout_.row_names) parts.emplace_back("each row's first cell as its name");
    if (!long_rows_.empty())
      parts.push_back("the lines that are quoted from " + lines_text(long_rows_) + " on as text");
    if (parts.empty()) return "";
    return fmt::format("{}: {} numbers; took {}", name_, fmt::group_digits(entries_.size()), fmt::join(parts, "; "));
  }

  const std::string& name_;
  const CsvRequest& request_;
  TableLayout layout_;
  std::vector<Entry> entries_;
  std::vector<int> titles_, comments_, long_rows_;
  /// The first line on which the column is empty, or 0.
  int gap_ = 0;
};

}  // namespace
}  // namespace csv

CsvColumn read_csv_column(const std::string& text, const std::string& name, const CsvRequest& request) {
  return csv::ColumnReader(text, name, request).column();
}

}  // namespace mc::detail
