// A whole CSV file as a matrix.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "csv_entries.hpp"
#include "csv_layout.hpp"

namespace mc::detail {
namespace csv {
namespace {

/// The first that cuts the last row into several cells and ends it with a number; or none, for a single column.
char matrix_separator(const std::string& text, const CsvRequest& request) {
  if (request.separator != 0) return request.separator;
  std::string_view last;
  Row row;
  for (RowReader reader(text, 0); reader.next(row);) {
    if (!row.comment && row.written.find_first_of("0123456789") != std::string_view::npos) last = row.written;
  }
  for (const char separator : {'\t', ';', '|', ',', ' '}) {
    const bool cuts = RowReader(last, separator).next(row) && row.cells.size() > 1;
    if (cuts && separator != request.decimal && is_number(row.cells.back().text)) return separator;
  }
  return 0;
}

class MatrixReader {
 public:
  MatrixReader(const std::string& text, const std::string& name, const CsvRequest& request)
      : name_(name), request_(request), separator_(matrix_separator(text, request)) {
    Row row;
    for (RowReader reader(text, separator_); reader.next(row);) {
      if (row.open_quote || row.stray_quote) refuse(name, row.line, "there is a stray quote here; remove or close it");
      if (row.comment) {
        comments_.push_back(row.line);
      } else {
        rows_.push_back(row);
      }
    }
    find_heading();
  }

  [[nodiscard]] CsvMatrix matrix() const {
    const bool numbered = numbered_heading();
    const bool grid = numbered && std::ranges::all_of(rows_, [](const Row& row) { return is_number(row.at(0)); });
    // A grid's first column is read too, and taken off below.
    const std::size_t skipped = !grid && has_row_names() ? 1 : 0;
    const std::vector<double> numbers = read_numbers(skipped, grid);
    const auto width = static_cast<std::ptrdiff_t>(width_ - skipped);
    CsvMatrix matrix;
    auto at = numbers.begin();
    if (grid) matrix.columns.assign(at, at + width - 1);
    for (at += grid ? width - 1 : 0; at != numbers.end(); at += width) {
      if (grid) matrix.rows.push_back(*at);
      matrix.values.emplace_back(at + (grid ? 1 : 0), at + width);
    }
    if (!numbered) {
      // A heading over the rows' names is left out.
      const std::vector<Cell>& headings = heading_.cells;
      const std::size_t first = headings.size() - std::min(headings.size(), width_ - skipped);
      for (std::size_t i = first; i < headings.size(); ++i) matrix.headings.push_back(headings[i].text);
    }
    matrix.note = note(matrix, skipped > 0);
    return matrix;
  }

 private:
  /// Leaves in rows_ only the data. Above that may be titles, and then a heading: of text; or of numbers, after a
  /// corner that is empty, or is text where the rows below start with a number.
  void find_heading() {
    width_ = rows_.empty() ? 0 : rows_.back().cells.size();
    auto first = std::ranges::find_if(rows_, [&](const Row& row) {
      const bool title = width_ > 1 && row.cells.size() == 1 && !meant_as_value(row.at(0));
      return !title && (has_number(row) || meant_as_value(row.cells.back().text));
    });
    if (first == rows_.end()) refuse(name_, 0, "it has no numbers");
    if (first + 1 != rows_.end() && !meant_as_value(first->at(0)) &&
        (first->at(0).empty() || is_number((first + 1)->at(0))))
      ++first;
    auto titles_end = first;
    if (first != rows_.begin() && ((first - 1)->cells.size() > 1 || width_ <= 2)) heading_ = *--titles_end;
    for (auto title = rows_.begin(); title != titles_end; ++title) titles_.push_back(title->line);
    rows_.erase(rows_.begin(), first);
    width_ = rows_.front().cells.size();
  }

  [[nodiscard]] bool numbered_heading() const {
    return heading_.cells.size() > 1 && std::all_of(heading_.cells.begin() + 1, heading_.cells.end(),
                                                    [](const Cell& cell) { return is_number(cell.text); });
  }

  /// Names are text; or anything, under an empty corner as pandas writes, or in quotes under none as R does.
  [[nodiscard]] bool has_row_names() const {
    const bool unheaded = heading_.line > 0 && (heading_.at(0).empty() ||
                                                (heading_.cells.size() + 1 == width_ && rows_.front().cells[0].quoted));
    return width_ > 1 &&
           (unheaded || std::ranges::none_of(rows_, [](const Row& row) { return meant_as_value(row.at(0)); }));
  }

  /// Row by row, without the first `skipped` cells of each; for a grid, after those of the heading.
  [[nodiscard]] std::vector<double> read_numbers(std::size_t skipped, bool grid) const {
    std::vector<Entry> entries;
    const auto take = [&](const Row& row, std::size_t first) {
      if (row.cells.size() != width_) {
        refuse(name_, row.line,
               fmt::format("this row has {} cells, and line {} has {}", row.cells.size(), rows_[0].line, width_));
      }
      for (std::size_t i = first; i < width_; ++i) entries.push_back({row.line, row.cells[i]});
    };
    if (grid) take(heading_, 1);
    if (heading_.cells.size() > 1 && heading_.cells.size() != width_ && heading_.cells.size() != width_ - skipped) {
      refuse(name_, heading_.line,
             fmt::format(
                 "this heading has {} cells, and the rows have {}; are there decimal commas in a comma-separated file?",
                 heading_.cells.size(), width_));
    }
    for (const Row& row : rows_) {
      if (!request_.total_is_data) refuse_total(name_, row);
      take(row, skipped);
    }
    const char decimal = request_.decimal != 0 ? request_.decimal : find_decimal_mark(entries, separator_, name_);
    std::vector<double> numbers;
    for (const Entry& entry : entries) {
      const std::optional<double> number = read_number(entry.cell.text, decimal);
      if (!number)
        refuse_entry(name_, entry,
                     is_number(entry.cell.text) ? "has another decimal mark than the rest" : "is not a number");
      numbers.push_back(*number);
    }
    return numbers;
  }

  [[nodiscard]] std::string note(const CsvMatrix& matrix, bool row_names) const {
    std::vector<std::string> parts;
    if (!titles_.empty()) parts.push_back(lines_text(titles_) + " as the title");
    if (heading_.line > 0)
      parts.push_back(lines_text({heading_.line}) +
                      (matrix.rows.empty() ? " as the heading" : " and the first column as coordinates"));
    if (!comments_.empty()) parts.push_back(lines_text(comments_) + " as comment");
    if (row_names) parts.emplace_back("each row's first cell as its name");
    if (parts.empty()) return "";
    return fmt::format("{}: {} rows of {} numbers; took {}", name_, matrix.values.size(), matrix.values[0].size(),
                       fmt::join(parts, "; "));
  }

  const std::string& name_;
  const CsvRequest& request_;
  char separator_;
  std::vector<Row> rows_;
  /// Its line is 0 if there is none.
  Row heading_;
  std::size_t width_ = 0;
  std::vector<int> titles_, comments_;
};

}  // namespace
}  // namespace csv

CsvMatrix read_csv_matrix(const std::string& text, const std::string& name, const CsvRequest& request) {
  return csv::MatrixReader(text, name, request).matrix();
}

}  // namespace mc::detail
