// Bounds on a formula's value while one of its variables runs over a range: interval arithmetic.
//
// The bounds hold to rounding, and close in on the value as the range shrinks. Of a range without width they are
// the value itself.
#pragma once

#include "program.hpp"

namespace mc::detail {

struct Bounds {
  double low, high;

  Bounds() = default;
  MC_INLINE Bounds(double value) : low(value), high(value) {}
  MC_INLINE Bounds(double least, double greatest) : low(least), high(greatest) {}

  /// What is known of a value that may be NaN, or has a pole.
  static MC_INLINE Bounds anything() { return {-infinity, infinity}; }
  static MC_INLINE Bounds between(double a, double b) {
    if (a <= b) return {a, b};
    return b < a ? Bounds(b, a) : anything();
  }

  [[nodiscard]] MC_INLINE bool point() const { return low == high; }
  [[nodiscard]] MC_INLINE bool may_be(double x) const { return !(x < low || x > high); }
  [[nodiscard]] MC_INLINE Bounds with(const Bounds& other) const {
    if (!(low <= high && other.low <= other.high)) return anything();
    return {mc::min(low, other.low), mc::max(high, other.high)};
  }
  /// Its part within a function's domain. Where it has none, the function then gives NaN.
  [[nodiscard]] MC_INLINE Bounds within(double least, double greatest) const {
    return {mc::min(mc::max(low, least), high), mc::max(mc::min(high, greatest), low)};
  }
  /// As a condition: 0, 1, or either.
  [[nodiscard]] MC_INLINE Bounds truth() const { return {may_be(0) ? 0.0 : 1.0, low == 0 && high == 0 ? 0.0 : 1.0}; }
  /// Whether it holds one of phase + k period.
  [[nodiscard]] MC_INLINE bool meets(double phase, double period) const {
    return !(phase + period * mc::ceil((low - phase) / period) > high);
  }
};

/// at(a, b, c) is the operation on numbers.
template <class At>
MC_INLINE Bounds unary_bounds(Operation operation, const Bounds& a, const At& at) {
  constexpr double pi = 3.141592653589793;
  const auto ends = [&](const Bounds& x) { return Bounds::between(at(x.low, 0, 0), at(x.high, 0, 0)); };
  switch (operation) {
    case Operation::logical_not:
      return {1 - a.truth().high, 1 - a.truth().low};
    case Operation::abs:
    case Operation::cosh:
      return a.may_be(0) ? ends(a).with(at(0, 0, 0)) : ends(a);
    case Operation::sqrt:
    case Operation::log:
    case Operation::log10:
    case Operation::log2:
      return ends(a.within(0, infinity));
    case Operation::log1p:
      return ends(a.within(-1, infinity));
    case Operation::asin:
    case Operation::acos:
      return ends(a.within(-1, 1));
    case Operation::sin:
    case Operation::cos: {
      const double peak = operation == Operation::sin ? pi / 2 : 0;
      const Bounds between_ends = ends(a);
      return {a.meets(peak + pi, 2 * pi) ? -1 : between_ends.low, a.meets(peak, 2 * pi) ? 1 : between_ends.high};
    }
    case Operation::tan:
      return a.meets(pi / 2, pi) ? Bounds::anything() : ends(a);
    default:
      return ends(a);  // the rest only rise, or only fall
  }
}

template <class At>
MC_INLINE Bounds binary_bounds(Operation operation, const Bounds& a, const Bounds& b, const At& at) {
  // For a function that only rises or only falls along any line in which one operand is fixed.
  const auto corners = [&](const Bounds& x, const Bounds& y) {
    return Bounds::between(at(x.low, y.low, 0), at(x.high, y.low, 0))
        .with(Bounds::between(at(x.low, y.high, 0), at(x.high, y.high, 0)));
  };
  const auto size = [](const Bounds& x) { return x.may_be(0) ? Bounds(0, mc::max(-x.low, x.high)) : x; };
  const bool apart = a.high < b.low || b.high < a.low;
  switch (operation) {
    case Operation::divide:
      return b.may_be(0) ? Bounds::anything() : corners(a, b);
    case Operation::power:
      if (!b.point() && a.low < 0) return Bounds::anything();
      if (!b.point() || b.low != mc::floor(b.low)) return corners(a.within(0, infinity), b);
      if (!a.may_be(0)) return corners(a, b);
      return b.low < 0 ? Bounds::anything() : corners(a, b).with(at(0, b.low, 0));
    case Operation::equal:
      return {0, apart ? 0.0 : 1.0};
    case Operation::not_equal:
      return {apart ? 1.0 : 0.0, 1};
    case Operation::logical_and:
    case Operation::logical_or:
      return corners(a.truth(), b.truth());
    case Operation::hypot:
      return corners(size(a), size(b));
    case Operation::atan2:
      return a.may_be(0) && !(b.low > 0) ? Bounds(-3.1415926535897936, 3.1415926535897936) : corners(a, b);
    case Operation::mod: {
      if (b.may_be(0)) return Bounds::anything();
      // It is linear while the quotient keeps its whole part.
      const Bounds quotient =
          Bounds::between(a.low / b.low, a.high / b.low).with(Bounds::between(a.low / b.high, a.high / b.high));
      return mc::floor(quotient.low) == mc::floor(quotient.high) ? corners(a, b) : b.with(0);
    }
    default:
      return corners(a, b);
  }
}

template <class At>
MC_INLINE Bounds bounds_with(Operation operation, const Bounds& a, const Bounds& b, const Bounds& c, const At& at) {
  const int operands = operands_of(operation);
  if (operands == 3) {
    if (!a.truth().point()) return b.with(c);
    return a.truth().low == 1 ? b : c;
  }
  if (a.point() && (operands == 1 || b.point())) return at(a.low, b.low, 0);
  return operands == 1 ? unary_bounds(operation, a, at) : binary_bounds(operation, a, b, at);
}

/// apply_any as a call, so that its code is not repeated at each use.
MC_OUTLINE inline double apply_any_apart(Operation operation, double a, double b, double c) {
  return apply_any(operation, a, b, c);
}

/// variables[i] is a number or Bounds.
template <class Variables>
MC_OUTLINE Bounds bounds_of_program(const Array<Instruction>& program, const Variables& variables) {
  Bounds stack[most_formula_stack];
  stack[0] = 0;
  int size = 0;
  for (const Instruction& instruction : program) {
    const Operation operation = instruction.operation;
    const int operands = operands_of(operation);
    size -= operands;
    Bounds* top = &stack[size++];
    if (operands > 0) {
      const auto at = [&](double a, double b, double c) { return apply_any_apart(operation, a, b, c); };
      *top = bounds_with(operation, top[0], top[operands > 1 ? 1 : 0], top[operands - 1], at);
    } else {
      *top = operation == Operation::variable ? Bounds(variables[instruction.variable]) : Bounds(instruction.constant);
    }
  }
  return stack[0];
}

}  // namespace mc::detail
