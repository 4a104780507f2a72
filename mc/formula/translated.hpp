// What a sampler that was translated from Python calls: Python's arithmetic, faults, and draws for a replay.
#pragma once

#include "../../kernels/sampler/containers.hpp"
#include "../../kernels/sampler/lookup.hpp"
#include "inputs.hpp"

namespace mc::detail {

/// What comparing two values gives: a bool, or one for each SIMD lane.
template <class V>
using TruthOf = decltype(V() < V());

/// `condition ? a : b` for truths.
template <class Truth>
MC_INLINE Truth select_truth(const Truth& condition, const Truth& a, const Truth& b) {
  return (condition && a) || (!condition && b);
}

// Python rounds a quotient down, so a remainder has the sign of its divisor. A whole divisor is never 0 here.
// Dividing by -1 is set apart, since the least number would trap.

template <class Whole>
MC_INLINE Whole whole_remainder(Whole a, Whole b) {
  const Whole rest = b == -1 ? 0 : a % b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

template <class Whole>
MC_INLINE Whole whole_quotient(Whole a, Whole b) {
  if (b == -1) return static_cast<Whole>(0 - static_cast<u64>(a));
  return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

template <class V>
MC_INLINE V real_remainder(const V& dividend, const V& divisor) {
  return each_lane(
      [](auto a, auto b) {
        const auto rest = std::fmod(a, b);
        if (rest == 0) return std::copysign(rest, b);
        return (rest < 0) != (b < 0) ? rest + b : rest;
      },
      dividend, divisor);
}

/// The quotient that goes with that remainder, which floor(a / b) is not when a / b rounds up to a whole number.
template <class V>
MC_INLINE V real_quotient(const V& dividend, const V& divisor) {
  return each_lane(
      [](auto a, auto b) {
        if (b == 0) return a / b;
        const auto rest = std::fmod(a, b);
        return std::rint((a - rest) / b) - (rest != 0 && (rest < 0) != (b < 0) ? 1 : 0);
      },
      dividend, divisor);
}

// These keep the low 64 bits of the result, and set `overflow` if that is not all of it. A sum has overflowed if its
// sign differs from those of both terms, and a product if its upper 64 bits are not all copies of its sign.

MC_INLINE i64 checked_sum(i64 a, i64 b, bool& overflow) {
  const auto sum = static_cast<i64>(static_cast<u64>(a) + static_cast<u64>(b));
  overflow = overflow || ((a ^ sum) & (b ^ sum)) < 0;
  return sum;
}

MC_INLINE i64 checked_difference(i64 a, i64 b, bool& overflow) {
  const auto difference = static_cast<i64>(static_cast<u64>(a) - static_cast<u64>(b));
  overflow = overflow || ((a ^ b) & (a ^ difference)) < 0;
  return difference;
}

MC_INLINE i64 checked_product(i64 a, i64 b, bool& overflow) {
  const auto product = static_cast<i64>(static_cast<u64>(a) * static_cast<u64>(b));
#ifdef __CUDA_ARCH__
  const i64 upper = __mul64hi(a, b);
#else
  const auto upper = static_cast<i64>(static_cast<__int128>(a) * b >> 64);
#endif
  overflow = overflow || upper != product >> 63;
  return product;
}

/// `power` is not negative.
MC_INLINE i64 checked_power(i64 base, i64 power, bool& overflow) {
  i64 result = 1;
  for (; power > 0; power /= 2) {
    if (power % 2 != 0) result = checked_product(result, base, overflow);
    if (power > 1) base = checked_product(base, base, overflow);
  }
  return result;
}

/// `bits` is not negative.
MC_INLINE i64 checked_shift(i64 a, i64 bits, bool& overflow) {
  const i64 shifted = bits < 64 ? static_cast<i64>(static_cast<u64>(a) << bits) : 0;
  overflow = overflow || shifted >> (bits < 64 ? bits : 63) != a;
  return shifted;
}

/// `failed` is the number of the first fault that the sample met, or 0.
template <class Source, class V>
MC_INLINE void raise_fault(Context<Source>& s, const V& failed) {
  Counters* counters = driver_of(s).around().scores.counters;
  if (MC_USUALLY(!any(failed != 0)) || counters == nullptr) return;
  if constexpr (is_lanes<V>) {
    for (int lane = 0; lane < Traits<V>::width; ++lane) counters->note_fault(static_cast<u32>(failed.v[lane]));
  } else {
    counters->note_fault(static_cast<u32>(failed));
  }
}

template <class Source>
concept ReportsVariates = requires(Source& source) {
  source.report_variate(0, 0);
};

/// Returns the value. A replay hears of it, and hands it to the Python function as that draw.
template <class Source, class T>
MC_INLINE T variate([[maybe_unused]] Context<Source>& s, const T& value) {
  if constexpr (ReportsVariates<Source> && std::is_integral_v<T>) {
    driver_of(s).source().report_variate(static_cast<u64>(value), 0);
  } else if constexpr (ReportsVariates<Source>) {
    driver_of(s).source().report_variate(0, value);
  }
  return value;
}

}  // namespace mc::detail
