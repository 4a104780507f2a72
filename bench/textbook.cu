#include <curand_kernel.h>

#include <memory>

#include "../kernels/cuda/resources.hpp"
#include "textbook.hpp"

namespace bench {
namespace {

using mc::detail::check;
constexpr int block_size = 256;

template <class Real, class State>
__device__ Real normal(State* state) {
  if constexpr (sizeof(Real) == 4) {
    return curand_normal(state);
  } else {
    return curand_normal_double(state);
  }
}

struct Pi {
  __device__ float operator()(auto* state) const {
    const float x = curand_uniform(state), y = curand_uniform(state);
    return x * x + y * y <= 1 ? 4.F : 0.F;
  }
};

template <class Real>
struct European {
  Terms<Real> t{1};
  __device__ Real operator()(auto* state) const {
    return fmax(t.spot * exp(t.drift + t.shock * normal<Real>(state)) - t.strike, Real(0));
  }
};

template <class Real, int Unroll>
struct Asian {
  Terms<Real> t{asian_steps};
  __device__ Real operator()(auto* state) const {
    Real x = 0, sum = 0;

#pragma unroll Unroll
    for (int step = 0; step < t.steps; ++step) {
      x += t.drift + t.shock * normal<Real>(state);
      sum += exp(x);
    }
    return fmax(t.spot * sum / t.steps - t.strike, Real(0));
  }
};

struct Slab {
  SlabTerms t;
  __device__ float operator()(auto* state) const {
    for (float depth = 0, cosine = 1;;) {
      // All four at once, so that every thread of a warp needs its next Philox block at the same draw.
      const float u[] = {curand_uniform(state), curand_uniform(state), curand_uniform(state), curand_uniform(state)};
      depth -= cosine * logf(u[0]);
      if (depth < 0) return 1;
      if (depth > t.thickness || u[1] > t.albedo) return 0;
      const float ratio = (1 - t.g * t.g) / (1 - t.g + 2 * t.g * u[2]);
      const float turn = (1 + t.g * t.g - ratio * ratio) * t.half_over_g;
      cosine = cosine * turn + sqrtf(fabsf((1 - cosine * cosine) * (1 - turn * turn))) * cosf(6.28318531F * u[3]);
    }
  }
};

template <class State>
__global__ void seed(State* states) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  curand_init(1, thread, 0, &states[thread]);
}

template <class State, class Model, int Unroll>
__global__ void simulate(State* states, Model model, int count, double* totals) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  State state = states[thread];
  double sum = 0, squares = 0;
#pragma unroll Unroll
  for (int i = 0; i < count; ++i) {
    const double x = model(&state);
    sum += x;
    squares += x * x;
  }
  states[thread] = state;
  atomicAdd(&totals[0], sum);
  atomicAdd(&totals[1], squares);
}

template <class State, int Unroll, class Model>
Textbook prepare(Model model) {
  const auto kernel = &simulate<State, Model, Unroll>;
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
    auto* totals = memory->second.template reserve<double>(2);
    double sums[2] = {};
    check(cudaMemset(totals, 0, sizeof sums), "clearing");
    kernel<<<blocks, block_size>>>(states, model, each, totals);
    check(cudaMemcpy(sums, totals, sizeof sums, cudaMemcpyDeviceToHost), "simulating");
    const double count = 1.0 * each * threads, mean = sums[0] / count;
    return Answer{count, mean, std::sqrt((sums[1] / count - mean * mean) / count)};
  };
}

template <class State, int Unroll>
Textbook prepare(Job job) {
  switch (job) {
    case Job::pi:
      return prepare<State, Unroll>(Pi{});
    case Job::european_single:
      return prepare<State, Unroll>(European<float>{});
    case Job::european_double:
      return prepare<State, Unroll>(European<double>{});
    case Job::asian_single:
      return prepare<State, 1>(Asian<float, Unroll>{});
    case Job::asian_double:
      return prepare<State, 1>(Asian<double, Unroll>{});
    default:
      return prepare<State, Unroll>(Slab{});
  }
}

template <class State>
std::vector<Textbook> variants(Job job) {
  return {prepare<State, 1>(job), prepare<State, 2>(job), prepare<State, 4>(job), prepare<State, 8>(job)};
}

}  // namespace

std::vector<Textbook> TEXTBOOK(Job job, bool xorwow) {
  return xorwow ? variants<curandState>(job) : variants<curandStatePhilox4_32_10_t>(job);
}

}  // namespace bench
