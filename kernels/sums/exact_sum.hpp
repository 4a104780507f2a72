// A sum of doubles whose result does not depend on the order or grouping of its terms.
#pragma once

#include "../../rng/math/arithmetic.hpp"

namespace mc::detail {

/// Each term is cut into 40-bit digits on one fixed grid of exponents. The sum keeps the four places from its largest
/// term's first digit down, at least 121 bits, and never carries between them. A place that falls out of the window
/// would have been left out in any order, and the others are sums of integers.
template <class Digit>
struct DigitSum {
  static constexpr int places = 4, place_bits = 40;
  /// The top place after a term that was not finite.
  static constexpr int overflowed = 1000;

  Digit digit[places]{};
  /// digit[i] counts units of 2^(place_bits * (top - i) - 1074).
  int top = 0;

  MC_INLINE void add(double term) {
    if (term == 0) return;
    const auto bits = bit_copy<u64>(term);
    const int biased = static_cast<int>(bits >> 52) & 0x7ff;
    if (biased == 0x7ff) return raise(overflowed);
    // The term's size is mantissa * 2^(position - 1074).
    const u64 mantissa = (bits & ((u64{1} << 52) - 1)) | (biased > 0 ? u64{1} << 52 : 0);
    const int position = biased > 0 ? biased - 1 : 0;
    if (position + 52 >= (top + 1) * place_bits) raise((position + 52) / place_bits);
    MC_UNROLL
    for (int i = 0; i < places; ++i) {
      const int shift = position - (top - i) * place_bits;
      const auto part = static_cast<i64>(moved_up(mantissa, shift) & ((u64{1} << place_bits) - 1));
      digit[i] += term < 0 ? -part : part;
    }
  }

  /// a * b, exactly, as two doubles.
  struct Product {
    double rounded, error;
  };
  static MC_INLINE Product product(double a, double b) {
#ifdef __CUDA_ARCH__
    const double rounded = __dmul_rn(a, b);
#else
    const double rounded = a * b;
#endif
    return {rounded, ::fma(a, b, -rounded)};
  }
  MC_INLINE void add_product(double a, double b) {
    const Product exact = product(a, b);
    add(exact.rounded);
    add(exact.error);
  }

  MC_INLINE void merge(DigitSum other) {
    raise(other.top);
    other.raise(top);
    MC_UNROLL
    for (int i = 0; i < places; ++i) digit[i] += other.digit[i];
  }

  /// Moves the window up, so that `place` is its top.
  MC_INLINE void raise(int place) {
    if (place <= top) return;
    MC_NO_UNROLL
    for (int moves = mc::min(place - top, +places); moves > 0; --moves) {
      MC_UNROLL
      for (int i = places - 1; i > 0; --i) digit[i] = digit[i - 1];
      digit[0] = 0;
    }
    top = place;
  }

 private:
  /// bits * 2^shift, without what falls off either end.
  static MC_INLINE u64 moved_up(u64 bits, int shift) {
    if (shift >= 0) return shift < 64 ? bits << shift : 0;
    return shift > -64 ? bits >> -shift : 0;
  }
};

using ExactSum = DigitSum<__int128>;

}  // namespace mc::detail
