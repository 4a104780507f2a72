// The mathematical functions that models call. Each takes a float, a double or SIMD lanes, on either back end.
// docs/models.md gives their errors.
#pragma once

#include "approximations.hpp"
#include "portable.hpp"

/// The functions that fast arithmetic takes from the platform's library, a lane at a time. Portable arithmetic has its
/// own, which work in double precision.
namespace mc::detail::library {

#define MC_BY_POLICY(NAME)                                                                                       \
  template <class V, class... More>                                                                              \
  MC_INLINE V NAME(const V& x, const More&... more) {                                                            \
    using Real = RealOf<V>;                                                                                      \
    if (may_use_platform()) return each_lane([](auto... a) -> Real { return std::NAME(a...); }, x, more...);     \
    return each_lane([](auto... a) { return static_cast<Real>(portable::NAME(a...)); }, x, more...);             \
  }
// clang-format off
MC_BY_POLICY(log) MC_BY_POLICY(log2) MC_BY_POLICY(log10) MC_BY_POLICY(log1p) MC_BY_POLICY(expm1) MC_BY_POLICY(pow)
MC_BY_POLICY(sin) MC_BY_POLICY(cos) MC_BY_POLICY(tan) MC_BY_POLICY(asin) MC_BY_POLICY(acos) MC_BY_POLICY(atan)
MC_BY_POLICY(atan2) MC_BY_POLICY(hypot) MC_BY_POLICY(sinh) MC_BY_POLICY(cosh) MC_BY_POLICY(tanh) MC_BY_POLICY(erf)
MC_BY_POLICY(erfc)
// clang-format on
#undef MC_BY_POLICY

// Every library gives these exactly.
#define MC_EXACT(NAME)                                        \
  template <class V>                                          \
  MC_INLINE V NAME(const V& x) {                              \
    return each_lane([](auto a) { return std::NAME(a); }, x); \
  }
MC_EXACT(floor)
MC_EXACT(ceil)
MC_EXACT(round)
#undef MC_EXACT

}  // namespace mc::detail::library

namespace mc::detail {

/// x = r + q pi / 2, with pi / 2 in parts short enough that their products with q are exact.
template <class V>
MC_INLINE SinCos<V> sincos(const V& x) {
  using Real = RealOf<V>;
  constexpr bool single = is_single<V>;
  const V rounded = as_rounded<V>(multiply_add(x, Real(0.6366197723675814), +Format<V>::rounder));
  const V q = as_rounded<V>(rounded - Format<V>::rounder);
  V r = as_rounded<V>(multiply_add(q, Real(single ? -0x1.922p0 : -0x1.921fb544p0), x));
  r = as_rounded<V>(multiply_add(q, Real(single ? 0x1.2aep-18 : -0x1.0b4611a6p-34), r));
  r = as_rounded<V>(multiply_add(q, Real(single ? 0x1.deap-31 : -0x1.3198a2ep-69), r));
  r = multiply_add(q, Real(single ? -6.223372171896613e-14 : -8.4784276603689e-32), r);
  SinCos<V> result = sincos_by_quadrant(r, to_bits(rounded));
  const auto far = mc::abs(x) > Real(single ? 4096 : 1e6);
  if (any(far)) {
    result.sin = mc::select(far, library::sin(x), result.sin);
    result.cos = mc::select(far, library::cos(x), result.cos);
  }
  return result;
}

}  // namespace mc::detail

namespace mc {

template <class X>
MC_INLINE detail::Floating<X> exp(const X& argument) {
  using V = detail::Floating<X>;
  const V& x = argument;
#ifdef MC_GPU_SHORTCUTS
  if constexpr (detail::is_single<V>) {
    float result;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x * 1.44269504F));
    return result;
  } else {
    // Without a branch, so that neighbouring calls interleave. 0x40875000 is the high word of 746.
    const int high = fabs(x) > 746 ? (__double2hiint(x) & 0x80000000) | 0x40875000 : __double2hiint(x);
    const auto [fraction, rounded] = detail::split_exp(__hiloint2double(high, __double2loint(x)));
    const int k = __double2loint(rounded), half = k >> 1;
    return __hiloint2double(__double2hiint(fraction) + half * 0x100000, __double2loint(fraction)) *
           __hiloint2double((k - half + 1023) * 0x100000, 0);
  }
