// A column of numbers from a CSV file, as spreadsheets save it.
#pragma once

#include <string>
#include <vector>

namespace mc::detail {

/// The numbers under the heading `column`, or with no heading named, in the file's only column. `decimal` is '.' or ','
/// to settle a number such as 1,234; with 0 the file's other numbers must. Throws InputError that starts with `name`.
std::vector<double> read_csv_column(const std::string& text, const std::string& name, const std::string& column,
                                    char decimal);

}  // namespace mc::detail
