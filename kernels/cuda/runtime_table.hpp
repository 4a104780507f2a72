// The CUDA calls that take a kernel's address, bound to the runtime that knows the kernel.
#pragma once

#include <cuda_runtime_api.h>

namespace mc::detail {

struct CudaRuntime {
  cudaError_t (*launch)(const void*, dim3, dim3, void**, size_t, cudaStream_t) = &cudaLaunchKernel;
  cudaError_t (*attributes)(cudaFuncAttributes*, const void*) = &cudaFuncGetAttributes;
  cudaError_t (*set_attribute)(const void*, cudaFuncAttribute, int) = &cudaFuncSetAttribute;
  cudaError_t (*occupancy)(int*, const void*, int, size_t) = &cudaOccupancyMaxActiveBlocksPerMultiprocessor;
};

}  // namespace mc::detail
