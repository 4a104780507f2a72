// Where a sampler's type is erased: a table of the code that was compiled for it.
#pragma once

#include "../../rng/isa.hpp"
#include "../sampler/launch.hpp"

namespace mc::detail {

using HostKernel = void (*)(const HostCall&);

/// A kernel belongs to the copy of the CUDA runtime that it was linked with, and a model file has its own copy.
struct CudaRuntime;

struct KernelTable {
  Kind kind = Kind::sample;
  bool single = false;
  u32 outputs = 0, controls = 0;
  u32 group = 1, xorwow_turn = 1;
  u32 sampler_bytes = 0, state_bytes = 0;
  /// Another may round differently.
  const char* compiler = "";
  /// Set for a sampler that is written for one cuRAND state type.
  bool owns_generator = false;
  Generator generator = Generator::philox;

  /// Null where not compiled. With `lanes`, one for each instruction set; without, only the first.
  bool lanes = false;
  HostKernel portable = nullptr, avx2 = nullptr, avx512 = nullptr;
  HostKernel traced = nullptr;

  const CudaRuntime* runtime = nullptr;
  const void* sum_philox = nullptr;
  const void* sum_philox_by_seed = nullptr;
  const void* sum_xorwow = nullptr;
  const void* record = nullptr;
};

/// Which code to compile, as bits.
enum Build : unsigned {
  build_portable = 1,
  build_avx2 = 2,
  build_avx512 = 4,
  build_traced = 8,
  build_record = 16,
  build_philox = 32,
  build_philox_by_seed = 64,
  build_xorwow = 128,
  build_cpu = build_portable | build_avx2 | build_avx512,
  build_gpu = build_record | build_philox | build_philox_by_seed | build_xorwow,
};

}  // namespace mc::detail
