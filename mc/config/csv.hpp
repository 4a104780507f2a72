// A column or a matrix of numbers from a CSV file, as spreadsheets save it. No row is dropped or joined in silence.
#pragma once

#include <string>
#include <vector>

namespace mc::detail {

/// What a config says beside `file`.
struct CsvRequest {
  /// The column's heading, or else its number from 1. With neither, the file has one column.
  std::string heading{};
  std::size_t number = 0;
  /// '.' or ',' settles a number such as 1,234; with 0 the file's other numbers must.
  char decimal = 0;
  /// With 0, whichever of a tab, a semicolon, a comma and a bar shows the column.
  char separator = 0;
  bool total_is_data = false;
};

struct CsvColumn {
  std::vector<double> values;
  /// Each is empty or a sentence: which lines were not data, and that numbers with a space in them were taken as one.
  std::string note, warning;
};

/// Throws InputError that starts with `name`.
CsvColumn read_csv_column(const std::string& text, const std::string& name, const CsvRequest& request);

struct CsvMatrix {
  std::vector<std::vector<double>> values;
  /// If the first row and the first column are numbers, and the corner is not: those, as coordinates.
  std::vector<double> rows, columns;
  /// Otherwise any text that stands over the columns.
  std::vector<std::string> headings;
  /// A sentence on its size, and on what was not data; empty if all of it was data.
  std::string note;
};

/// The whole file, without its titles, headings and names of rows. Throws likewise.
CsvMatrix read_csv_matrix(const std::string& text, const std::string& name, const CsvRequest& request);

}  // namespace mc::detail
