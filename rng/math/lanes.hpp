// SIMD lanes on the CPU: a value type that generic model code can use in place of float or double.
#pragma once

#include "../base/isa.hpp"

#ifndef __CUDA_ARCH__
namespace mc::detail {

template <class T, int Width>
struct VectorOf {
  typedef T Type __attribute__((vector_size(sizeof(T) * Width)));  // NOLINT(modernize-use-using): GCC needs typedef
};

/// The operations that GCC lowers lane by lane unless the function that spells them has the target.
template <int Bytes>
struct Instructions {
  template <class T, class V>
  static void fill(T number, V& out) {
    out = number - V{};
  }
  template <class V, class M>
  static void less(const V& a, const V& b, M& out) {
    out = (M)(a < b);
  }
  template <class V, class M>
  static void less_equal(const V& a, const V& b, M& out) {
    out = (M)(a <= b);
  }
  template <class V, class M>
  static void equal(const V& a, const V& b, M& out) {
    out = (M)(a == b);
  }
  template <class V>
  static void larger(const V& a, const V& b, V& out) {
    out = a < b ? b : a;
  }
  template <class V>
  static void smaller(const V& a, const V& b, V& out) {
    out = b < a ? b : a;
  }
  template <class V>
  static void root(const V& a, V& out) {
#ifdef __x86_64__
    if constexpr (sizeof(a[0]) == 4) asm("sqrtps %1, %0" : "=x"(out) : "x"(a));
    if constexpr (sizeof(a[0]) == 8) asm("sqrtpd %1, %0" : "=x"(out) : "x"(a));
#else
    for (unsigned i = 0; i < sizeof(V) / sizeof(a[0]); ++i) out[i] = __builtin_sqrt(a[i]);
#endif
  }
  /// The 64-bit products of the low halves of 64-bit lanes.
  template <class V>
  static void multiply_low(const V& a, const V& b, V& out) {
#ifdef __x86_64__
    asm("pmuludq %2, %0" : "=x"(out) : "0"(a), "x"(b));
#else
    out = (a & 0xffffffffU) * (b & 0xffffffffU);
#endif
  }
};

#ifdef __x86_64__
// A target cannot be a template argument.
#define MC_AVX_INSTRUCTIONS(BYTES, TARGET)                                                    \
  template <>                                                                                 \
  struct Instructions<BYTES> {                                                                \
    template <class T, class V>                                                               \
    TARGET static void fill(T number, V& out) {                                               \
      out = number - V{};                                                                     \
    }                                                                                         \
    template <class V, class M>                                                               \
    TARGET static void less(const V& a, const V& b, M& out) {                                 \
      out = (M)(a < b);                                                                       \
    }                                                                                         \
    template <class V, class M>                                                               \
    TARGET static void less_equal(const V& a, const V& b, M& out) {                           \
      out = (M)(a <= b);                                                                      \
    }                                                                                         \
    template <class V, class M>                                                               \
    TARGET static void equal(const V& a, const V& b, M& out) {                                \
      out = (M)(a == b);                                                                      \
    }                                                                                         \
    template <class V>                                                                        \
    TARGET static void larger(const V& a, const V& b, V& out) {                               \
      if constexpr (sizeof(a[0]) == 4) asm("vmaxps %1, %2, %0" : "=v"(out) : "v"(a), "v"(b)); \
      if constexpr (sizeof(a[0]) == 8) asm("vmaxpd %1, %2, %0" : "=v"(out) : "v"(a), "v"(b)); \
    }                                                                                         \
    template <class V>                                                                        \
    TARGET static void smaller(const V& a, const V& b, V& out) {                              \
      if constexpr (sizeof(a[0]) == 4) asm("vminps %1, %2, %0" : "=v"(out) : "v"(a), "v"(b)); \
      if constexpr (sizeof(a[0]) == 8) asm("vminpd %1, %2, %0" : "=v"(out) : "v"(a), "v"(b)); \
    }                                                                                         \
    template <class V>                                                                        \
    TARGET static void root(const V& a, V& out) {                                             \
      if constexpr (sizeof(a[0]) == 4) asm("vsqrtps %1, %0" : "=v"(out) : "v"(a));            \
      if constexpr (sizeof(a[0]) == 8) asm("vsqrtpd %1, %0" : "=v"(out) : "v"(a));            \
    }                                                                                         \
    template <class V>                                                                        \
    TARGET static void multiply_low(const V& a, const V& b, V& out) {                         \
      asm("vpmuludq %2, %1, %0" : "=v"(out) : "v"(a), "v"(b));                                \
    }                                                                                         \
  };
MC_AVX_INSTRUCTIONS(32, MC_AVX2)
MC_AVX_INSTRUCTIONS(64, MC_AVX512)
#undef MC_AVX_INSTRUCTIONS

/// a * 2^k, for whole numbers k. Only AVX-512 has this.
template <class V>
MC_AVX512 void scale_by_power_of_two(const V& a, const V& k, V& out) {
  if constexpr (sizeof(a[0]) == 4) asm("vscalefps %2, %1, %0" : "=v"(out) : "v"(a), "v"(k));
  if constexpr (sizeof(a[0]) == 8) asm("vscalefpd %2, %1, %0" : "=v"(out) : "v"(a), "v"(k));
}
#endif

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 4, u32, u64>;

template <class T, int Width>
struct Mask;

template <class T, int Width>
struct Lanes {
  using Vector = typename VectorOf<T, Width>::Type;
  using Ops = Instructions<sizeof(T) * Width>;
  using Truth = Mask<BitsOf<T>, Width>;
  struct Raw {};

