// Weighted tallies. A bin is a 256-bit fixed-point integer, so its sum is exact in any order of scoring.
#pragma once

#include "../../rng/generators.hpp"

namespace mc::detail {

/// Bin i is [edges[i], edges[i + 1]).
struct AxisView {
  const double* edges = nullptr;
  u32 bins = 0;
  /// (x - origin) * scale guesses the bin; the edges decide.
  double origin = 0, scale = 0;

  static constexpr int under = -1, over = -2, undefined = -3;

  [[nodiscard]] MC_INLINE int locate(double x) const {
    const double guess = (x - origin) * scale;
    if (guess >= 0 && guess < bins) {
      const int bin = static_cast<int>(guess);
      if (edges[bin] <= x && x < edges[bin + 1]) return bin;
    }
    if (!(x >= edges[0])) return x < edges[0] ? under : undefined;
    if (x >= edges[bins]) return over;
    u32 low = 0;
    for (u32 high = bins; high - low > 1;) {
      const u32 middle = (low + high) / 2;
      (x < edges[middle] ? high : low) = middle;
    }
    return static_cast<int>(low);
  }
};

/// Rare events that the result reports.
struct Counters {
  unsigned long long capped_walks = 0, bad_weights = 0, tiny_weights = 0;

  void operator+=(const Counters& other) {
    capped_walks += other.capped_walks;
    bad_weights += other.bad_weights;
    tiny_weights += other.tiny_weights;
  }
};

MC_INLINE void increment(unsigned long long* counter, unsigned long long by = 1) {
#ifdef __CUDA_ARCH__
  atomicAdd(counter, by);
#else
  *counter += by;
#endif
}

/// One batch's bins, as 32-bit limbs in two's complement: [limb][bin].
struct TallyBins {
  static constexpr u32 limbs = 8;
  static constexpr int fraction_bits = 128;
  /// After each tally's bins come its under, over and NaN bins for the first axis, then for the second.
  static constexpr u32 outside = 6;
  /// 2^64 scores of this size cannot wrap.
  static constexpr double heaviest = 0x1p63;
  /// Lighter weights keep fewer than 24 bits.
  static constexpr double lightest = 0x1p-104;

  u32* data;
  u32 bins;

  /// Adds or subtracts up to 2^32 at one limb, and returns the carry or the borrow.
  [[nodiscard]] MC_INLINE u32 add_limb(u32 bin, u32 limb, u64 amount, bool negative) const {
    const u32 part = low_half(amount);
    if (part == 0) return high_half(amount);
    u32* target = data + (limb * bins + bin);
#ifdef __CUDA_ARCH__
    const u32 old = atomicAdd(target, negative ? 0U - part : part);
#else
    const u32 old = *target;
    *target = negative ? old - part : old + part;
#endif
    return (negative ? old : ~old) < part ? 1 : 0;
  }

  /// Adds a weight of a size below `heaviest`.
  MC_INLINE void add(u32 bin, double weight) const {
    const auto bits = bit_copy<u64>(weight);
    u64 mantissa = (bits & ((u64{1} << 52) - 1)) | (u64{1} << 52);
    int position = static_cast<int>((bits >> 52) & 0x7ff) - 1075 + fraction_bits;
    if (position < 0) {
      mantissa = position > -64 ? mantissa >> -position : 0;
      position = 0;
    }
    const u64 upper = mantissa >> (32 - position % 32);
    const bool negative = weight < 0;
    u32 limb = position / 32;
    u32 carry = add_limb(bin, limb, low_half(mantissa << (position % 32)), negative);
    carry = add_limb(bin, limb + 1, u64{low_half(upper)} + carry, negative);
    carry = add_limb(bin, limb + 2, high_half(upper) + carry, negative);
    MC_NO_UNROLL
    for (limb += 3; carry != 0 && limb < limbs; ++limb) carry = add_limb(bin, limb, 1, negative);
  }

  MC_INLINE void add(u32 bin, const TallyBins& other) const {
    u32 carry = 0;
    MC_NO_UNROLL
    for (u32 limb = 0; limb < limbs; ++limb)
      carry = add_limb(bin, limb, u64{other.data[limb * bins + bin]} + carry, false);
  }
};

}  // namespace mc::detail

namespace mc {

/// Bins over one or two axes, for s.score().
template <int Axes>
struct Tally {
  detail::AxisView axis[Axes];
  detail::u32 first_bin = 0;
};

}  // namespace mc
