#include "code_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "../settings/setting.hpp"

namespace mc::detail {
namespace {

constexpr std::size_t most_instructions = 20'000;
/// After this many, a long function is called where it would be inlined, so that compiling stays quick.
constexpr std::size_t most_inlined = 8;
/// A whole power up to this is written as products.
constexpr double largest_whole_power = 64;

Operand literal(double value) {
  if (std::isfinite(value)) return {"V(Real(" + Setting::of(value).to_string() + "))", value};
  if (std::isnan(value)) return {"V(Real(not_a_number))", value};
  return {value > 0 ? "V(Real(infinity))" : "V(-Real(infinity))", value};
}

/// Whether its code is long: the functions from exp to erfc in the order of Operation, and three of two operands.
bool is_long(Operation operation) {
  using enum Operation;
  return (operation >= exp && operation <= erfc) || operation == power || operation == atan2 || operation == hypot;
}

}  // namespace

std::string CodeWriter::fresh_name() {
  if (lines_ == most_instructions)
    throw InputError("formulas", fmt::format("have more than {} operations in all", most_instructions));
  return fmt::format("v{}", lines_++);
}

void CodeWriter::add_line(const std::string& code) { statements_ += "    " + code + "\n"; }

std::string CodeWriter::assign(const std::string& code, const char* type) {
  std::string name = fresh_name();
  add_line(fmt::format("[[maybe_unused]] const {} {} = {};", type, name, code));
  return name;
}

Operand CodeWriter::write(const ParsedFormula& formula, const Variables& variables) {
  std::vector<Operand> stack;
  for (std::size_t i = 0; i < formula.program.size(); ++i) {
    const Instruction& instruction = formula.program[i];
    if (instruction.operation == Operation::constant) {
      stack.push_back(literal(instruction.constant));
    } else if (instruction.operation == Operation::variable) {
      stack.push_back(variables(i));
    } else {
      const std::vector<Operand> operands(stack.end() - operands_of(instruction.operation), stack.end());
      stack.resize(stack.size() - operands.size());
      stack.push_back(operate(instruction.operation, operands));
    }
  }
  return stack.back();
}

Operand CodeWriter::operate(Operation operation, const std::vector<Operand>& operands) {
  if (std::ranges::all_of(operands, [](const Operand& operand) { return operand.known.has_value(); })) {
    return literal(
        apply_any(operation, *operands[0].known, *operands[operands.size() > 1 ? 1 : 0].known, *operands.back().known));
  }
  std::string arguments;
  for (const Operand& operand : operands) arguments += (arguments.empty() ? "" : ", ") + operand.code;
  if (std::ranges::any_of(operands, &Operand::is_bounds)) {
    return {
        .code = assign(fmt::format("bounds_of<Operation({})>({})", static_cast<u32>(operation), arguments), "Bounds"),
        .is_bounds = true};
  }
  const bool shortens = operation == Operation::power && !plain_powers_;
  const double power = shortens ? operands[1].known.value_or(0) : 0;
  if (power == 0.5) return operate(Operation::sqrt, {operands[0]});
  if (power != 0 && power == std::floor(power) && std::abs(power) <= largest_whole_power) {
    return {assign(fmt::format("whole_power<{}>({})", static_cast<int>(power), operands[0].code))};
  }
  if (shortens && operands[1].constant) return {assign(fmt::format("hill_power({})", arguments))};
  if (operation == Operation::divide && !quotient_.empty())
    return {assign(fmt::format("{}({})", quotient_, arguments))};
  const bool apart = is_long(operation) && ++long_functions_ > most_inlined;
  return {assign(fmt::format("detail::{}<Operation({}), V>({})", apart ? "apply_apart" : "apply",
                             static_cast<u32>(operation), arguments))};
}

std::string SamplerWriter::number(double value) {
  numbers.push_back(value);
  return fmt::format("p[{}]", numbers.size() - 1);
}

std::string SamplerWriter::table(SharedTable values) {
  tables.push_back(std::move(values));
  return fmt::format("t[{}]", tables.size() - 1);
}

}  // namespace mc::detail
