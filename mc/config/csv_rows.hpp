// The rows, cells and numbers of a CSV file's text.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mc::detail::csv {

struct Cell {
  /// Without the space around it, and with no-break spaces as plain ones.
  std::string text;
  /// Whether all of it was in quotes.
  bool quoted = false;
  /// Whether its first plain space comes just before a digit, as in 1 234.
  bool spaced = false;
};

struct Row {
  /// The line on which it starts, and all that was written for it. A quoted cell may hold line breaks.
  int line = 0;
  std::string_view written;
  /// Without the empty ones at the end; and how many there were with those.
  std::vector<Cell> cells;
  std::size_t written_cells = 0;
  /// Whether it starts with "# ", which the cells are then without; and whether a quote in it is never closed.
  bool comment = false, open_quote = false;
  /// Whether a quote stands alone as a ditto mark does, or text follows one that closes.
  bool stray_quote = false;

  /// Empty past the last cell.
  [[nodiscard]] const std::string& at(std::size_t place) const;
};

/// Reads rows that have something in them. A separator of 0 makes each row one cell, and a space stands for any run of
/// spaces and tabs.
class RowReader {
 public:
  RowReader(std::string_view text, char separator) : text_(text), separator_(separator) {}
  bool next(Row& row);

 private:
  Cell cell(Row& row);
  [[nodiscard]] char peek() const { return at_ < text_.size() ? text_[at_] : '\n'; }

  std::string_view text_;
  char separator_;
  std::size_t at_ = 0;
  int line_ = 0;
};

/// The number that a cell spells with this decimal mark. Other marks must set off groups of three digits.
std::optional<double> read_number(std::string cell, char decimal);
/// With either mark.
bool is_number(const std::string& cell);
bool has_number(const Row& row);

/// Whether a cell was meant as a value, even a bad or a missing one, and so is no title or heading.
bool meant_as_value(const std::string& cell);

}  // namespace mc::detail::csv
