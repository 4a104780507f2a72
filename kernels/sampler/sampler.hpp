// The three kinds of sampler, what they return, and what they may tell the framework about themselves.
#pragma once

#include "../../rng/antithetic.hpp"
#include "../../rng/block_source.hpp"
#include "../../rng/weighing.hpp"
#include "context.hpp"
#include "variant.hpp"

namespace mc {

/// A sampler may declare `static constexpr mc::Hints hints{...}`.
struct Hints {
  /// The code works on mc::Value, with mc::select in place of `if`, so the CPU may run one stream in each SIMD lane.
  bool lanes = false;
  /// A sample takes many draws, so the GPU need not unroll four of them. This shortens compilation.
  bool long_samples = false;
  /// The code calls __device__ functions or reads device memory.
  bool gpu_only = false;
  /// The code takes pointers into its scratch, so the GPU must keep each thread's items side by side.
  bool contiguous_scratch = false;
  /// The code calls s.weight().
  bool weighted = false;
  /// A chain gets a warp or a block of the GPU's threads, which share out the items of s.for_each() and s.sum().
  bool team = false;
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

/// Whether a value of this type is a truth, which can only count as 0 or 1.
template <class T>
inline constexpr bool is_truth = std::is_same_v<T, bool>;
#ifndef __CUDA_ARCH__
template <class Bits, int Width>
inline constexpr bool is_truth<Mask<Bits, Width>> = true;
#endif

/// Bit i says whether type i is a truth, for the first 32.
template <class... T>
inline constexpr u32 truths_among = 0;
template <class First, class... Rest>
inline constexpr u32 truths_among<First, Rest...> = (is_truth<First> ? 1U : 0U) | truths_among<Rest...> << 1;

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
  /// The outputs that were given as truths, as bits. It is no part of the type, since a sampler may return a truth on
  /// one path and a number on another.
  u32 truths = 0;

