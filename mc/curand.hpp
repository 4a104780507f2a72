// Running device code that was written for cuRAND's own states. Include it from a .cu file.
#pragma once

#ifndef __CUDACC__
#error \
    "<mc/curand.hpp> needs nvcc: a model with cuRAND's own state runs on the GPU only, so not on the CPU or in a replay"
#endif

#include <curand_kernel.h>

#include "mc.hpp"

namespace mc {
namespace detail {

/// The generator behind each of cuRAND's states. Another type of state fails to compile.
template <class CurandState>
struct GeneratorOf;
template <>
struct GeneratorOf<curandStateXORWOW> : std::integral_constant<Generator, Generator::xorwow> {};
template <>
struct GeneratorOf<curandStateMRG32k3a> : std::integral_constant<Generator, Generator::mrg32k3a> {};
template <>
struct GeneratorOf<curandStatePhilox4_32_10> : std::integral_constant<Generator, Generator::philox> {};

template <class CurandState>
class CurandEngine {
 public:
  static constexpr Generator generator = GeneratorOf<CurandState>::value;
  /// cuRAND does not say how far a state has gone.
  static MC_INLINE u64 position() { return 0; }
  /// Its draws cannot be mirrored, so it never goes back.
  struct Mark {};

  MC_DEVICE void open(const State& start) {
    const u32* word = start.word;
    if constexpr (generator == Generator::xorwow) {
      state_ = {word[5], {word[0], word[1], word[2], word[3], word[4]}, 0, 0, 0, 0};
    } else if constexpr (generator == Generator::mrg32k3a) {
      state_ = {{word[0], word[1], word[2]}, {word[3], word[4], word[5]}, 0, 0, 0, 0};
    } else {
      curand_init(join(word[4], word[5]), join(word[2], word[3]), 0, &state_);
    }
  }

  MC_INLINE Block next_block() {
#ifdef __CUDA_ARCH__
    return {{::curand(&state_), ::curand(&state_), ::curand(&state_), ::curand(&state_)}};
#else
    return {};
#endif
  }
  MC_INLINE CurandState* curand() { return &state_; }

 private:
  CurandState state_{};
};

template <class Function>
struct CurandSignature;
template <class Returned, class State>
struct CurandSignature<Returned (*)(State*)> {
  using CurandState = State;
  using Value = Returned;
};

}  // namespace detail

/// A sampler that derives from this gets its thread's cuRAND state from s.curand(). It runs on the GPU only, and its
/// state's type decides the generator: curandState, curandStatePhilox4_32_10_t or curandStateMRG32k3a_t.
template <class CurandState>
struct UsesCurand {
  using CurandEngine = detail::CurandEngine<CurandState>;
};

/// A `__device__ float f(curandState*)` as a model: mc::run(mc::CurandModel<f>{}).
template <auto Function>
struct CurandModel : UsesCurand<typename detail::CurandSignature<decltype(Function)>::CurandState> {
  using Value = typename detail::CurandSignature<decltype(Function)>::Value;
  using Real = std::conditional_t<std::is_same_v<Value, float>, float, double>;

  template <class Context>
  MC_HD Value operator()([[maybe_unused]] Context& s) const {
#ifdef __CUDA_ARCH__
    return Function(s.curand());
#else
    return {};
#endif
  }
};

}  // namespace mc
