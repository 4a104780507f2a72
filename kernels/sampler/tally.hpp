// Weighted tallies. A bin is a 256-bit fixed-point integer, so its sum is exact in any order of scoring.
#pragma once

#include "../../rng/generators.hpp"
#include "axis.hpp"

namespace mc::detail {

/// Rare events that the result reports.
struct Counters {
  unsigned long long capped_walks = 0, bad_weights = 0, tiny_weights = 0;
  /// Items that a stack, a heap or a queue had no room for, or did not have.
  unsigned long long overflows = 0;
  /// The highest number of a Fault that was raised, or 0.
  u32 fault = 0;

  void operator+=(const Counters& other) {
    capped_walks += other.capped_walks;
    bad_weights += other.bad_weights;
    tiny_weights += other.tiny_weights;
    overflows += other.overflows;
    note_fault(other.fault);
  }

  MC_INLINE void note_fault(u32 number) {
#ifdef __CUDA_ARCH__
    // Not atomicMax: see increment().
    asm volatile("red.global.max.u32 [%0], %1;" ::"l"(__cvta_generic_to_global(&fault)), "r"(number));
#else
    fault = mc::max(fault, number);
#endif
  }
};

/// On the GPU the counter is in global memory, and gets an atomic that returns nothing. The assembler takes a loop with
/// any other, even one that never runs, for a wait, and lets a warp's threads drift apart. That costs a fifth.
MC_INLINE void increment(unsigned long long* counter, unsigned long long by = 1) {
#ifdef __CUDA_ARCH__
  asm volatile("red.global.add.u64 [%0], %1;" ::"l"(__cvta_generic_to_global(counter)), "l"(by));
#else
  *counter += by;
#endif
}

/// Bins [first, first + size) of all those of a model's tallies.
struct BinRange {
  u32 first = 0, size = 0;
};

/// The limbs of one bin, `stride` apart: a number in two's complement, in units of 2^-128.
/// `Shared` says that they lie in a GPU block's shared memory.
template <bool Shared>
struct BinLimbs {
  static constexpr u32 limbs = 8;
  static constexpr int fraction_bits = 128;
  static constexpr double unit = 0x1p-128;

  u32* first;
  u32 stride;

  /// Adds the low 32 bits of a signed amount to one limb. Returns what is owed to the next: the rest, and the carry.
  [[nodiscard]] MC_INLINE i64 add_to_limb(u32 limb, i64 amount) const {
    const auto part = static_cast<u32>(amount);
    u32* target = first + limb * stride;
#ifdef __CUDA_ARCH__
    // An atomic addition to shared memory costs less than the branch that would skip a zero.
    const u32 old = !Shared && part == 0 ? 0 : atomicAdd(target, part);
#else
    const u32 old = *target;
    *target = old + part;
#endif
    return (amount + old) >> 32;
  }

  /// Adds a weight of a size from TallyBins::lightest to below TallyBins::heaviest. Its 24 bits lie in two limbs.
  MC_INLINE void add(float weight) const {
    // A float's last bit is bit (biased exponent - 22) of the bin. The top three bits of that number are the limb. With
    // only the other five, the float is a whole number of that limb's units.
    const u32 moved = bit_copy<u32>(weight) - (22U << 23);
    const u32 limb = moved >> 28 & 7;
    const auto units = static_cast<i64>(bit_copy<float>((moved & 0x8fffffffU) + (150U << 23)));
    carry_on(limb + 2, add_to_limb(limb + 1, add_to_limb(limb, units)));
  }

