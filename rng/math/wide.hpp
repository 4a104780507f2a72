// Numbers of about 104 bits, each the sum of two doubles, by Dekker's and Knuth's methods.
//
// Like those of portable.hpp these functions are static, so that a copy which other flags have spoiled stays in the
// file that has those flags.
#pragma once

#include "arithmetic.hpp"

namespace mc::detail {

/// high + low, where `high` is that sum rounded to a double.
struct Wide {
  double high = 0, low = 0;
};

/// a + b, exactly.
static MC_INLINE Wide wide_sum(double a, double b) {
  const double sum = as_rounded(a + b), of_b = as_rounded(sum - a), of_a = as_rounded(sum - of_b);
  return {sum, as_rounded(a - of_a) + as_rounded(b - of_b)};
}

/// The same in half the operations, where |a| >= |b|.
static MC_INLINE Wide ordered_sum(double a, double b) {
  const double sum = as_rounded(a + b);
  return {sum, b - as_rounded(sum - a)};
}

/// a * b, exactly unless it is near overflow or underflow. Each factor is cut into halves of 26 bits.
static MC_INLINE Wide wide_product(double a, double b) {
  const auto upper_half = [](double x) { return bit_copy<double>((bit_copy<u64>(x) + (1U << 26)) >> 27 << 27); };
  const double a_high = upper_half(a), a_low = as_rounded(a - a_high);
  const double b_high = upper_half(b), b_low = as_rounded(b - b_high);
  const double product = as_rounded(a * b);
  return {product, as_rounded(as_rounded(a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low};
}

static MC_INLINE Wide operator-(const Wide& a) { return {-a.high, -a.low}; }

static MC_INLINE Wide operator+(const Wide& a, const Wide& b) {
  const Wide highs = wide_sum(a.high, b.high);
  return ordered_sum(highs.high, highs.low + (a.low + b.low));
}

static MC_INLINE Wide operator-(const Wide& a, const Wide& b) { return a + -b; }

static MC_INLINE Wide operator*(const Wide& a, const Wide& b) {
  const Wide highs = wide_product(a.high, b.high);
  return ordered_sum(highs.high, highs.low + (a.high * b.low + a.low * b.high));
}

/// Long division, to two digits.
static MC_INLINE Wide operator/(const Wide& a, const Wide& b) {
  const double first = a.high / b.high;
  const Wide taken = wide_product(first, b.high);
  const double rest = as_rounded(a.high - taken.high) - taken.low + (a.low - first * b.low);
  return ordered_sum(first, rest / b.high);
}

/// The root of a double, and one step of Newton's method.
static MC_INLINE Wide wide_root(const Wide& a) {
  const double first = std::sqrt(a.high);
  if (!(first > 0)) return {first, 0};
  return ordered_sum(first, (a - wide_product(first, first)).high / (2 * first));
}

/// x * 2^power for a power up to 2044 in size, as two factors that doubles can hold.
static MC_INLINE double scaled(double x, int power) {
  const auto two_to = [](int whole) { return bit_copy<double>(static_cast<u64>(whole + 1023) << 52); };
  return as_rounded(x * two_to(power / 2)) * two_to(power - power / 2);
}

static MC_INLINE Wide scaled(const Wide& x, int power) { return {scaled(x.high, power), scaled(x.low, power)}; }

/// floor(log2(x)), for a finite x above 0.
static MC_INLINE int exponent_of(double x) {
  const int raised = x < 0x1p-1022 ? 64 : 0;
  return static_cast<int>(bit_copy<u64>(scaled(x, raised)) >> 52) - 1023 - raised;
}

}  // namespace mc::detail
