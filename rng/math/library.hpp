// The functions that fast arithmetic takes from the platform's library, a lane at a time. Portable arithmetic has its
// own, which work in double precision.
#pragma once

#include "exponential.hpp"
#include "portable.hpp"

// The commonest are several times quicker for floats, which need no wide numbers. They are templates, so that no other
// argument is made a float.
namespace mc::detail::portable {

template <class Float>
requires std::is_same_v<Float, float>
static MC_OUTLINE double erfc(Float x) {
  const double tail = 2 * normal_tail(1.4142135623730951 * std::fabs(x));
  return x > 0 ? tail : 2 - tail;
}

template <class Float>
requires std::is_same_v<Float, float>
static MC_OUTLINE double pow(Float x, Float y) {
  const double base = x, power = y;
  const bool usual = base > 0 && is_finite(base) && is_finite(power) && power != 2;
  return usual ? mc::exp(power * plain_log(base)) : pow(base, power);
}

}  // namespace mc::detail::portable

namespace mc::detail::library {

#define MC_BY_POLICY(NAME)                                                                                   \
  template <class V, class... More>                                                                          \
  MC_INLINE V NAME(const V& x, const More&... more) {                                                        \
    using Real = RealOf<V>;                                                                                  \
    if (may_use_platform()) return each_lane([](auto... a) -> Real { return std::NAME(a...); }, x, more...); \
    return each_lane([](auto... a) { return static_cast<Real>(portable::NAME(a...)); }, x, more...);         \
  }
// clang-format off
MC_BY_POLICY(log) MC_BY_POLICY(log2) MC_BY_POLICY(log10) MC_BY_POLICY(log1p) MC_BY_POLICY(expm1) MC_BY_POLICY(pow)
MC_BY_POLICY(sin) MC_BY_POLICY(cos) MC_BY_POLICY(tan) MC_BY_POLICY(asin) MC_BY_POLICY(acos) MC_BY_POLICY(atan)
MC_BY_POLICY(atan2) MC_BY_POLICY(hypot) MC_BY_POLICY(sinh) MC_BY_POLICY(cosh) MC_BY_POLICY(tanh) MC_BY_POLICY(erf)
MC_BY_POLICY(erfc)
#undef MC_BY_POLICY

// Every library gives these exactly.
#define MC_EXACT(NAME)                                        \
  template <class V>                                          \
  MC_INLINE V NAME(const V& x) {                              \
    return each_lane([](auto a) { return std::NAME(a); }, x); \
  }
MC_EXACT(floor) MC_EXACT(ceil) MC_EXACT(round)
#undef MC_EXACT
// clang-format on

}  // namespace mc::detail::library
