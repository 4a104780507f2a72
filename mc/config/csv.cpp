#include "csv.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

#include "../../rng/base/error.hpp"
#include "../settings/names.hpp"

namespace mc::detail {
namespace {

/// Rows searched for the heading.
constexpr int most_title_rows = 100;

struct Row {
  int line = 0;
  std::vector<std::string> cells;
};

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
}

std::string trimmed(std::string cell) {
  if (cell.size() < 1000) {
    for (const char* space : {"\xc2\xa0", "\xe2\x80\xaf"}) replace_all(cell, space, " ");
  }
  cell.erase(cell.find_last_not_of(" \t") + 1);
  return cell.erase(0, cell.find_first_not_of(" \t"));
}

/// Reads rows that have something in them. A separator of 0 makes each row one cell.
class RowReader {
 public:
  RowReader(const std::string& text, char separator) : text_(text), separator_(separator) {}

  bool next(Row& row) {
    while (at_ < text_.size()) {
      row = {++line_, {}};
      const bool comment = text_.compare(at_, 2, "# ") == 0;
      if (comment) at_ = std::min(text_.find('\n', at_), text_.size());
      do {
        row.cells.push_back(trimmed(cell()));
      } while (at_ < text_.size() && text_[at_++] != '\n');
      while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
      if (!row.cells.empty()) return true;
    }
    return false;
  }

 private:
  std::string cell() {
    std::string content;
    while (text_[at_] == ' ') ++at_;
    if (text_[at_] == '"') {
      // A doubled quote stands for one.
      for (++at_; at_ < text_.size() && (text_[at_] != '"' || text_[++at_] == '"'); ++at_) {
        line_ += text_[at_] == '\n' ? 1 : 0;
        content += text_[at_];
      }
    }
    for (; at_ < text_.size() && text_[at_] != separator_ && text_[at_] != '\n'; ++at_) content += text_[at_];
    return content;
  }

