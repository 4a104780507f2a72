// The three kinds of sampler, what they return, and what they may tell the framework about themselves.
#pragma once

#include <utility>

#include "../../rng/block_source.hpp"
#include "context.hpp"

namespace mc {

/// A sampler may declare `static constexpr mc::Hints hints{...}`.
struct Hints {
  /// The code works on mc::Value, with mc::select in place of `if`, so the CPU may run one stream in each SIMD lane.
  bool lanes = false;
  /// A sample takes many draws, so the GPU need not unroll four of them. This shortens compilation.
  bool long_samples = false;
  /// The code calls __device__ functions or reads device memory.
  bool gpu_only = false;
};

namespace detail {

template <class T>
MC_INLINE T as_number(const T& value) {
  return value;
}
#ifndef __CUDA_ARCH__
template <class Bits, int Width>
MC_HOST_INLINE auto as_number(const Mask<Bits, Width>& truth) {
  return mc::select(truth, 1, 0);
}
#endif

template <class First, class... Rest>
struct CommonNumber {
  using Type = decltype(as_number(std::declval<First>()));
};
template <class First, class Second, class... Rest>
struct CommonNumber<First, Second, Rest...> {
  using Type = Common<typename CommonNumber<First>::Type, typename CommonNumber<Second, Rest...>::Type>;
};

/// A sample's outputs, then its controls.
template <class T, int Count, int Controls = 0>
struct Values {
  static constexpr int outputs = Count, controls = Controls;
  T item[Count + Controls > 0 ? Count + Controls : 1];

  /// Adds quantities whose means are known, in the order that Setup::control named them.
  template <class... More>
  [[nodiscard]] MC_INLINE auto with_controls(const More&... more) const {
    using U = typename CommonNumber<T, More...>::Type;
    Values<U, Count, sizeof...(More)> all{};
    int i = 0;
    for (; i < Count; ++i) all.item[i] = U(item[i]);
    ((all.item[i++] = U(as_number(more))), ...);
    return all;
  }
};

}  // namespace detail

/// Several outputs, in the order that the model declared them.
template <class... T>
MC_INLINE auto values(const T&... value) {
  if constexpr (sizeof...(T) == 0) {
    return detail::Values<float, 0>{};
  } else {
    using Number = typename detail::CommonNumber<T...>::Type;
    return detail::Values<Number, sizeof...(T)>{{Number(detail::as_number(value))...}};
  }
}

}  // namespace mc

namespace mc::detail {

template <class T, int Count, int Controls>
MC_INLINE Values<T, Count, Controls> as_values(const Values<T, Count, Controls>& values) {
  return values;
}
template <class T>
MC_INLINE auto as_values(const T& value) {
  return mc::values(value);
}

template <class Sampler>
inline constexpr Hints hints_of = [] {
  if constexpr (requires { Sampler::hints; }) return Sampler::hints;
  return Hints{};
}();

/// A sampler that needs a real cuRAND state names its own engine.
template <class Sampler>
concept OwnsEngine = requires {
  typename Sampler::CurandEngine;
};

template <class Sampler>
struct GeneralEngineOf {
  using Type = AnyEngine;
};
template <OwnsEngine Sampler>
struct GeneralEngineOf<Sampler> {
  using Type = typename Sampler::CurandEngine;
};
template <class Sampler, class Real>
using GeneralSource = BlockSource<Real, typename GeneralEngineOf<Sampler>::Type>;

template <class S, class Real>
using ContextOf = Context<GeneralSource<S, Real>>;
template <class S, class Real>
using WalkState = decltype(std::declval<const S&>().start(std::declval<ContextOf<S, Real>&>()));
template <class S, class Real>
using ChainState = decltype(std::declval<const S&>().init(std::declval<ContextOf<S, Real>&>()));

template <class S, class Real>
concept SampleSampler = requires(const S& sampler, ContextOf<S, Real>& s) {
  sampler(s);
};

template <class S, class Real>
concept WalkSampler = requires(const S& sampler, ContextOf<S, Real>& s, WalkState<S, Real>& state) {
  sampler.step(state, s) ? 1 : 0;
  sampler.measure(state, s);
};

template <class S, class Real>
concept ChainSampler = requires(const S& sampler, ContextOf<S, Real>& s, ChainState<S, Real>& state) {
  sampler.step(state, s);
  sampler.measure(state, s);
};

/// Whether step() would accept a temporary, and so cannot change the state that it is given.
template <class S, class Real, class State>
concept StepsACopy = !std::is_empty_v<State> && requires(const S& sampler, ContextOf<S, Real>& s, State state) {
  sampler.step(static_cast<State&&>(state), s);
};

enum class Kind { sample, walk, chain };

template <class Sampler, class Real>
inline constexpr Kind kind_of = ChainSampler<Sampler, Real>  ? Kind::chain
                                : WalkSampler<Sampler, Real> ? Kind::walk
                                                             : Kind::sample;

/// How many samples in a row share the queues of draws before these are emptied.
template <class Sampler, class Real>
inline constexpr u32 group_of = kind_of<Sampler, Real> == Kind::sample && !hints_of<Sampler>.long_samples ? 4 : 1;

/// The samples in one turn of the XORWOW kernel's loop. Its words are so cheap that the loop itself counts, where the
/// samples are short and without branches.
template <class Sampler, class Real>
inline constexpr u32 xorwow_turn_of =
    group_of<Sampler, Real> == 4 && hints_of<Sampler>.lanes&& is_single<Real> ? 16 : group_of<Sampler, Real>;

/// A sample's values, or a measurement's when a state is given. A sampler with run-time outputs alone returns nothing.
template <class Sampler, class S, class... State>
MC_INLINE auto evaluate(const Sampler& sampler, S& s, State&... state) {
  const auto call = [&] {
    if constexpr (sizeof...(State) == 0) {
      return sampler(s);
    } else {
      return sampler.measure(state..., s);
    }
  };
  if constexpr (std::is_void_v<decltype(call())>) {
    call();
    return mc::values();
  } else {
    return as_values(call());
  }
}

template <class Sampler, class Real, class... State>
using ReturnedBy = decltype(evaluate(std::declval<const Sampler&>(), std::declval<ContextOf<Sampler, Real>&>(),
                                     std::declval<State&>()...));

/// A sampler's state between steps, and its values.
template <class Sampler, class Real, Kind = kind_of<Sampler, Real>>
struct Signature {
  using State = char;
  using Returned = ReturnedBy<Sampler, Real>;
};
template <class Sampler, class Real>
struct Signature<Sampler, Real, Kind::walk> {
  using State = WalkState<Sampler, Real>;
  using Returned = ReturnedBy<Sampler, Real, State>;
};
template <class Sampler, class Real>
struct Signature<Sampler, Real, Kind::chain> {
  using State = ChainState<Sampler, Real>;
  using Returned = ReturnedBy<Sampler, Real, State>;
};

}  // namespace mc::detail
