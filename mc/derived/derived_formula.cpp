#include "derived_formula.hpp"

#include <algorithm>

namespace mc::detail {
namespace {

using DerivedInput = DerivedFormula::Input;

class DerivedReader {
 public:
  DerivedReader(const std::vector<OutputInfo>& outputs, const OutputInfo& derived)
      : outputs_(outputs), text_(derived.formula), key_("derived." + derived.name) {}

  DerivedFormula read(const Setting& parameters) {
    NamedNumbers constants;
    for (const Setting& parameter : parameters.items) {
      if (parameter.is_number()) constants.emplace_back(parameter.key, parameter.number());
    }
    // A name in brackets cannot be typed. A parameter hides a tally of its name.
    std::vector<std::string> names;
    for (const OutputInfo& other : outputs_) {
      const bool hidden = std::ranges::count(constants, other.name, &NamedNumbers::value_type::first) > 0;
      const bool scalar = other.kind == Output::Kind::value && other.axes.empty();
      names.push_back(scalar || (other.kind == Output::Kind::tally && !hidden) ? other.name : "(" + other.name + ")");
    }
    DerivedFormula formula{parse_formula(text_, key_, names, constants, {{"sum", 1}, {"quantile", 2}}), {}, {}};
    for (std::size_t i = 0; i < formula.program.program.size(); ++i) {
      Instruction& instruction = formula.program.program[i];
      if (instruction.operation != Operation::variable) continue;
      const DerivedInput input = instruction.variable < names.size()
                                     ? named(instruction.variable, formula.program.columns[i], formula.axes)
                                     : called(formula.program.calls[instruction.variable - names.size()]);
      instruction.variable = static_cast<u32>(std::ranges::find(formula.inputs, input) - formula.inputs.begin());
      if (instruction.variable == formula.inputs.size()) formula.inputs.push_back(input);
    }
    return formula;
  }

 private:
  void require(bool holds, std::size_t column, const std::string& message) const {
    if (!holds) throw InputError(key_, with_caret(message, text_, column));
  }

  DerivedInput named(u32 output, std::size_t column, std::vector<Axis>& axes) const {
    if (outputs_[output].kind == Output::Kind::value) return {DerivedInput::Kind::value, output};
    const std::vector<Axis>& own = outputs_[output].axes;
    if (axes.empty()) axes = own;
    require(std::ranges::equal(axes, own, {}, &Axis::values, &Axis::values), column,
            "tallies that are combined bin by bin must have the same bins");
    return {DerivedInput::Kind::bin, output};
  }

  [[nodiscard]] DerivedInput called(const FormCall& call) const {
    const std::vector<Instruction>& first = call.arguments.front().program;
    const u32 output = first.front().variable;
    require(first.size() == 1 && first.front().operation == Operation::variable && output < outputs_.size() &&
                outputs_[output].kind == Output::Kind::tally,
            call.column, call.name + " needs the name of a tally");
    if (call.name == "sum") return {DerivedInput::Kind::sum, output};
    require(outputs_[output].axes.size() == 1, call.column, "a quantile is of a tally with one axis");
    const ParsedFormula& second = call.arguments.back();
    const bool constant = std::ranges::count(second.program, Operation::variable, &Instruction::operation) == 0;
    const double p = constant ? second.evaluate({}) : 0;
    require(p > 0 && p < 1, call.column, "a quantile needs a probability between 0 and 1, as a number or a parameter");
    return {DerivedInput::Kind::quantile, output, p};
  }

  const std::vector<OutputInfo>& outputs_;
  const std::string& text_;
  std::string key_;
};

}  // namespace

bool DerivedFormula::uses_values() const { return std::ranges::count(inputs, Input::Kind::value, &Input::kind) > 0; }

bool DerivedFormula::uses_tallies() const {
  return std::ranges::any_of(inputs, [](const Input& input) { return input.kind != Input::Kind::value; });
}

DerivedFormula parse_derived(const std::vector<OutputInfo>& outputs, const Setting& parameters,
                             const OutputInfo& derived) {
  return DerivedReader(outputs, derived).read(parameters);
}

}  // namespace mc::detail