  Vector v;

  Lanes() = default;
  MC_HOST_INLINE Lanes(Raw /*tag*/, const Vector& vector) : v(vector) {}
  template <class Number>
  requires std::is_arithmetic_v<Number> MC_HOST_INLINE Lanes(Number number) { Ops::fill(static_cast<T>(number), v); }
  // A written copy constructor makes every target pass this type in memory, so they agree on calls.
  MC_HOST_INLINE Lanes(const Lanes& other) : v(other.v) {}  // NOLINT(modernize-use-equals-default)
  Lanes& operator=(const Lanes&) = default;

  static MC_HOST_INLINE Lanes load(const void* from) {
    Lanes lanes;
    __builtin_memcpy(&lanes.v, from, sizeof(Vector));
    return lanes;
  }
  MC_HOST_INLINE void store(void* to) const { __builtin_memcpy(to, &v, sizeof(Vector)); }

  friend MC_HOST_INLINE Lanes operator+(const Lanes& a, const Lanes& b) { return {Raw{}, a.v + b.v}; }
  friend MC_HOST_INLINE Lanes operator-(const Lanes& a, const Lanes& b) { return {Raw{}, a.v - b.v}; }
  friend MC_HOST_INLINE Lanes operator*(const Lanes& a, const Lanes& b) { return {Raw{}, a.v * b.v}; }
  friend MC_HOST_INLINE Lanes operator/(const Lanes& a, const Lanes& b) { return {Raw{}, a.v / b.v}; }
  friend MC_HOST_INLINE Lanes operator&(const Lanes& a, const Lanes& b) { return {Raw{}, a.v & b.v}; }
  friend MC_HOST_INLINE Lanes operator|(const Lanes& a, const Lanes& b) { return {Raw{}, a.v | b.v}; }
  friend MC_HOST_INLINE Lanes operator^(const Lanes& a, const Lanes& b) { return {Raw{}, a.v ^ b.v}; }
  MC_HOST_INLINE Lanes operator<<(int bits) const { return {Raw{}, v << bits}; }
  MC_HOST_INLINE Lanes operator>>(int bits) const { return {Raw{}, v >> bits}; }
  MC_HOST_INLINE Lanes operator-() const { return {Raw{}, -v}; }
  MC_HOST_INLINE Lanes operator~() const { return {Raw{}, ~v}; }
  MC_HOST_INLINE Lanes& operator+=(const Lanes& other) { return *this = *this + other; }
  MC_HOST_INLINE Lanes& operator-=(const Lanes& other) { return *this = *this - other; }
  MC_HOST_INLINE Lanes& operator*=(const Lanes& other) { return *this = *this * other; }
  MC_HOST_INLINE Lanes& operator/=(const Lanes& other) { return *this = *this / other; }

  friend MC_HOST_INLINE Truth operator<(const Lanes& a, const Lanes& b) {
    Truth truth;
    Ops::less(a.v, b.v, truth.bits.v);
    return truth;
  }
  friend MC_HOST_INLINE Truth operator<=(const Lanes& a, const Lanes& b) {
    Truth truth;
    Ops::less_equal(a.v, b.v, truth.bits.v);
    return truth;
  }
  friend MC_HOST_INLINE Truth operator==(const Lanes& a, const Lanes& b) {
    Truth truth;
    Ops::equal(a.v, b.v, truth.bits.v);
    return truth;
  }
  friend MC_HOST_INLINE Truth operator>(const Lanes& a, const Lanes& b) { return b < a; }
  friend MC_HOST_INLINE Truth operator>=(const Lanes& a, const Lanes& b) { return b <= a; }
  friend MC_HOST_INLINE Truth operator!=(const Lanes& a, const Lanes& b) { return !(a == b); }
};

/// A comparison's result in each lane: all ones or all zeros. It cannot steer an `if`; use mc::select.
template <class Bits, int Width>
struct Mask {
  Lanes<Bits, Width> bits;

  Mask() = default;
  MC_HOST_INLINE explicit Mask(const Lanes<Bits, Width>& lanes) : bits(lanes) {}
  MC_HOST_INLINE Mask(bool truth) : bits(truth ? ~Bits{0} : Bits{0}) {}

  friend MC_HOST_INLINE Mask operator&&(const Mask& a, const Mask& b) { return Mask(a.bits & b.bits); }
  friend MC_HOST_INLINE Mask operator||(const Mask& a, const Mask& b) { return Mask(a.bits | b.bits); }
  MC_HOST_INLINE Mask operator!() const { return Mask(~bits); }

  [[nodiscard]] MC_HOST_INLINE bool any() const {
    Bits all = 0;
    for (int lane = 0; lane < Width; ++lane) all |= bits.v[lane];
    return all != 0;
  }
};

}  // namespace mc::detail
#endif
