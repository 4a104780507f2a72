// Where a sampler's type is erased: a table of the code that was compiled for it.
#pragma once

#include "../sampler/flag_trial.hpp"
#include "../sampler/launch.hpp"

namespace mc::detail {

using HostKernel = void (*)(const HostCall&);

/// A kernel belongs to the copy of the CUDA runtime that it was linked with, and a model file has its own copy.
struct CudaRuntime;

struct DeviceKernel {
  Variant variant;
  const void* address = nullptr;
};

/// In each arithmetic.
inline constexpr u32 most_device_kernels = 20;

struct KernelTable : SamplerFacts {
  /// Another may round differently.
  const char* compiler = "";
  /// Set if the compiler regrouped sums in the CPU's code, so that it gives wrong values.
  bool regrouped = false;
  /// For portable arithmetic: first_host_flaw(), and the address of flag_trial_kernel(). Either may be null.
  Flaw (*host_trial)(Isa) = nullptr;
  const void* device_trial = nullptr;
  /// Set for a sampler that is written for one cuRAND state type.
  bool owns_generator = false;
  Generator generator = Generator::philox;

  /// Null where not compiled. With `lanes`, one for each instruction set; without, only the first.
  HostKernel baseline = nullptr, avx2 = nullptr, avx512 = nullptr;
  HostKernel traced = nullptr;
  /// A walk's own loop over so many lanes. It takes whole streams of plain pseudo-random samples.
  HostKernel in_step = nullptr;
  int lanes_in_step = 0;

  const CudaRuntime* runtime = nullptr;
  /// The leanest first. The unused ones have no address.
  DeviceKernel device[2 * most_device_kernels]{};

  /// The same for Weighted samplers that wrap this one, or null: with the model's own weights, and with a proposal too.
  /// A sampler that weighs has no code but theirs.
  const KernelTable *weighted = nullptr, *steered = nullptr;
  /// And for a PickFreeze sampler, and a Tempered one.
  const KernelTable *pick_freeze = nullptr, *tempered = nullptr;

  [[nodiscard]] bool has_gpu_code() const { return runtime != nullptr; }
  [[nodiscard]] bool has_gpu_code(Arithmetic arithmetic) const {
    // NOLINTNEXTLINE(readability-use-anyofallof): generated code has no <algorithm>
    for (const DeviceKernel& kernel : device) {
      if (kernel.address != nullptr && kernel.variant.arithmetic == arithmetic) return true;
    }
    return false;
  }

  void add_device_kernel(const DeviceKernel& kernel) {
    DeviceKernel* unused = device;
    while (unused->address != nullptr) ++unused;
    *unused = kernel;
  }
};

/// Which code to compile, as bits.
enum Build : unsigned {
  build_baseline = 1,
  build_avx2 = 2,
  build_avx512 = 4,
  build_cpu = build_baseline | build_avx2 | build_avx512,
  build_traced = 8,
  /// The GPU kernels for the usual jobs, in each arithmetic.
  build_fast_gpu = 16,
  build_portable_gpu = 1024,
  /// Or those for one job, whose Variant's code is in the higher bits.
  build_gpu_job = 32,
  /// The code for importance sampling too, that for sensitivity indices, and that for tempering.
  build_steered = 64,
  build_pick_freeze = 128,
  build_tempered = 256,
  /// Only those, and none for the sampler by itself.
  build_only_wrapped = 512,
  build_job_unit = 2048
};

}  // namespace mc::detail
