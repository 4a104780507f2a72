// The mathematical functions that models call. Each takes a float, a double or SIMD lanes, on either back end.
// docs/models.md gives their errors.
#pragma once

#include "library.hpp"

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

#define MC_FROM_LIBRARY(NAME)                             \
  template <class X>                                      \
  MC_INLINE detail::Floating<X> NAME(const X& x) {        \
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
