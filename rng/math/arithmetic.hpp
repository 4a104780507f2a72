// Operations that are one or two instructions, for scalars on both back ends and for SIMD lanes.
#pragma once

#include "lanes.hpp"
#include "policy.hpp"

namespace mc::detail {

/// What generic code needs to know of a value: a float, a double, or lanes of either.
template <class V>
struct Traits {
  using Real = V;
  using Bits = std::conditional_t<sizeof(V) == 4, u32, u64>;
  static constexpr int width = 1;
};
#ifndef __CUDA_ARCH__
template <class T, int Width>
struct Traits<Lanes<T, Width>> {
  using Real = T;
  using Bits = Lanes<BitsOf<T>, Width>;
  static constexpr int width = Width;
};
#endif

template <class V>
using RealOf = typename Traits<V>::Real;
template <class V>
inline constexpr bool is_lanes = Traits<V>::width > 1;
template <class V>
inline constexpr bool is_single = sizeof(RealOf<V>) == 4;

template <class A, class B>
struct CommonOf : std::conditional_t<is_lanes<A>, std::type_identity<A>,
                                     std::conditional_t<is_lanes<B>, std::type_identity<B>, std::common_type<A, B>>> {};
template <class A, class B>
using Common = typename CommonOf<A, B>::type;

/// Integers count as double in mathematical functions, as in <cmath>.
template <class V>
using Floating = std::conditional_t<std::is_integral_v<V>, double, V>;

template <class To, class From>
MC_INLINE To reinterpret(const From& from) {
  if constexpr (is_lanes<To>) {
    return {typename To::Raw{}, (typename To::Vector)from.v};
  } else {
    return bit_copy<To>(from);
  }
}
template <class V>
MC_INLINE typename Traits<V>::Bits to_bits(const V& value) {
  return reinterpret<typename Traits<V>::Bits>(value);
}

/// The same number. Under flags such as -ffast-math a compiler may regroup sums, and take (x + c) - c for x; it cannot
/// regroup across this.
template <class V>
MC_INLINE V as_rounded(V x) {
#if !defined(__CUDA_ARCH__) && (defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__))
  asm("" : "+m"(x));
#endif
  return x;
}

template <class V>
struct SinCos {
  V sin, cos;
};

/// a * b + c: fused as a shortcut, and otherwise rounded twice.
template <class V>
MC_INLINE V multiply_add(const V& a, const std::type_identity_t<V>& b, const std::type_identity_t<V>& c) {
#ifdef MC_GPU_SHORTCUTS
  return ::fma(a, b, c);
#else
  const V product = a * b;
  return product + c;
#endif
}

/// The polynomial with these coefficients, the constant term first.
template <class V, class... Rest>
MC_INLINE V polynomial(const V& x, double first, Rest... rest) {
  const V constant = static_cast<RealOf<V>>(first);
  if constexpr (sizeof...(rest) == 0) {
    return constant;
  } else {
    return multiply_add(polynomial(x, rest...), x, constant);
  }
}

template <int First = 0, class V, int Size>
MC_INLINE V polynomial(const V& x, const double (&coefficients)[Size]) {
  if constexpr (First + 1 == Size) {
    return coefficients[First];
  } else {
    return multiply_add(polynomial<First + 1>(x, coefficients), x, coefficients[First]);
  }
}

/// A scalar function of each lane.
template <class Function, class V, class... More>
MC_INLINE V each_lane(const Function& function, const V& x, const More&... more) {
  if constexpr (is_lanes<V>) {
    V result = x;
    for (int lane = 0; lane < Traits<V>::width; ++lane) result.v[lane] = function(x.v[lane], more.v[lane]...);
    return result;
  } else {
    return function(x, more...);
  }
}

/// A scalar has one lane.
template <class V>
MC_INLINE RealOf<V> lane_of(const V& x, [[maybe_unused]] int lane) {
  if constexpr (is_lanes<V>) {
    return x.v[lane];
  } else {
    return x;
  }
}

/// The value whose lanes are number(0), number(1) and so on.
template <class V, class Number>
MC_INLINE V from_lanes(const Number& number) {
  V result = number(0);
  if constexpr (is_lanes<V>) {
    MC_ALWAYS_UNROLL
    for (int lane = 1; lane < Traits<V>::width; ++lane) result.v[lane] = number(lane);
  }
  return result;
}

template <class Truth>
MC_INLINE bool any(const Truth& truth) {
  if constexpr (std::is_same_v<Truth, bool>) {
    return truth;
  } else {
    return truth.any();
  }
}

}  // namespace mc::detail

