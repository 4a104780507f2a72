// Where a column lies in a CSV file.
#pragma once

#include "csv.hpp"
#include "csv_rows.hpp"

namespace mc::detail::csv {

struct TableLayout {
  char separator = 0;
  /// The heading's line, or 0 if the numbers start at once.
  int heading_line = 0;
  /// The column's place in a row of data, and the cells that such a row may have.
  std::size_t place = 0, width = 1;
  /// Whether the heading is a comment, and whether each row starts with a name that has no heading.
  bool commented = false, row_names = false;
};

/// Throws InputError that starts with `name`.
TableLayout find_layout(const std::string& text, const std::string& name, const CsvRequest& request);

/// Throws InputError, as "name:line: why". Bytes that are not UTF-8 are not shown; the message says so instead.
[[noreturn]] void refuse(const std::string& name, int line, const std::string& why);

}  // namespace mc::detail::csv
