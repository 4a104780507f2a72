// Parsed formulas as C++ statements.
//
// The code is built from instructions and fixed fragments, with names of our own: nothing that the user typed is in it.
// It needs the types Real and V, the latter for Real or its SIMD lanes.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "../../kernels/sampler/sampler.hpp"
#include "../expression/parser.hpp"

namespace mc::detail {

/// A sampler as source code, which needs no standard header.
struct GeneratedSampler {
  /// Defines mc::detail::Generated<Real>.
  std::string code;
  /// What the compiler will find that type to be.
  SamplerFacts facts;
};

/// A value: the C++ that names it, and the number itself if it is known now.
struct Operand {
  std::string code;
  std::optional<double> known{};
  /// A network's constant, which is the same in every lane.
  bool constant = false;
  /// Whether it is the Bounds of a value over a stretch of time.
  bool is_bounds = false;
};

class CodeWriter {
 public:
  /// Gives the variable that instruction i names.
  using Variables = std::function<Operand(std::size_t i)>;

  /// `quotient` names a function to divide with, in place of the operator. With `plain_powers` every power is
  /// pow(), as in the interpreter, and none becomes a product or a root.
  explicit CodeWriter(std::string quotient = "", bool plain_powers = false)
      : quotient_(std::move(quotient)), plain_powers_(plain_powers) {}

  /// Writes the statements of a formula, and returns its value.
  Operand write(const ParsedFormula& formula, const Variables& variables);
  /// Writes one statement, and returns the name of its value.
  std::string assign(const std::string& code, const char* type = "V");
  /// Writes any other line.
  void add_line(const std::string& code);
  /// A name that no value has.
  std::string fresh_name();

  [[nodiscard]] const std::string& statements() const { return statements_; }
  /// How many values have been named. Other lines do not count.
  [[nodiscard]] std::size_t lines() const { return lines_; }

 private:
  Operand operate(Operation operation, const std::vector<Operand>& operands);

  std::string quotient_, statements_;
  bool plain_powers_;
  std::size_t lines_ = 0, long_functions_ = 0;
};

/// The body of a formula's sampler, and the data that it reads from its members `t` and `p`.
class SamplerWriter : public CodeWriter {
 public:
  using SharedTable = std::shared_ptr<const std::vector<double>>;

  /// Each keeps its argument, and returns the code that reads it.
  std::string number(double value);
  std::string table(SharedTable values);

  std::vector<double> numbers;
  std::vector<SharedTable> tables;
};

}  // namespace mc::detail
