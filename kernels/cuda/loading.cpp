// Kernels that were compiled while the program runs, into this library's copy of the CUDA runtime.
#include "../work/executor.hpp"
#include "resources.hpp"
#include "runtime_table.hpp"

namespace mc::detail {

// The runtime has had the calls for this since CUDA 12.8.
#if CUDART_VERSION >= 12080

int nvrtc_major_version() { return CUDART_VERSION / 1000; }

void load_cubin(int device, const std::string& cubin, const Variant& variant, KernelTable& table) {
  static constexpr CudaRuntime runtime{};
  const DeviceGuard guard(device);
  // It stays loaded until the program ends, like a compiled model's library, and is loaded on each device when used.
  cudaLibrary_t library = nullptr;
  check(cudaLibraryLoadData(&library, cubin.data(), nullptr, nullptr, 0, nullptr, nullptr, 0),
        "loading a compiled kernel");
  cudaKernel_t kernel = nullptr;
  check(cudaLibraryGetKernel(&kernel, library, "mcsim_kernel"), "loading a compiled kernel");
  table.add_device_kernel({variant, kernel});
  table.runtime = &runtime;
}

#else

int nvrtc_major_version() { return 0; }

void load_cubin(int /*device*/, const std::string& /*cubin*/, const Variant& /*variant*/, KernelTable& /*table*/) {
  throw Error("loading a compiled kernel needs a build with CUDA 12.8 or later");
}

#endif

}  // namespace mc::detail