namespace mc {

/// `condition ? a : b`, in a form that also works in SIMD lanes.
template <class A, class B>
MC_INLINE detail::Common<A, B> select(bool condition, const A& a, const B& b) {
  using V = detail::Common<A, B>;
  return condition ? V(a) : V(b);
}
#ifndef __CUDA_ARCH__
template <class Bits, int Width, class A, class B>
MC_HOST_INLINE auto select(const detail::Mask<Bits, Width>& condition, const A& a, const B& b) {
  using V = detail::Lanes<std::conditional_t<sizeof(Bits) == 4, float, double>, Width>;
  return detail::reinterpret<V>((condition.bits & detail::to_bits(V(a))) | (~condition.bits & detail::to_bits(V(b))));
}
#endif

/// A NaN in `a` comes through; one in `b` may not.
template <class A, class B>
MC_INLINE detail::Common<A, B> max(const A& a, const B& b) {
  using V = detail::Common<A, B>;
  V result(a);
  if constexpr (detail::is_lanes<V>) {
    V::Ops::larger(V(a).v, V(b).v, result.v);
#if defined(MC_GPU_SHORTCUTS) && __CUDA_ARCH__ >= 800
  } else if constexpr (std::is_same_v<V, float>) {
    asm("max.NaN.f32 %0, %1, %2;" : "=f"(result) : "f"(V(a)), "f"(V(b)));
#endif
  } else {
    result = result < V(b) ? V(b) : result;
  }
  return result;
}

/// A NaN in `a` comes through; one in `b` may not.
template <class A, class B>
MC_INLINE detail::Common<A, B> min(const A& a, const B& b) {
  using V = detail::Common<A, B>;
  V result(a);
  if constexpr (detail::is_lanes<V>) {
    V::Ops::smaller(V(a).v, V(b).v, result.v);
#if defined(MC_GPU_SHORTCUTS) && __CUDA_ARCH__ >= 800
  } else if constexpr (std::is_same_v<V, float>) {
    asm("min.NaN.f32 %0, %1, %2;" : "=f"(result) : "f"(V(a)), "f"(V(b)));
#endif
  } else {
    result = V(b) < result ? V(b) : result;
  }
  return result;
}

template <class V>
MC_INLINE V abs(const V& x) {
  if constexpr (detail::is_lanes<V>) {
    return detail::reinterpret<V>((detail::to_bits(x) << 1) >> 1);
  } else if constexpr (std::is_integral_v<V>) {
    return x < 0 ? -x : x;
  } else {
    return std::fabs(x);
  }
}

/// Correctly rounded, except as a shortcut in single precision: 2 ulp, and subnormals count as 0.
template <class X>
MC_INLINE detail::Floating<X> sqrt(const X& x) {
  detail::Floating<X> result(x);
  if constexpr (detail::is_lanes<X>) {
    X::Ops::root(x.v, result.v);
#ifdef MC_GPU_SHORTCUTS
  } else if constexpr (std::is_same_v<X, float>) {
    asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
#endif
  } else {
    result = std::sqrt(result);
  }
  return result;
}

/// 1 / x. As a shortcut in single precision it is one instruction, good to 1 ulp, where a division is about ten.
template <class X>
MC_INLINE detail::Floating<X> reciprocal(const X& x) {
#ifdef MC_GPU_SHORTCUTS
  if constexpr (std::is_same_v<X, float>) {
    float result;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
    return result;
  } else
#endif
    return detail::Floating<X>(1) / x;
}

}  // namespace mc
