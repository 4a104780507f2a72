#include "csv_layout.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "../../rng/base/error.hpp"
#include "../settings/names.hpp"
#include "../system/text_file.hpp"

namespace mc::detail::csv {
namespace {

/// Lines searched for the heading.
constexpr int most_title_lines = 100;

constexpr const char* not_utf8 = "the file is not UTF-8; save it as UTF-8, which a spreadsheet calls \"CSV UTF-8\"";

std::vector<Row> first_rows(const std::string& text, char separator) {
  std::vector<Row> rows;
  Row row;
  for (RowReader reader(text, separator); reader.next(row) && row.line <= most_title_lines;) rows.push_back(row);
  return rows;
}

std::vector<char> separators_for(const CsvRequest& request) {
  return request.separator != 0 ? std::vector{request.separator} : std::vector<char>{0, '\t', ';', ',', '|'};
}

/// The cells of the widest row without a number in it.
std::vector<std::string> likely_headings(const std::string& text, const CsvRequest& request, bool comments) {
  std::vector<std::string> widest;
  for (const char separator : separators_for(request)) {
    for (const Row& row : first_rows(text, separator)) {
      if (row.comment != comments || row.cells.size() <= widest.size()) continue;
      if (has_number(row)) continue;
      widest.clear();
      for (const Cell& cell : row.cells) widest.push_back(cell.text);
    }
  }
  return widest;
}

std::optional<std::size_t> place_of(const std::string& heading, const Row& row) {
  auto found = std::ranges::find(row.cells, heading, &Cell::text);
  if (found == row.cells.end())
    found = std::ranges::find(row.cells, lower_case(heading), [](const Cell& cell) { return lower_case(cell.text); });
  if (found == row.cells.end()) return {};
  return found - row.cells.begin();
}

/// The separator is the one that cuts the heading's row into the most cells. NumPy writes the heading as a comment.
std::optional<TableLayout> search_heading(const std::string& text, const std::string& name, const CsvRequest& request,
                                          bool comments) {
  std::optional<TableLayout> best;
  for (const char separator : separators_for(request)) {
    for (const Row& row : first_rows(text, separator)) {
      const std::optional<std::size_t> place = place_of(request.heading, row);
      if (row.comment != comments || !place || (best && row.cells.size() <= best->width)) continue;
      if (std::ranges::count(row.cells, row.at(*place), &Cell::text) > 1)
        refuse(name, row.line, "two columns are headed " + in_quotes(request.heading));
      best = TableLayout{.separator = separator,
                         .heading_line = row.line,
                         .place = *place,
                         .width = row.cells.size(),
                         .commented = comments};
    }
  }
  return best;
}

/// What is above the heading is taken for a title, so it must not be a table with that column too.
void refuse_earlier_table(const std::string& text, const std::string& name, const CsvRequest& request,
                          const TableLayout& layout) {
  for (const char separator : separators_for(request)) {
    const std::vector<Row> rows = first_rows(text, separator);
    for (std::size_t i = 0; i + 1 < rows.size() && rows[i + 1].line < layout.heading_line; ++i) {
      const std::optional<std::size_t> place = place_of(request.heading, rows[i]);
      if (!place || rows[i].comment != layout.commented || !is_number(rows[i + 1].at(*place))) continue;
      // One word over one number, such as a year, is a title.
      if (rows[i].cells.size() == 1 && (i + 2 == rows.size() || !is_number(rows[i + 2].at(0)))) continue;
      refuse(name, layout.heading_line,
             fmt::format("a second table starts here, after that at line {}; keep one table in a file", rows[i].line));
    }
  }
}

/// R's write.table starts each row with its name, in quotes, and gives that no heading. Under commas it looks like a
/// label and then a decimal comma, unless the names are R's own numbers or some number has a decimal point.
void allow_for_row_names(const std::string& text, TableLayout& layout) {
  const std::vector<char> separators =
      layout.separator != 0 ? std::vector{layout.separator} : std::vector{'\t', ';', ',', ' '};
  for (const char separator : separators) {
    bool named = true, numbered = true, has_point = false;
    Row row;
    for (RowReader reader(text, separator); named && reader.next(row);) {
      if (row.line == layout.heading_line)
        named = row.written_cells == layout.width && std::ranges::all_of(row.cells, &Cell::quoted);
      if (row.line <= layout.heading_line || row.comment) continue;
      named = row.cells.size() == layout.width + 1 && row.cells.front().quoted;
      numbered = numbered && row.at(0).find_first_not_of("0123456789") == std::string::npos;
      for (const Cell& cell : row.cells)
        has_point = has_point || (!cell.quoted && cell.text.find('.') != std::string::npos);
    }
    if (!named || (separator == ',' && !numbered && !has_point && layout.width > 1)) continue;
    layout.separator = separator;
    layout.row_names = true;
    ++layout.place;
    ++layout.width;
    return;
  }
}

TableLayout layout_by_heading(const std::string& text, const std::string& name, const CsvRequest& request) {
  std::optional<TableLayout> layout = search_heading(text, name, request, false);
  if (!layout) layout = search_heading(text, name, request, true);
  if (layout) {
    refuse_earlier_table(text, name, request, *layout);
    allow_for_row_names(text, *layout);
    return *layout;
  }
  const std::string unknown = "unknown column " + in_quotes(request.heading);
  if (!is_utf8(text)) refuse(name, 0, unknown + ", and " + not_utf8);
  std::vector<std::string> headings = likely_headings(text, request, false);
  if (headings.empty()) headings = likely_headings(text, request, true);
  if (headings.empty()) refuse(name, 0, unknown + ": the file has no headings; give its number, as column = 1");
  const auto has_heading = [&](const Row& row) { return place_of(request.heading, row).has_value(); };
  if (request.separator == 0 && headings.size() == 1 && std::ranges::any_of(first_rows(text, ' '), has_heading))
    refuse(name, 0, unknown + R"(; if spaces separate the columns, add separator = " " beside file)");
  refuse(name, 0, unknown_name("column", request.heading, headings));
}

/// The first that makes several cells of some row, with a number at that place.
char separator_showing(const std::string& text, const CsvRequest& request) {
  const auto shows = [&](const Row& row) {
    return !row.comment && row.cells.size() > 1 && is_number(row.at(request.number - 1));
  };
  for (const char separator : separators_for(request)) {
    if (separator != request.decimal && std::ranges::any_of(first_rows(text, separator), shows)) return separator;
  }
  return request.separator;
}

/// The rows before the first that has a value are titles, and the last of them is the heading.
TableLayout layout_by_number(const std::string& text, const std::string& name, const CsvRequest& request) {
  TableLayout layout{.separator = request.separator};
  if (request.number > 0) {
    layout = {.separator = separator_showing(text, request), .place = request.number - 1};
  } else if (const auto headings = likely_headings(text, request, false); headings.size() > 1) {
    refuse(name, 0,
           "it has several columns; name one, as column = " + in_quotes(headings.back()) +
               ", or read them all with matrix = true");
  }
  Row row;
  for (RowReader reader(text, layout.separator); reader.next(row);) {
    if (row.comment) continue;
    if (meant_as_value(row.at(layout.place)) || has_number(row)) break;
    layout.heading_line = row.line;
    layout.width = row.cells.size();
  }
  if (layout.heading_line > 0) allow_for_row_names(text, layout);
  if (layout.row_names) return layout;
  // A title says nothing of the table's width.
  if (layout.width == 1) layout.width = std::max(layout.width, row.cells.size());
  if (request.number == 0 && layout.width > 1)
    refuse(name, row.line, "it has several columns; choose one, as column = 1, or read them all with matrix = true");
  if (layout.place >= layout.width) {
    refuse(name, 0,
           fmt::format(R"(it has no column {}; if spaces separate the columns, add separator = " " beside file)",
                       request.number));
  }
  return layout;
}

}  // namespace

void refuse(const std::string& name, int line, const std::string& why) {
  const std::string place = line > 0 ? fmt::format("{}:{}", name, line) : name;
  throw InputError(place + ": " + (is_utf8(why) ? why : not_utf8));
}

TableLayout find_layout(const std::string& text, const std::string& name, const CsvRequest& request) {
  return request.heading.empty() ? layout_by_number(text, name, request) : layout_by_heading(text, name, request);
}

}  // namespace mc::detail::csv
