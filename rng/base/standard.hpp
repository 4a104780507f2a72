// The part of the standard library that samplers and their kernels use.
//
// Generated samplers are compiled with MC_STANDALONE and no standard headers: NVRTC has none, and a host compiler
// spends longer on reading them than on the sampler. Code in namespace mc then finds these stand-ins as std::.
#pragma once

#ifndef MC_STANDALONE

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#else

namespace mc::std {

using size_t = decltype(sizeof 0);
using uint32_t = unsigned;
using uint64_t = unsigned long;
using int64_t = long;

template <class T, T Value>
struct integral_constant {
  static constexpr T value = Value;
  constexpr operator T() const { return Value; }
};

template <class T>
struct type_identity {
  using type = T;
};
template <class T>
using type_identity_t = typename type_identity<T>::type;

template <bool First, class A, class B>
struct conditional : type_identity<A> {};
template <class A, class B>
struct conditional<false, A, B> : type_identity<B> {};
template <bool First, class A, class B>
using conditional_t = typename conditional<First, A, B>::type;

template <class T>
struct remove_cvref : type_identity<T> {};
template <class T>
struct remove_cvref<const T> : type_identity<T> {};
template <class T>
struct remove_cvref<T&> : remove_cvref<T> {};
template <class T>
struct remove_cvref<T&&> : remove_cvref<T> {};
template <class T>
using remove_cvref_t = typename remove_cvref<T>::type;

template <class T>
T&& declval();

template <class A, class B>
struct common_type : remove_cvref<decltype(true ? declval<A>() : declval<B>())> {};

template <class A, class B>
inline constexpr bool is_same_v = false;
template <class T>
inline constexpr bool is_same_v<T, T> = true;
template <class T, class... Any>
inline constexpr bool is_one_of = (is_same_v<T, Any> || ...);
template <class T>
inline constexpr bool is_void_v = is_same_v<T, void>;
template <class T>
inline constexpr bool is_integral_v = is_one_of<T, bool, int, unsigned, long, unsigned long>;
template <class T>
inline constexpr bool is_arithmetic_v = is_integral_v<T> || is_one_of<T, float, double>;
template <class T>
inline constexpr bool is_empty_v = __is_empty(T);
template <class T>
inline constexpr bool is_trivially_copyable_v = __is_trivially_copyable(T);

#ifdef __CUDACC_RTC__
#define MC_C_FUNCTION(NAME) using ::NAME;
#else
#define MC_C_FUNCTION(NAME)                   \
  template <class T, class... More>           \
  T NAME(T x, More... more) {                 \
    if constexpr (is_same_v<T, float>) {      \
      return __builtin_##NAME##f(x, more...); \
    } else {                                  \
      return __builtin_##NAME(x, more...);    \
    }                                         \
  }
#endif
// clang-format off
MC_C_FUNCTION(fabs) MC_C_FUNCTION(sqrt) MC_C_FUNCTION(log) MC_C_FUNCTION(log1p) MC_C_FUNCTION(expm1) MC_C_FUNCTION(pow)
MC_C_FUNCTION(sin) MC_C_FUNCTION(cos) MC_C_FUNCTION(tan) MC_C_FUNCTION(asin) MC_C_FUNCTION(acos) MC_C_FUNCTION(atan)
MC_C_FUNCTION(sinh) MC_C_FUNCTION(cosh) MC_C_FUNCTION(tanh) MC_C_FUNCTION(erf) MC_C_FUNCTION(erfc) MC_C_FUNCTION(atan2)
MC_C_FUNCTION(floor) MC_C_FUNCTION(ceil) MC_C_FUNCTION(round) MC_C_FUNCTION(hypot) MC_C_FUNCTION(fmod) MC_C_FUNCTION(rint)
MC_C_FUNCTION(trunc) MC_C_FUNCTION(copysign) MC_C_FUNCTION(log2) MC_C_FUNCTION(log10)
// clang-format on
#undef MC_C_FUNCTION

}  // namespace mc::std

#endif