  const std::string& text_;
  char separator_;
  std::size_t at_ = 0;
  int line_ = 0;
};

/// The number that a cell spells with this decimal mark. Other marks must set off groups of three digits.
std::optional<double> read_number(std::string cell, char decimal) {
  if (cell.size() > 100) return {};
  replace_all(cell, "\xe2\x88\x92", "-");
  replace_all(cell, "\xe2\x80\x99", "'");
  const bool percent = cell.ends_with('%');
  if (percent) cell = trimmed(cell.substr(0, cell.size() - 1));
  if (cell.starts_with('+')) cell.erase(0, 1);
  const std::size_t first = cell.starts_with('-') ? 1 : 0;
  const std::string marks = decimal == '.' ? ", '" : ". '";
  std::size_t end = std::min(cell.find_first_not_of("0123456789" + marks, first), cell.size());
  if (cell.find_first_of(marks) < end) {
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

struct Heading {
  char separator = 0;
  /// Its line, or 0 if the numbers start at once; its place in its row; and the cells of that.
  int line = 0;
  std::size_t place = 0, width = 0;
};

/// The separator is the one that cuts the heading's row into the most cells.
Heading find_heading(const std::string& text, const std::string& name, const std::string& column) {
  Heading best;
  std::vector<std::string> widest;
  Row row;
  for (const char separator : {'\0', '\t', ';', ',', '|'}) {
    RowReader reader(text, separator);
    while (reader.next(row) && row.line <= most_title_rows) {
      if (row.cells.size() > widest.size() && std::ranges::none_of(row.cells, is_number)) widest = row.cells;
      auto found = std::ranges::find(row.cells, column);
      if (found == row.cells.end()) found = std::ranges::find(row.cells, lower_case(column), lower_case);
      if (column.empty() || found == row.cells.end() || row.cells.size() <= best.width) continue;
      if (std::ranges::count(row.cells, *found) > 1)
        throw InputError(fmt::format("{}:{}: two columns are headed {}", name, row.line, in_quotes(column)));
      best = {separator, row.line, static_cast<std::size_t>(found - row.cells.begin()), row.cells.size()};
    }
  }
  if (!column.empty() && best.line == 0) throw InputError(name + ": " + unknown_name("column", column, widest));
  if (!column.empty()) return best;
  if (widest.size() > 1)
    throw InputError(name + " has several columns; name one, as column = " + in_quotes(widest.back()));
  for (RowReader reader(text, 0); reader.next(row) && !is_number(row.cells[0]);) {
    // A bad or missing first value is not a heading.
    constexpr std::string_view missing[] = {"na", "n/a", "nan", "null", "none", "inf"};
    if (row.cells[0].find_first_of("0123456789#-?") == 0 || std::ranges::count(missing, lower_case(row.cells[0])) > 0)
      break;
    best.line = row.line;
  }
  best.width = 1;
  return best;
}

/// The column's cells, each as a row of one.
std::vector<Row> column_cells(const std::string& text, const std::string& name, const Heading& heading) {
  std::vector<Row> cells;
  int gap = 0;
  Row row;
  for (RowReader reader(text, heading.separator); reader.next(row);) {
    if (row.line <= heading.line) continue;
    const auto refuse = [&](int line, const std::string& why) {
      throw InputError(fmt::format("{}:{}: {}", name, line, why));
    };
    if (row.cells.size() > heading.width)
      refuse(row.line, "this row has more cells than the heading; are there decimal commas in a comma-separated file?");
    const std::string label = lower_case(row.cells[0]);
    if (label == "total" || label == "totals" || label == "sum")
      refuse(row.line, "this row looks like a total, not data; remove it");
    if (heading.place >= row.cells.size() || row.cells[heading.place].empty()) {
      gap = gap > 0 ? gap : row.line;  // a column may end before the others do
    } else if (gap > 0) {
      refuse(gap, "the column has an empty cell; fill it in or remove the row");
    } else {
      cells.push_back({row.line, {row.cells[heading.place]}});
    }
  }
  if (cells.empty()) throw InputError(name + " has no numbers in that column");
  return cells;
}

}  // namespace

std::vector<double> read_csv_column(const std::string& text, const std::string& name, const std::string& column,
                                    char decimal) {
  const Heading heading = find_heading(text, name, column);
  const std::vector<Row> cells = column_cells(text, name, heading);
  const auto refuse = [&](const Row& row, const std::string& why) {
    throw InputError(fmt::format("{}:{}: {} {}", name, row.line, in_quotes(row.cells[0].substr(0, 40)), why));
  };

  if (decimal == 0 && heading.line == 0 && cells[0].cells[0].find(',') != std::string::npos) {
    refuse(cells[0], R"(may be two columns or one number; add a row of headings, or decimal = "," beside file)");
  }
  // The first number that can be read only one way decides. Failing that, a point is decimal unless the file has
  // semicolons.
  const Row* doubtful = nullptr;
  for (auto row = cells.begin(); decimal == 0 && row != cells.end(); ++row) {
    const auto with_point = read_number(row->cells[0], '.'), with_comma = read_number(row->cells[0], ',');
    if (with_point.has_value() != with_comma.has_value()) decimal = with_point ? '.' : ',';
    const bool plain = heading.separator != ';' && row->cells[0].find(',') == std::string::npos;
    if (with_point != with_comma && !plain && doubtful == nullptr) doubtful = &*row;
  }
  if (decimal == 0 && doubtful != nullptr)
    refuse(*doubtful, R"(can be read two ways; add decimal = "," or decimal = "." beside file)");

  std::vector<double> values;
  for (const Row& row : cells) {
    const auto value = read_number(row.cells[0], decimal != 0 ? decimal : '.');
    if (!value)
      refuse(row, is_number(row.cells[0]) ? "has another decimal mark than the rest of the column" : "is not a number");
    values.push_back(*value);
  }
  return values;
}

}  // namespace mc::detail