#else
  using F = detail::Format<V>;
  constexpr detail::RealOf<V> limit = detail::is_single<V> ? 105 : 746;
  const auto [fraction, rounded] = detail::split_exp<V>(mc::min(mc::max(x, -limit), limit));
#if defined(__x86_64__) && !defined(__CUDA_ARCH__)
  if constexpr (sizeof(V) == 64) {
    V result;  // rounded once, like the product below
    detail::scale_by_power_of_two(fraction.v, (rounded - F::rounder).v, result.v);
    return result;
  }
#endif
  // 2^k as two factors, so that the product overflows and fades to zero as exp does.
  const auto twice_biased = detail::to_bits(rounded) + 2 * F::bias;
  const auto half = twice_biased >> 1;
  return detail::as_rounded<V>(fraction * detail::reinterpret<V>(half << F::mantissa)) *
         detail::reinterpret<V>((twice_biased - half) << F::mantissa);
#endif
}

template <class X>
MC_INLINE detail::Floating<X> log(const X& argument) {
  using V = detail::Floating<X>;
  using Real = detail::RealOf<V>;
  constexpr Real least = detail::is_single<V> ? 0x1p-126 : 0x1p-1022;
  const V& x = argument;
  const V result = detail::plain_log(x);
  const auto unusual = !(x >= least && x < Real(detail::infinity));
  if (!detail::any(unusual)) return result;
  return mc::select(unusual, detail::library::log(x), result);
}

template <class X>
MC_INLINE detail::Floating<X> sin(const X& x) {
  return detail::sincos(detail::Floating<X>(x)).sin;
}

template <class X>
MC_INLINE detail::Floating<X> cos(const X& x) {
  return detail::sincos(detail::Floating<X>(x)).cos;
}

#define MC_FROM_LIBRARY(NAME)                                                              \
  template <class X>                                                                       \
  MC_INLINE detail::Floating<X> NAME(const X& x) {                                         \
    return detail::library::NAME(detail::Floating<X>(x)); \
  }
MC_FROM_LIBRARY(tan)
MC_FROM_LIBRARY(asin)
MC_FROM_LIBRARY(acos)
MC_FROM_LIBRARY(atan)
MC_FROM_LIBRARY(sinh)
MC_FROM_LIBRARY(cosh)
MC_FROM_LIBRARY(tanh)
MC_FROM_LIBRARY(expm1)
MC_FROM_LIBRARY(log1p)
MC_FROM_LIBRARY(erf)
MC_FROM_LIBRARY(erfc)
MC_FROM_LIBRARY(floor)
MC_FROM_LIBRARY(ceil)
MC_FROM_LIBRARY(round)
#undef MC_FROM_LIBRARY

template <class A, class B, class V = detail::Floating<detail::Common<A, B>>>
MC_INLINE V pow(const A& base, const B& power) {
  return detail::library::pow(V(base), V(power));
}

template <class A, class B, class V = detail::Floating<detail::Common<A, B>>>
MC_INLINE V atan2(const A& y, const B& x) {
  return detail::library::atan2(V(y), V(x));
}

}  // namespace mc

namespace mc::detail {

/// P(Z > z) for a standard normal and z >= 0. Its relative error is under 3e-12 in double precision, and in single
/// about 1e-7 (4 + z^2).
template <class V>
MC_INLINE V normal_tail(const V& z) {
  if constexpr (is_single<V>) {
    // As DoubleFits::tail, with t = 4 / (4 + z) and z up to 14.
    const V t = 4 * mc::reciprocal(4 + z);
    return mc::exp(-0.5F * z * z) * t *
           polynomial(multiply_add<V>(t, 2, -1), 0.188821290, 0.151974300, 0.0967837636, 0.0466274512, 0.0151081511,
                      0.00189897408, -0.000917243031, -0.000409134013, 0.000112440375);
  } else {
    const V square = z * z, near = multiply_add<V>(-z, polynomial(square, double_fits().middle), 0.5);
    const auto far = z > 2.5;
    if (!any(far)) return near;
    const V t = plain_quotient<V>(5, 5 + z);
    return mc::select(far, mc::exp(-0.5 * square) * t * polynomial(multiply_add<V>(t, 2, -1), double_fits().tail),
                      near);
  }
}

}  // namespace mc::detail