  /// Adds a weight of a size below TallyBins::heaviest. Its 53 bits lie in three limbs.
  MC_INLINE void add(double weight) const {
    const auto bits = bit_copy<u64>(weight);
    u64 mantissa = (bits & ((u64{1} << 52) - 1)) | (u64{1} << 52);
    int last_bit = static_cast<int>((bits >> 52) & 0x7ff) - 1075 + fraction_bits;
    if (last_bit < 0) {
      mantissa = last_bit > -64 ? mantissa >> -last_bit : 0;
      last_bit = 0;
    }
    const u32 limb = static_cast<u32>(last_bit) / 32, shift = static_cast<u32>(last_bit) % 32;
    const i64 amount = weight < 0 ? -static_cast<i64>(mantissa) : static_cast<i64>(mantissa);
    const i64 upper = (amount >> (32 - shift)) + add_to_limb(limb, static_cast<u32>(amount) << shift);
    carry_on(limb + 3, add_to_limb(limb + 2, add_to_limb(limb + 1, upper)));
  }

  MC_INLINE void add(const BinLimbs& other) const {
    i64 carry = 0;
    MC_NO_UNROLL
    for (u32 limb = 0; limb < limbs; ++limb) carry = add_to_limb(limb, other.first[limb * other.stride] + carry);
  }

 private:
  /// The carry is -1, 0 or 1. No weight reaches the last limb, so there is one to take it.
  MC_INLINE void carry_on(u32 limb, i64 owed) const {
    auto carry = static_cast<int>(owed);
    if (MC_USUALLY(carry == 0)) return;
    MC_NO_UNROLL
    do {
      carry = static_cast<int>(add_to_limb(limb, carry));
    } while (carry != 0 && ++limb < limbs);
  }
};

using TallyBin = BinLimbs<false>;

/// One batch's bins: [limb][bin].
struct TallyBins {
  static constexpr u32 limbs = TallyBin::limbs;
  /// After each tally's bins come its under, over and NaN bins for each axis in turn, with room for two axes at least.
  static constexpr u32 outside(std::size_t axes) { return axes > 2 ? 9 : 6; }
  /// 2^64 scores of this size cannot wrap.
  static constexpr double heaviest = 0x1p63;
  /// Lighter weights keep fewer than 24 bits.
  static constexpr double lightest = 0x1p-104;

  u32* data;
  u32 bins;

  MC_INLINE TallyBin operator[](u32 bin) const { return {data + bin, bins}; }
};

#ifdef __CUDACC__
/// A block's dynamic shared memory. It starts with the block's own copy of some tally bins.
MC_DEVICE u32* shared_words() {
  extern __shared__ __align__(16) u32 words[];
  return words;
}
#endif

/// Where a sample's scores go. While they do not count, it has no bins of either kind.
struct Scoreboard {
  TallyBins batch{};
  /// On the GPU, the bins that go to the block's shared memory first.
  BinRange shared;
  Counters* counters = nullptr;

  /// Weight is float or double.
  template <class Weight>
  MC_INLINE void add(u32 bin, Weight weight) const {
    const Weight size = mc::abs(weight);
    const bool usual = size < Weight(TallyBins::heaviest) && size >= Weight(TallyBins::lightest);
#ifdef __CUDA_ARCH__
    const u32 own = bin - shared.first;
    if (usual && own < shared.size) return BinLimbs<true>{shared_words() + own, shared.size}.add(weight);
#endif
    if (batch.data == nullptr || size == 0) return;
#ifndef __CUDA_ARCH__
    if (usual) return batch[bin].add(weight);
#endif
    add_apart(batch[bin], counters, weight);
  }

  MC_INLINE void count_overflow() const {
    if (counters != nullptr) increment(&counters->overflows);
  }

 private:
  /// Out of the way of the usual score.
  template <class Weight>
  static MC_OUTLINE void add_apart(TallyBin bin, Counters* counters, Weight weight) {
    const Weight size = mc::abs(weight);
    if (!(size < Weight(TallyBins::heaviest))) return increment(&counters->bad_weights);
    if (size >= Weight(TallyBins::lightest)) return bin.add(weight);
    increment(&counters->tiny_weights);
    bin.add(static_cast<double>(weight));
  }
};

}  // namespace mc::detail

namespace mc {

/// Bins over one, two or three axes, for s.score().
template <int Axes>
struct Tally {
  detail::AxisView axis[Axes];
  detail::u32 first_bin = 0;
};

}  // namespace mc
