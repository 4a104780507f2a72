#include "traits.hpp"

#include <algorithm>
#include <span>

namespace mc::detail {
namespace {

using Parts = std::span<const PartTraits>;

bool gives_indicator(Operation operation, Parts parts) {
  using enum Operation;
  if (operation == logical_not || (operation >= less && operation <= logical_or)) return true;
  if (operation == choose) return parts[1].value.indicator && parts[2].value.indicator;
  if (operation == subtract) return parts[0].constant == 1 && parts[1].value.indicator;
  return (operation == multiply || operation == min || operation == max) && parts[0].value.indicator &&
         parts[1].value.indicator;
}

/// Whether it is bounded and continuous wherever its operands are.
bool keeps_continuity(Operation operation, Parts parts) {
  using enum Operation;
  if (operation == divide) return parts[1].constant.has_value();
  if (operation == power) return parts[1].constant.value_or(0) > 0 || parts[0].constant.value_or(0) > 0;
  constexpr Operation smooth[] = {negate, abs,   sqrt, exp,  sin, cos,      asin,     acos, atan, sinh, cosh,
                                  tanh,   expm1, erf,  erfc, add, subtract, multiply, min,  max,  hypot};
  return std::ranges::count(smooth, operation) > 0;
}

/// Whether it is `input < constant` or `input > constant`, on a side where the input keeps all the bits of its draw.
bool tests_fine_tail(Operation operation, Parts parts) {
  using enum Operation;
  if (operation < less || operation > greater_equal) return false;
  const bool first_is_less = operation == less || operation == less_equal;
  const PartTraits &lesser = parts[first_is_less ? 0 : 1], &larger = parts[first_is_less ? 1 : 0];
  return (lesser.fine_below && larger.constant) || (lesser.constant && larger.fine_above);
}

PartTraits traits_of_operation(Operation operation, Parts parts) {
  if (std::ranges::all_of(parts, [](const PartTraits& part) { return part.constant.has_value(); })) {
    const auto number = [&](std::size_t i) { return parts[std::min(i, parts.size() - 1)].constant.value_or(0); };
    return PartTraits::of_constant(apply_any(operation, number(0), number(1), number(2)));
  }
  const bool all_continuous = std::ranges::all_of(parts, [](const PartTraits& part) { return part.value.continuous; });
  return {{.indicator = gives_indicator(operation, parts),
           .continuous = all_continuous && keeps_continuity(operation, parts),
           .fine = tests_fine_tail(operation, parts)}};
}

}  // namespace

PartTraits PartTraits::of_constant(double number) {
  return {.value = {.indicator = number == 0 || number == 1, .continuous = true}, .constant = number};
}

PartTraits PartTraits::of_input(const InputDistribution& input) {
  // A uniform keeps its digits only near 0, and only if nothing is added to it.
  const bool uniform = input.draw == InputDistribution::Draw::uniform;
  return {.value = {.indicator = input.indicator, .continuous = input.bounded},
          .fine_below = !uniform || input.numbers.front() == 0,
          .fine_above = !uniform};
}

PartTraits formula_traits(const ParsedFormula& formula, const std::function<PartTraits(u32)>& variable) {
  std::vector<PartTraits> stack;
  for (const Instruction& instruction : formula.program) {
    if (instruction.operation == Operation::constant) {
      stack.push_back(PartTraits::of_constant(instruction.constant));
    } else if (instruction.operation == Operation::variable) {
      stack.push_back(variable(instruction.variable));
    } else {
      const auto operands = static_cast<std::size_t>(operands_of(instruction.operation));
      const PartTraits result = traits_of_operation(instruction.operation, Parts(stack).last(operands));
      stack.resize(stack.size() - operands);
      stack.push_back(result);
    }
  }
  return stack.back();
}

}  // namespace mc::detail
