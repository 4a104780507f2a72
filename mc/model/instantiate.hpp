// Compiles a sampler for the back ends that this compiler can serve.
#pragma once

#include "../../kernels/cpu/kernels.hpp"
#include "../../kernels/work/kernel_table.hpp"

#ifdef __CUDACC__
#include "../../kernels/cuda/kernels.cuh"
#include "../../kernels/cuda/runtime_table.hpp"
#endif

namespace mc::detail {

/// Every template that leads to kernel_table takes this as an argument. A model used from both a .cu and a .cpp file
/// so has two sets of names, and the linker cannot keep the CPU-only one for both.
#ifdef __CUDACC__
inline constexpr unsigned default_build = build_cpu | build_gpu;
#else
inline constexpr unsigned default_build = build_cpu;
#endif

template <class Sampler, class Real, unsigned Wanted>
void add_host_kernels([[maybe_unused]] KernelTable& table) {
#ifndef __CUDA_ARCH__
  if constexpr ((Wanted & build_traced) != 0) table.traced = &record_traced<Sampler, Real>;
  if constexpr (hints_of<Sampler>.lanes) {
    static_assert(kind_of<Sampler, Real> == Kind::sample, "only sample models can run in SIMD lanes");
    table.lanes = true;
    if constexpr ((Wanted & build_portable) != 0) table.portable = &record_portable<Sampler, Real>;
#ifdef __x86_64__
    if constexpr ((Wanted & build_avx2) != 0) table.avx2 = &record_avx2<Sampler, Real>;
    if constexpr ((Wanted & build_avx512) != 0) table.avx512 = &record_avx512<Sampler, Real>;
#endif
  } else if constexpr ((Wanted & build_cpu) != 0) {
    table.portable = &record_scalar<Sampler, Real>;
  }
#endif
}

#ifdef __CUDACC__
template <class Sampler, class Real, unsigned Wanted>
void add_device_kernels(KernelTable& table) {
  static constexpr CudaRuntime runtime;
  const auto address = [](void (*kernel)(Launch)) { return reinterpret_cast<const void*>(kernel); };
  table.runtime = &runtime;
  table.record = address(&recording_kernel<Sampler, Real>);
  if constexpr (OwnsEngine<Sampler>) {
    table.owns_generator = true;
    table.generator = Sampler::CurandEngine::generator;
    table.sum_philox = table.sum_philox_by_seed = table.sum_xorwow =
        address(&summing_kernel<Sampler, Real, typename Sampler::CurandEngine>);
  } else if constexpr (kind_of<Sampler, Real> != Kind::chain) {
    if constexpr ((Wanted & build_philox) != 0) {
      table.sum_philox = address(&summing_kernel<Sampler, Real, ShortPhilox, true>);
    }
    if constexpr ((Wanted & build_philox_by_seed) != 0) {
      table.sum_philox_by_seed = address(&summing_kernel<Sampler, Real, ShortPhilox>);
    }
    if constexpr ((Wanted & build_xorwow) != 0)
      table.sum_xorwow = address(&summing_kernel<Sampler, Real, XorwowEngine>);
  }
}
#endif

template <class Sampler, class Real, unsigned Wanted>
const KernelTable& kernel_table() {
  constexpr bool known = SampleSampler<Sampler, Real> || WalkSampler<Sampler, Real> || ChainSampler<Sampler, Real>;
  static_assert(
      known,
      "this type is not a model. A model, or the Sampler that its prepare() returns, needs one of these sets "
      "of const member functions: operator()(auto& s); or start(s), step(state, s) returning bool, and "
      "measure(state, s); or init(s), step(state, s) and measure(state, s). Each must take s as `auto& s`, with the &");
  static_assert(std::is_trivially_copyable_v<Sampler>,
                "a sampler is copied to the device byte by byte: keep vectors and strings in the model, and give the "
                "sampler an mc::Array from Setup::array");
  static_assert(alignof(Sampler) <= 16, "a sampler may be aligned to 16 bytes at most");
  static const KernelTable table = [] {
    KernelTable made;
    if constexpr (known) {
      using Types = Signature<Sampler, Real>;
      static_assert(std::is_trivially_copyable_v<typename Types::State>,
                    "a walk's or chain's state must be plain data");
      static_assert(!StepsACopy<Sampler, Real, typename Types::State>,
                    "step() must take its state as `State&`, to change it");
      made = {.kind = kind_of<Sampler, Real>,
              .single = is_single<Real>,
              .outputs = Types::Returned::outputs,
              .controls = Types::Returned::controls,
              .group = group_of<Sampler, Real>,
              .xorwow_turn = xorwow_turn_of<Sampler, Real>,
              .sampler_bytes = sizeof(Sampler),
              .state_bytes = sizeof(typename Types::State),
              .compiler = MC_COMPILER};
      if constexpr (!hints_of<Sampler>.gpu_only && !OwnsEngine<Sampler>) add_host_kernels<Sampler, Real, Wanted>(made);
#ifdef __CUDACC__
      if constexpr ((Wanted & build_gpu) != 0) add_device_kernels<Sampler, Real, Wanted>(made);
#endif
    }
    return made;
  }();
  return table;
}

}  // namespace mc::detail
