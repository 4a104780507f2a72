// From a formula's text to its instructions. docs/models.md gives the grammar.
#pragma once

#include <string>
#include <vector>

#include "../settings/description.hpp"
#include "program.hpp"

namespace mc::detail {

inline constexpr std::size_t most_formula_length = 10'000;
inline constexpr int most_formula_depth = 50;

struct ParsedFormula {
  std::vector<Instruction> program;
  /// For each instruction, where in the text it came from.
  std::vector<std::size_t> columns;

  [[nodiscard]] double evaluate(const std::vector<double>& variables) const {
    return Formula({program.data(), program.size()})(variables);
  }
};

/// A variable is an index into `variables`; `constants` become numbers. Throws InputError for `key`, with a caret.
ParsedFormula parse_formula(const std::string& text, const std::string& key, const std::vector<std::string>& variables,
                            const NamedNumbers& constants = {});

/// A message, then the text around `column` with a caret under it.
std::string with_caret(const std::string& message, const std::string& text, std::size_t column);

/// Whether the grammar keeps this name for itself.
bool is_reserved(const std::string& name);

}  // namespace mc::detail