  /// Adds quantities whose means are known, in the order that Setup::control named them.
  template <class... More>
  [[nodiscard]] MC_INLINE auto with_controls(const More&... more) const {
    using U = typename CommonNumber<T, More...>::Type;
    Values<U, Count, sizeof...(More)> all{};
    all.truths = truths;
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
    return detail::Values<Number, sizeof...(T)>{{Number(detail::as_number(value))...}, detail::truths_among<T...>};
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

/// A generated sampler may say that no sample takes more than these few draws. Otherwise this is 0.
template <class Sampler>
inline constexpr u32 fixed_draws_of = [] {
  if constexpr (requires { Sampler::generated_fixed_draws; }) return Sampler::generated_fixed_draws;
  return 0U;
}();

/// A sampler that needs a real cuRAND state names its own engine.
template <class Sampler>
concept OwnsEngine = requires {
  typename Sampler::CurandEngine;
};

template <class Sampler, class Otherwise>
struct OwnEngineOr {
  using Type = Otherwise;
};
template <OwnsEngine Sampler, class Otherwise>
struct OwnEngineOr<Sampler, Otherwise> {
  using Type = typename Sampler::CurandEngine;
};

/// The context with which a sampler's types are found out. It is that of a recording kernel, or nvcc would warn of an
/// unused function in a model that has internal linkage.
template <class S, class Real, class Plain = BlockSource<Real, typename OwnEngineOr<S, PhiloxEngine<u64>>::Type, false>>
using UnweightedSourceOf = std::conditional_t<OwnsEngine<S>, Plain, Mirrorable<Plain>>;
template <class S, class Real, class Source = UnweightedSourceOf<S, Real>>
using ContextOf = Context<std::conditional_t<hints_of<S>.weighted, Weighing<Source>, Source>>;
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

template <class S, class Real>
concept HasLogWeight = ChainSampler<S, Real> &&
    requires(const S& sampler, ContextOf<S, Real>& s, ChainState<S, Real>& state) {
  double(sampler.log_weight(state, s));
};

/// Whether step() would accept a temporary, and so cannot change the state that it is given.
template <class S, class Real, class State>
concept StepsACopy = !std::is_empty_v<State> && requires(const S& sampler, ContextOf<S, Real>& s, State state) {
  sampler.step(static_cast<State&&>(state), s);
};

/// Result files hold these by number, so a new one goes at the end.
enum class Kind { sample, walk, chain };

template <class Sampler, class Real>
inline constexpr Kind kind_of = ChainSampler<Sampler, Real>  ? Kind::chain
                                : WalkSampler<Sampler, Real> ? Kind::walk
                                                             : Kind::sample;

/// A small sampler is copied to registers; a large one is read where it lies.
template <class Sampler>
using SamplerCopy = std::conditional_t<sizeof(Sampler) <= 256, Sampler, const Sampler&>;

/// How many samples in a row share the queues of draws before these are emptied.
template <class Sampler, class Real>
inline constexpr u32 group_of = kind_of<Sampler, Real> == Kind::sample && !hints_of<Sampler>.long_samples ? 4 : 1;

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
struct Signature;
template <class Sampler, class Real>
struct Signature<Sampler, Real, Kind::sample> {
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

/// What the rest of mcsim needs to know of a sampler's type.
struct SamplerFacts {
  Kind kind = Kind::sample;
  bool single = false, lanes = false;
  /// The values that it returns.
  u32 outputs = 0, controls = 0;
  u32 group = 1;
  u32 sampler_bytes = 0, state_bytes = 0;
  bool contiguous_scratch = false;
  /// Whether it calls s.weight(), and fixed_draws_of.
  bool weighs = false;
  u32 fixed_draws = 0;
  /// Whether it is a chain with a log_weight(), and one for a team.
  bool tempers = false, team = false;

  constexpr bool operator==(const SamplerFacts&) const = default;
};

/// Member by member, since nvcc 12.0 crashes on designated initialisers in a template.
template <class Sampler, class Real>
MC_INLINE constexpr SamplerFacts gather_facts() {
  using Types = Signature<Sampler, Real>;
  SamplerFacts facts;
  facts.kind = kind_of<Sampler, Real>;
  facts.single = is_single<Real>;
  facts.lanes = hints_of<Sampler>.lanes;
  facts.outputs = Types::Returned::outputs;
  facts.controls = Types::Returned::controls;
  facts.group = group_of<Sampler, Real>;
  facts.sampler_bytes = sizeof(Sampler);
  facts.state_bytes = sizeof(typename Types::State);
  facts.contiguous_scratch = hints_of<Sampler>.contiguous_scratch || hints_of<Sampler>.team;
  facts.weighs = hints_of<Sampler>.weighted;
  facts.fixed_draws = fixed_draws_of<Sampler>;
  facts.tempers = HasLogWeight<Sampler, Real>;
  facts.team = hints_of<Sampler>.team;
  return facts;
}

template <class Sampler, class Real>
inline constexpr SamplerFacts facts_of = gather_facts<Sampler, Real>();

/// The samples that a summing kernel's loop unrolls; it takes only streams of a multiple of those. XORWOW's words are
/// so cheap that the loop itself counts, where samples are short and without branches.
MC_INLINE constexpr u32 unrolled_samples(const SamplerFacts& sampler, const Variant& variant) {
  const bool plain_xorwow = variant.engine == EngineKind::xorwow && variant.features == 0;
  return plain_xorwow && sampler.group == 4 && sampler.lanes && sampler.single ? 16 : sampler.group;
}

/// A kernel's largest block, which sets how many registers the assembler takes for a thread: 128 for 512, and 64 for
/// 1024. With 0 it is left to choose.
MC_INLINE constexpr int largest_block(const SamplerFacts& sampler, const Variant& variant) {
  if (sampler.team) return Team::largest;
  // These two wait on memory, and need many threads. What they spill is their sums, which only a sample's end touches.
  const bool light_walk = sampler.kind == Kind::walk && sampler.state_bytes <= 64;
  const bool sobol_path = sampler.kind == Kind::sample && sampler.group == 1 && variant.engine == EngineKind::sobol;
  // A walk without returned outputs, such as a network, has no other kernel.
  if (variant.has(Variant::recording)) return light_walk && sampler.outputs == 0 ? 1024 : 0;
  if ((sobol_path && sampler.outputs <= 8) || (light_walk && sampler.single)) return 1024;
  // In double precision the assembler uses 128 to interleave independent polynomials, which gains a tenth.
  return sampler.single ? 0 : 512;
}

}  // namespace mc::detail
