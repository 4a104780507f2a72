// What the textbook kernels share: their states, their grid and their plain loop.
#pragma once

#include <curand_kernel.h>

#include <memory>

#include "../../kernels/cuda/resources.hpp"
#include "textbook.hpp"

namespace bench {
// Each file has its own copy, compiled with its own flags.
namespace {  // NOLINT(cert-dcl59-cpp, google-build-namespaces, misc-anonymous-namespace-in-header)

inline __device__ unsigned thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <class Real, class State>
__device__ Real normal(State* state) {
  if constexpr (sizeof(Real) == 4) {
    return curand_normal(state);
  } else {
    return curand_normal_double(state);
  }
}

template <class State>
__global__ void seed(State* states) {
  curand_init(1, thread(), 0, &states[thread()]);
}

template <class State, class Model, int Unroll>
__global__ void simulate(State* states, Model model, int count, double* totals) {
  State state = states[thread()];
  double sum = 0, squares = 0;
#pragma unroll Unroll
  for (int i = 0; i < count; ++i) {
    const double x = model(&state);
    sum += x;
    squares += x * x;
  }
  states[thread()] = state;
  atomicAdd(&totals[0], sum);
  atomicAdd(&totals[1], squares);
}

/// Each thread of the kernel takes `count` samples, and adds to `size` totals, from which answer() reads the result.
template <class State, class Model>
Textbook prepare(void (*kernel)(State*, Model, int count, double* totals), Model model, int size = 2,
                 Answer (*answer)(double count, const double* totals) = plain_answer) {
  using mc::detail::check;
  constexpr int block_size = 256;
  int per_sm = 0, sms = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_sm, kernel, block_size, 0), "sizing");
  check(cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0), "sizing");
  const int blocks = per_sm * sms, threads = blocks * block_size;
  const auto memory = std::make_shared<std::pair<mc::detail::DeviceBuffer, mc::detail::DeviceBuffer>>();
  auto* states = memory->first.template reserve<State>(threads);
  seed<<<blocks, block_size>>>(states);
  check(cudaDeviceSynchronize(), "seeding");
  return [=](double samples) {
    const int each = static_cast<int>(std::ceil(samples / threads));
    auto* totals = memory->second.template reserve<double>(size);
    std::vector<double> sums(size);
    check(cudaMemset(totals, 0, size * sizeof(double)), "clearing");
    kernel<<<blocks, block_size>>>(states, model, each, totals);
    check(cudaMemcpy(sums.data(), totals, size * sizeof(double), cudaMemcpyDeviceToHost), "simulating");
    return answer(1.0 * each * threads, sums.data());
  };
}

}  // namespace
}  // namespace bench
