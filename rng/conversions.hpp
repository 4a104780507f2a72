// From random bits to real numbers. A draw is 32 bits in single precision and 64 in double.
#pragma once

#include "math/math.hpp"

namespace mc::detail {

/// Recorded in result files. It changes whenever a sample would use other words, or use them otherwise.
inline constexpr int draw_layout_version = 1;

/// 1 + the top bits of a draw as a fraction.
template <class V, class Bits>
MC_INLINE V one_to_two(const Bits& bits) {
#ifdef __CUDA_ARCH__
  if constexpr (is_single<V>) {
    return __uint_as_float(__funnelshift_r(bits, 0x7f, 9));
  } else {
    const auto high = static_cast<u32>(bits >> 32);
    return __hiloint2double(__funnelshift_r(high, 0x3ff, 12), __funnelshift_r(static_cast<u32>(bits), high, 12));
  }
#else
  return reinterpret<V>((bits >> (is_single<V> ? 9 : 12)) | Format<V>::one);
#endif
}

/// The midpoint of one of 2^23 or 2^52 equal cells: never 0 or 1, and complementing the bits gives exactly 1 - u.
template <class V, class Bits>
MC_INLINE V to_uniform(const Bits& bits) {
  return as_rounded<V>(one_to_two<V>(bits) - RealOf<V>(is_single<V> ? 1 - 0x1p-24 : 1 - 0x1p-53));
}

/// A uniform for logarithms. In single precision it uses all 32 bits, and lies in [2^-33, 1 - 2^-24].
template <class V, class Bits>
MC_INLINE V to_fine_uniform(const Bits& bits) {
  if constexpr (!is_single<V>) {
    return to_uniform<V>(bits);
  } else if constexpr (is_lanes<V>) {
    // Two exact halves round once, as the scalar conversion does.
    const V upper = as_rounded<V>(reinterpret<V>((bits >> 16) | 0x53000000) - 0x1.0001p39F);
    const V whole = as_rounded<V>(upper + reinterpret<V>((bits & 0xffff) | 0x4b000000));
    return multiply_add(whole, 0x1.fffffep-33F, 0x1p-33F);
  } else {
    return multiply_add(static_cast<float>(bits), 0x1.fffffep-33F, 0x1p-33F);
  }
}

/// -Scale * log(u), which is never negative.
template <class V, int Scale = 1, class Bits>
MC_INLINE V to_exponential(const Bits& bits) {
  const V u = to_fine_uniform<V>(bits);
#ifdef MC_GPU_SHORTCUTS
  if constexpr (is_single<V>) {
    float log2;
    asm("lg2.approx.ftz.f32 %0, %1;" : "=f"(log2) : "f"(u));
    return fabsf(log2) * (Scale * 0.693147181F);
  } else
#endif
    return plain_log<-Scale>(u);
}

/// The sine and cosine of 2 pi (u - 1/2), where u is the draw as a fraction.
template <class V, class Bits>
MC_INLINE SinCos<V> to_angle(const Bits& bits) {
#ifdef MC_GPU_SHORTCUTS
  if constexpr (is_single<V>) {
    const float angle = fmaf(one_to_two<V>(bits), 6.28318531F, -9.42477796F);
    return {__sinf(angle), __cosf(angle)};
  } else
#endif
  {
    // Five eighths of a turn on, the top two bits are the nearest quarter turn and the rest is the way from it.
    constexpr int sign = Format<V>::sign;
    const Bits turned = bits + (typename Format<V>::Word{5} << (sign - 2));
    const V rest =
        multiply_add(one_to_two<V>(turned << 2), RealOf<V>(1.5707963267948966), RealOf<V>(-2.356194490192345));
    return sincos_by_quadrant<V>(rest, turned >> (sign - 1));
  }
}

/// Box and Muller's two normals are this times an angle's cosine and sine. It reaches 6.76 in single precision and
/// 8.57 in double.
template <class V, class Bits>
MC_INLINE V to_radius(const Bits& bits) {
  return plain_root(to_exponential<V, 2>(bits));
}

}  // namespace mc::detail
