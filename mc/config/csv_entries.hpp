// What the readers of a column and of a matrix share.
#pragma once

#include "csv_rows.hpp"

namespace mc::detail::csv {

/// A cell that should hold a number.
struct Entry {
  int line = 0;
  Cell cell;
};

/// As "lines 1, 2 and 7", or "line 3".
std::string lines_text(const std::vector<int>& lines);

/// The first number that can be read only one way decides. Failing that, a point is decimal unless the file has
/// semicolons.
char find_decimal_mark(const std::vector<Entry>& entries, char separator, const std::string& name);

/// These throw InputError that starts with the file's `name`; the second only for a row that is labelled as a total.
[[noreturn]] void refuse_entry(const std::string& name, const Entry& entry, const std::string& why);
void refuse_total(const std::string& name, const Row& row);

}  // namespace mc::detail::csv
