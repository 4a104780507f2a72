// mc::exp, and the tail of the normal distribution, which stands on it.
#pragma once

#include "approximations.hpp"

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
