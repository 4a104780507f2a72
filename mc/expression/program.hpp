// A parsed formula, as instructions for a stack machine that runs on either back end.
#pragma once

#include "../../kernels/sampler/handles.hpp"
#include "../../rng/math/math.hpp"

namespace mc::detail {

// clang-format off
enum class Operation : u32 {
  constant, variable,
  // One operand.
  negate, logical_not, abs, sqrt, exp, log, log10, log2, sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, expm1, log1p,
  erf, erfc, floor, ceil, round, sign,
  // Two.
  add, subtract, multiply, divide, power, less, less_equal, greater, greater_equal, equal, not_equal, logical_and,
  logical_or, min, max, atan2, hypot, mod,
  // Three.
  choose
};
// clang-format on

struct Instruction {
  Operation operation = Operation::constant;
  u32 variable = 0;
  double constant = 0;
};

inline constexpr int most_formula_stack = 64;

MC_INLINE constexpr int operands_of(Operation operation) {
  return (operation >= Operation::negate ? 1 : 0) + (operation >= Operation::add ? 1 : 0) +
         (operation == Operation::choose ? 1 : 0);
}

/// What each operation means. Generated code calls these with a constant operation, so only its own case remains.
/// A NaN comes through comparisons, so that a sample which has gone wrong is not counted as a plain "no".
// NOLINTBEGIN(misc-redundant-expression, readability-function-cognitive-complexity): x == x tests for NaN; a flat table
template <Operation O, class V>
MC_INLINE V apply(const V& a, const V& b = 0, const V& c = 0) {
  using Real = RealOf<V>;
  [[maybe_unused]] const auto truth = [&](const auto& holds) {
    return mc::select(a == a && b == b, mc::select(holds, Real(1), Real(0)), Real(not_a_number));
  };
  // clang-format off
  if constexpr (O == Operation::negate) return -a;
  else if constexpr (O == Operation::logical_not) return truth(a == 0);
  else if constexpr (O == Operation::abs) return mc::abs(a);
  else if constexpr (O == Operation::sqrt) return mc::sqrt(a);
  else if constexpr (O == Operation::exp) return mc::exp(a);
  else if constexpr (O == Operation::log) return mc::log(a);
  else if constexpr (O == Operation::log10) return mc::log(a) * Real(0.4342944819032518);
  else if constexpr (O == Operation::log2) return mc::log(a) * Real(1.4426950408889634);
  else if constexpr (O == Operation::sin) return mc::sin(a);
  else if constexpr (O == Operation::cos) return mc::cos(a);
  else if constexpr (O == Operation::tan) return mc::tan(a);
  else if constexpr (O == Operation::asin) return mc::asin(a);
  else if constexpr (O == Operation::acos) return mc::acos(a);
  else if constexpr (O == Operation::atan) return mc::atan(a);
  else if constexpr (O == Operation::sinh) return mc::sinh(a);
  else if constexpr (O == Operation::cosh) return mc::cosh(a);
  else if constexpr (O == Operation::tanh) return mc::tanh(a);
  else if constexpr (O == Operation::expm1) return mc::expm1(a);
  else if constexpr (O == Operation::log1p) return mc::log1p(a);
  else if constexpr (O == Operation::erf) return mc::erf(a);
  else if constexpr (O == Operation::erfc) return mc::erfc(a);
  else if constexpr (O == Operation::floor) return mc::floor(a);
  else if constexpr (O == Operation::ceil) return mc::ceil(a);
  else if constexpr (O == Operation::round) return mc::round(a);
  else if constexpr (O == Operation::sign) return truth(a > 0) - truth(a < 0);
  else if constexpr (O == Operation::add) return a + b;
  else if constexpr (O == Operation::subtract) return a - b;
  else if constexpr (O == Operation::multiply) return a * b;
  else if constexpr (O == Operation::divide) return a / b;
  else if constexpr (O == Operation::power) return mc::pow(a, b);
  else if constexpr (O == Operation::less) return truth(a < b);
  else if constexpr (O == Operation::less_equal) return truth(a <= b);
  else if constexpr (O == Operation::greater) return truth(a > b);
  else if constexpr (O == Operation::greater_equal) return truth(a >= b);
  else if constexpr (O == Operation::equal) return truth(a == b);
  else if constexpr (O == Operation::not_equal) return truth(a != b);
  // As in C, the first operand guards the second.
  else if constexpr (O == Operation::logical_and) return mc::select(a == 0, Real(0), truth(b != 0));
  else if constexpr (O == Operation::logical_or) return mc::select(a < 0 || a > 0, Real(1), truth(b != 0));
  else if constexpr (O == Operation::min) return mc::select(b == b, mc::min(a, b), b);
  else if constexpr (O == Operation::max) return mc::select(b == b, mc::max(a, b), b);
  else if constexpr (O == Operation::atan2) return mc::atan2(a, b);
  else if constexpr (O == Operation::hypot) return library::hypot(a, b);
  else if constexpr (O == Operation::mod) return a - b * mc::floor(a / b);
  else return mc::select(a == a, mc::select(a != 0, b, c), a);
  // clang-format on
}
// NOLINTEND(misc-redundant-expression, readability-function-cognitive-complexity)

/// The operations are numbered in a row, so halving their range finds one.
template <u32 Low = static_cast<u32>(Operation::negate), u32 High = static_cast<u32>(Operation::choose)>
MC_INLINE double apply_any(Operation operation, double a, double b, double c) {
  if constexpr (Low == High) {
    return apply<static_cast<Operation>(Low)>(a, b, c);
  } else {
    constexpr u32 middle = (Low + High) / 2;
    return static_cast<u32>(operation) <= middle ? apply_any<Low, middle>(operation, a, b, c)
                                                 : apply_any<middle + 1, High>(operation, a, b, c);
  }
}

}  // namespace mc::detail

namespace mc {

/// A formula from Setup::formula. It is interpreted, in double precision.
class Formula {
 public:
  Formula() = default;
  MC_INLINE explicit Formula(Array<detail::Instruction> program) : program_(program) {}

  [[nodiscard]] MC_INLINE bool empty() const { return program_.size() == 0; }

  /// variables[i] is the value of the i-th name that the formula was given.
  template <class Variables>
  MC_OUTLINE double operator()(const Variables& variables) const {
    double stack[detail::most_formula_stack];
    stack[0] = 0;
    int size = 0;
    for (const detail::Instruction& instruction : program_) {
      const int operands = operands_of(instruction.operation);
      size -= operands;
      double* top = &stack[size++];
      if (operands > 0) {
        // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): the parser puts every operand on the stack first
        *top = apply_any(instruction.operation, top[0], top[operands > 1 ? 1 : 0], top[operands - 1]);
      } else if (instruction.operation == detail::Operation::variable) {
        *top = static_cast<double>(variables[instruction.variable]);
      } else {
        *top = instruction.constant;
      }
    }
    return stack[0];
  }

 private:
  Array<detail::Instruction> program_;
};

}  // namespace mc
