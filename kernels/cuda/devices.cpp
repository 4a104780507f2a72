// Finding, describing and selecting CUDA devices.
#include <cuda.h>
#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>

#include "../work/executor.hpp"
#include "passes.hpp"
#include "runtime_table.hpp"

namespace mc::detail {
namespace {

/// A function of the driver's. It is not linked, since a program must start where there is no driver.
template <class Function>
Function* driver_function(const char* name) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  void* found = driver != nullptr ? dlsym(driver, name) : nullptr;
  if (found == nullptr) throw Error(fmt::format("the NVIDIA driver has no {}", name));
  return reinterpret_cast<Function*>(found);
}

/// The runtime can neither leave a thread without a context, nor name a device but through cudaDeviceProp, whose layout
/// depends on the version that a program links.
struct DriverCalls {
  decltype(cuDeviceGet)* device = driver_function<decltype(cuDeviceGet)>("cuDeviceGet");
  decltype(cuDeviceGetName)* name = driver_function<decltype(cuDeviceGetName)>("cuDeviceGetName");
  decltype(cuDeviceTotalMem)* memory = driver_function<decltype(cuDeviceTotalMem)>("cuDeviceTotalMem_v2");
  decltype(cuDevicePrimaryCtxRetain)* retain =
      driver_function<decltype(cuDevicePrimaryCtxRetain)>("cuDevicePrimaryCtxRetain");
  decltype(cuDevicePrimaryCtxRelease)* release =
      driver_function<decltype(cuDevicePrimaryCtxRelease)>("cuDevicePrimaryCtxRelease_v2");
  decltype(cuCtxPushCurrent)* push = driver_function<decltype(cuCtxPushCurrent)>("cuCtxPushCurrent_v2");
  decltype(cuCtxPopCurrent)* pop = driver_function<decltype(cuCtxPopCurrent)>("cuCtxPopCurrent_v2");
};

const DriverCalls& driver_calls() {
  static const DriverCalls calls;
  return calls;
}

void check_driver(CUresult status, const char* doing) {
  if (status != CUDA_SUCCESS)
    throw Error(fmt::format("CUDA failed while {}, with the driver's status {}", doing, static_cast<int>(status)));
}

CUdevice handle_of(int device) {
  CUdevice handle = 0;
  check_driver(driver_calls().device(&handle, device), "finding a device");
  return handle;
}

bool lacks_code(cudaError_t status) {
  return status == cudaErrorNoKernelImageForDevice || status == cudaErrorInvalidDeviceFunction ||
         status == cudaErrorUnsupportedPtxVersion || status == cudaErrorInvalidPtx ||
         status == cudaErrorJitCompilerNotFound || status == cudaErrorJitCompilationDisabled;
}

}  // namespace

DeviceGuard::DeviceGuard(int device) {
  cudaGetLastError();
  // From here on the runtime holds the device's primary context, so our own hold need not last.
  check(cudaInitDevice(device, 0, 0), "selecting a device");
  const CUdevice handle = handle_of(device);
  CUcontext context = nullptr;
  check_driver(driver_calls().retain(&context, handle), "selecting a device");
  check_driver(driver_calls().release(handle), "selecting a device");
  check_driver(driver_calls().push(context), "selecting a device");
}

// NOLINTNEXTLINE(bugprone-exception-escape): the constructor has already found the driver's calls
DeviceGuard::~DeviceGuard() {
  CUcontext context = nullptr;
  driver_calls().pop(&context);
}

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
  return 10 * device_attribute(device, cudaDevAttrComputeCapabilityMajor) +
         device_attribute(device, cudaDevAttrComputeCapabilityMinor);
}

std::string cuda_obstacle(int device, const KernelTable* kernels) {
  const DeviceGuard guard(device);
  cudaFuncAttributes attributes{};
  const char* whose = "mcsim";
  cudaError_t status = cudaFuncGetAttributes(&attributes, Reducer::kernel());
  if (status == cudaSuccess && kernels != nullptr) {
    whose = "the model";
    const auto used = [](const DeviceKernel& kernel) { return kernel.address != nullptr; };
    status = kernels->runtime->attributes(&attributes, std::ranges::find_if(kernels->device, used)->address);
  }
  if (!lacks_code(status)) return "";
  cudaGetLastError();
  return fmt::format(
      "{} has no code that this GPU and its driver can load ({}); build it with CMAKE_CUDA_ARCHITECTURES={}, and a "
      "CUDA toolkit that knows that architecture",
      whose, cudaGetErrorString(status), cuda_architecture(device));
}

Facts cuda_device_facts(int device) {
  char name[256]{};
  std::size_t bytes = 0;
  check_driver(driver_calls().name(name, sizeof name, handle_of(device)), "describing a device");
  check_driver(driver_calls().memory(&bytes, handle_of(device)), "describing a device");
  int driver = 0;
  check(cudaDriverGetVersion(&driver), "describing a device");
  const int architecture = cuda_architecture(device);
  return {{"device", name},
          {"compute capability", fmt::format("{}.{}", architecture / 10, architecture % 10)},
          {"SMs", std::to_string(device_attribute(device, cudaDevAttrMultiProcessorCount))},
          {"threads an SM", std::to_string(device_attribute(device, cudaDevAttrMaxThreadsPerMultiProcessor))},
          {"memory", fmt::format("{:.1f} GiB", static_cast<double>(bytes) / (1 << 30))},
          {"CUDA driver", fmt::format("{}.{}", driver / 1000, driver % 1000 / 10)}};
}

}  // namespace mc::detail
