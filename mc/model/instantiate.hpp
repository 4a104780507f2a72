// Compiles a sampler for the back ends that this compiler can serve.
#pragma once

#include "../../kernels/cpu/kernels.hpp"
#include "../../kernels/sampler/pick_freeze.hpp"
#include "../../kernels/sampler/tempered.hpp"
#include "../../kernels/sampler/weighted.hpp"
#include "../../kernels/work/kernel_table.hpp"

#ifdef __CUDACC__
#include "../../kernels/cuda/recording.cuh"
#include "../../kernels/cuda/runtime_table.hpp"
#include "../../kernels/cuda/summing.cuh"
#include "../../kernels/work/variants.hpp"
#endif

namespace mc::detail {

inline constexpr unsigned default_methods = unsigned{build_tempered}
#ifndef MC_NO_IMPORTANCE
                                            + build_steered
#endif
#ifndef MC_NO_SENSITIVITY
                                            + build_pick_freeze
#endif
    ;

/// What to compile of one method's wrapper.
constexpr unsigned only_method(unsigned wanted, Build method) {
  return (wanted & ~unsigned{build_steered | build_pick_freeze | build_tempered}) | method | build_only_wrapped;
}

/// Every template that leads to kernel_table takes this as an argument. A model used from both a .cu and a .cpp file
/// so has two sets of names, and the linker cannot keep the CPU-only one for both.
#if defined(__CUDACC__) && defined(MC_PORTABLE)
inline constexpr unsigned default_build = build_cpu | build_portable_gpu | default_methods;
#elif defined(__CUDACC__)
inline constexpr unsigned default_build = build_cpu | build_fast_gpu | default_methods;
#else
inline constexpr unsigned default_build = build_cpu | default_methods;
#endif

#ifndef __CUDA_ARCH__
/// Whether mcsim's functions survive the flags that the sampler is compiled with. Not every compiler says by a macro
/// that it regroups sums, so known values are tried.
template <class Sampler, class Real, unsigned Wanted>
MC_FLATTEN bool arithmetic_holds() {
  const volatile Real unknown = 2.25;
  const Real x = unknown;
  const auto near = [](Real found, double exact) {
    return std::fabs(found - exact) < (is_single<Real> ? 1e-5 : 1e-13);
  };
  return near(mc::exp(x), 9.487735836358526) && near(mc::log(x), 0.8109302162163288) &&
         near(mc::sin(x), 0.7780731968879212);
}
#endif

template <class Sampler, class Real, unsigned Wanted>
void add_host_kernels([[maybe_unused]] KernelTable& table) {
#ifndef __CUDA_ARCH__
  table.regrouped = !arithmetic_holds<Sampler, Real, Wanted>();
#ifndef MC_STANDALONE
  table.host_trial = &first_host_flaw<Sampler>;
#endif
  if constexpr ((Wanted & build_traced) != 0) table.traced = &record_traced<Sampler, Real>;
  if constexpr (hints_of<Sampler>.lanes) {
    static_assert(kind_of<Sampler, Real> == Kind::sample, "only sample models can run in SIMD lanes");
    if constexpr ((Wanted & build_baseline) != 0) table.baseline = &record_baseline<Sampler, Real>;
#ifdef __x86_64__
    if constexpr ((Wanted & build_avx2) != 0) table.avx2 = &record_avx2<Sampler, Real>;
    if constexpr ((Wanted & build_avx512) != 0) table.avx512 = &record_avx512<Sampler, Real>;
#endif
  } else if constexpr ((Wanted & build_cpu) != 0) {
    table.baseline = &record_scalar<Sampler, Real>;
    if constexpr (requires { typename Sampler::template InLanes<2>; }) {
      constexpr int width = (Wanted & build_avx512) != 0 ? 8 : (Wanted & build_avx2) != 0 ? 4 : 2;
      table.in_step = &record_in_step<Sampler, width>;
      table.lanes_in_step = width;
    }
  }
#endif
}

#ifdef __CUDACC__
template <class Sampler, class Real, unsigned Wanted>
constexpr VariantList variants_of() {
  constexpr SamplerFacts facts = facts_of<Sampler, Real>;
  constexpr bool wrapped = (Wanted & build_only_wrapped) != 0;
  if constexpr (OwnsEngine<Sampler>) {
    return own_engine_variants(facts, Sampler::CurandEngine::generator, compiled_arithmetic);
  } else if constexpr ((Wanted & build_gpu_job) != 0) {
    return job_variants(facts, Variant::from(Wanted / build_job_unit));
  } else if constexpr (compiled_arithmetic == Arithmetic::portable) {
    return portable_variants(facts, wrapped);
  } else if constexpr (wrapped) {
    return wrapped_variants(facts, (Wanted & build_steered) != 0);
  } else {
    return usual_variants(facts);
  }
}

/// Adds the kernels of the sampler's list from number `Next` on.
template <class Sampler, class Real, unsigned Wanted, u32 Next = 0>
void add_device_kernels(KernelTable& table) {
  constexpr VariantList list = variants_of<Sampler, Real, Wanted>();
  if constexpr (Next < list.size) {
    constexpr Variant variant = list.item[Next];
    constexpr u32 code = variant.code();
    void (*kernel)(Launch) = nullptr;
    if constexpr (variant.has(Variant::recording)) {
      kernel = &recording_kernel<Sampler, Real, code>;
    } else {
      kernel = &summing_kernel<Sampler, Real, code>;
    }
    table.add_device_kernel({variant, reinterpret_cast<const void*>(kernel)});
    add_device_kernels<Sampler, Real, Wanted, Next + 1>(table);
  } else {
    static constexpr CudaRuntime runtime{};
    table.runtime = &runtime;
    table.owns_generator = OwnsEngine<Sampler>;
    if constexpr (OwnsEngine<Sampler>) table.generator = Sampler::CurandEngine::generator;
    if constexpr (compiled_arithmetic == Arithmetic::portable) {
      void (*trial)(Flaw*) = &flag_trial_kernel<Sampler>;
      table.device_trial = reinterpret_cast<const void*>(trial);
    }
  }
}

/// Only a file that is compiled for portable arithmetic has the body. The built-in models' other files link to it.
#ifdef MC_PORTABLE
template <class Sampler, class Real, unsigned Wrapped>
__attribute__((used)) void add_portable_kernels(KernelTable& table) {
  add_device_kernels<Sampler, Real, Wrapped | build_portable_gpu>(table);
}
#else
template <class Sampler, class Real, unsigned Wrapped>
void add_portable_kernels(KernelTable& table);
#endif
#endif

template <class Sampler, class Real, unsigned Wanted>
void add_kernels(KernelTable& table) {
  if constexpr (!hints_of<Sampler>.gpu_only && !OwnsEngine<Sampler>) add_host_kernels<Sampler, Real, Wanted>(table);
#ifdef __CUDACC__
  if constexpr ((Wanted & (build_fast_gpu | build_gpu_job)) != 0) add_device_kernels<Sampler, Real, Wanted>(table);
  if constexpr ((Wanted & build_portable_gpu) != 0)
    add_portable_kernels<Sampler, Real, Wanted & build_only_wrapped>(table);
#endif
}

/// `Bytes` is the size that the host expects of the wrapper.
template <class Wrapper, class Real, unsigned Wanted, u32 Bytes>
const KernelTable* wrapper_table() {
  static_assert(sizeof(Wrapper) == Bytes);
  static const KernelTable table = [] {
    KernelTable made{facts_of<Wrapper, Real>, MC_COMPILER};
    add_kernels<Wrapper, Real, Wanted>(made);
    return made;
  }();
  return &table;
}

/// Adds the code of the sampler itself, and of each wrapper that is wanted and can serve it.
template <class Sampler, class Real, unsigned Wanted, u32 Held>
void add_code(KernelTable& table) {
  constexpr SamplerFacts facts = facts_of<Sampler, Real>;
  constexpr bool chain = facts.kind == Kind::chain, alone = (Wanted & build_only_wrapped) == 0;
  static_assert(!chain || !facts.weighs,
                "a chain's steps cannot have weights; give the weight as an output, and derive");
  static_assert(!chain || !OwnsEngine<Sampler>,
                "a chain cannot use mc::UsesCurand, since cuRAND's own state is not saved with the chain between "
                "launches; draw from `s`");
  static_assert(chain || !facts.team, "only a chain can have a team");
  if constexpr (alone && !facts.weighs) add_kernels<Sampler, Real, Wanted>(table);
  if constexpr (alone && facts.weighs && !chain) {
    table.weighted =
        wrapper_table<Weighted<Sampler, Real, false>, Real, Wanted, weighted_facts(facts, false).sampler_bytes>();
  }
  if constexpr ((Wanted & build_steered) != 0 && !chain && !OwnsEngine<Sampler>) {
    table.steered = wrapper_table<Weighted<Sampler, Real, true>, Real, only_method(Wanted, build_steered),
                                  weighted_facts(facts, true).sampler_bytes>();
  }
  if constexpr ((Wanted & build_pick_freeze) != 0 && facts.kind == Kind::sample && !facts.weighs &&
                !OwnsEngine<Sampler>) {
    table.pick_freeze = wrapper_table<PickFreeze<Sampler, Real, Held>, Real, only_method(Wanted, build_pick_freeze),
                                      pick_freeze_facts(facts, Held).sampler_bytes>();
  }
  if constexpr ((Wanted & build_tempered) != 0 && facts.tempers && !OwnsEngine<Sampler>)
    table.tempered =
        wrapper_table<Tempered<Sampler, Real>, Real, only_method(Wanted, build_tempered), sizeof(Ladder)>();
}

/// `Held` is that of PickFreeze.
template <class Sampler, class Real, unsigned Wanted, u32 Held = 0>
const KernelTable& kernel_table() {
  constexpr bool known = SampleSampler<Sampler, Real> || WalkSampler<Sampler, Real> || ChainSampler<Sampler, Real>;
  static_assert(known,
                "this type is not a model. A model, or the Sampler that its prepare() returns, needs one of these sets "
                "of const member functions: operator()(auto& s); or start(s), step(state, s) returning bool, and "
                "measure(state, s); or init(s), step(state, s) and measure(state, s); or log_density(x), with "
                "`dimensions`. Each must take s as `auto& s`, with the &");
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
      static_cast<SamplerFacts&>(made) = facts_of<Sampler, Real>;
      made.compiler = MC_COMPILER;
      add_code<Sampler, Real, Wanted, Held>(made);
    }
    return made;
  }();
  return table;
}

}  // namespace mc::detail
