// Finding and describing CUDA devices.
#include <fmt/format.h>

#include "../work/executor.hpp"
#include "resources.hpp"

namespace mc::detail {

int cuda_device_count(std::string& why_none) {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess && count > 0) return count;
  cudaGetLastError();
  int driver = 0;
  const bool has_driver = cudaDriverGetVersion(&driver) == cudaSuccess && driver > 0;
  why_none = has_driver ? cudaGetErrorString(status) : "no NVIDIA driver was found";
  return 0;
}

int current_cuda_device() {
  int device = 0;
  check(cudaGetDevice(&device), "finding the current device");
  return device;
}

int cuda_architecture(int device) {
  int major = 0, minor = 0;
  check(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device), "describing a device");
  check(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device), "describing a device");
  return 10 * major + minor;
}

Facts cuda_device_facts(int device) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, device), "describing a device");
  int driver = 0;
  check(cudaDriverGetVersion(&driver), "describing a device");
  return {{"device", properties.name},
          {"compute capability", fmt::format("{}.{}", properties.major, properties.minor)},
          {"SMs", std::to_string(properties.multiProcessorCount)},
          {"threads an SM", std::to_string(properties.maxThreadsPerMultiProcessor)},
          {"memory", fmt::format("{:.1f} GiB", static_cast<double>(properties.totalGlobalMem) / (1 << 30))},
          {"CUDA driver", fmt::format("{}.{}", driver / 1000, driver % 1000 / 10)}};
}

}  // namespace mc::detail
