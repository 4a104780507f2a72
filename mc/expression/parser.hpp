// From a formula's text to its instructions. docs/formulas.md gives the grammar.
#pragma once

#include <string>
#include <vector>

#include "../settings/description.hpp"
#include "program.hpp"

namespace mc::detail {

inline constexpr std::size_t most_formula_length = 10'000;
inline constexpr int most_formula_depth = 50;

/// A function that the caller works out itself, from its arguments as they were written.
struct Form {
  std::string name;
  std::size_t arguments = 1;
};

struct FormCall;

struct ParsedFormula {
  std::vector<Instruction> program;
  /// For each instruction, where in the text it came from.
  std::vector<std::size_t> columns;
  /// The value of call i is the variable whose number is i past the last of the names.
  std::vector<FormCall> calls;

  [[nodiscard]] double evaluate(const std::vector<double>& variables) const {
    return Formula({program.data(), program.size()})(variables);
  }
};

struct FormCall {
  std::string name;
  std::vector<ParsedFormula> arguments;
  std::size_t column = 0;
};

/// A variable is an index into `variables`; `constants` become numbers. Throws InputError for `key`, with a caret.
ParsedFormula parse_formula(const std::string& text, const std::string& key, const std::vector<std::string>& variables,
                            const NamedNumbers& constants = {}, const std::vector<Form>& forms = {});

/// A message, then the text around `column` with a caret under it.
std::string with_caret(const std::string& message, const std::string& text, std::size_t column);

/// Whether the grammar keeps this name for itself.
bool is_reserved(const std::string& name);

}  // namespace mc::detail
