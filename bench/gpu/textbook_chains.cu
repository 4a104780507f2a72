// Textbook kernels for Markov chains: a block for each, with its state in shared memory. They use -use_fast_math.
#include "../chain_terms.hpp"
#include "textbook.cuh"

namespace bench {
namespace {

using ChainState = curandStatePhilox4_32_10_t;

__device__ float warp_sum(float x) {
  for (int half = 16; half > 0; half /= 2) x += __shfl_xor_sync(0xffffffff, x, half);
  return x;
}

/// A checkerboard, with a byte for each spin. Each chain adds up its energy a spin over the measured sweeps.
template <int Threads>
__global__ void __launch_bounds__(Threads) sweep_lattices(int warmup, int sweeps, double* energies) {
  constexpr int size = IsingTerms::size, half = size / 2, each = size * half / Threads;
  __shared__ signed char spins[2][size][half];
  ChainState state;
  curand_init(1, thread(), 0, &state);
  for (unsigned i = threadIdx.x; i < size * size; i += Threads) (&spins[0][0][0])[i] = 1;
  __syncthreads();
  long long agreement = 0;
  for (int sweep = -warmup; sweep < sweeps; ++sweep) {
    int own = 0;
#pragma unroll
    for (int colour = 0; colour < 2; ++colour) {
#pragma unroll
      for (int first = 0; first < each; first += 4) {
        const float4 four = curand_uniform4(&state);
        const float draws[4] = {four.x, four.y, four.z, four.w};
#pragma unroll
        for (int k = 0; k < 4; ++k) {
          const unsigned site = (first + k) * Threads + threadIdx.x, row = site / half, j = site % half;
          const auto& other = spins[1 - colour];
          const int field = other[(row + 1) % size][j] + other[(row - 1) % size][j] + other[row][j] +
                            other[row][((row + colour) % 2 == 1 ? j + 1 : j - 1) % half];
          signed char spin = spins[colour][row][j];
          if (draws[k] < __expf(-2 * float{IsingTerms::beta} * static_cast<float>(spin * field)))
            spin = static_cast<signed char>(-spin);
          spins[colour][row][j] = spin;
          if (colour == 1) own += spin * field;
        }
      }
      __syncthreads();
    }
    if (sweep >= 0) agreement += own;
  }
  atomicAdd(&energies[blockIdx.x], -static_cast<double>(agreement) / (size * size));
}

__device__ float fluid_distance_squared(const float4& a, const float4& b) {
  const auto along = [](float gap) { return fminf(fabsf(gap), FluidTerms::side - fabsf(gap)); };
  const float x = along(a.x - b.x), y = along(a.y - b.y), z = along(a.z - b.z);
  return x * x + y * y + z * z;
}

__device__ float fluid_potential(float squared) {
  const float sixth = squared < FluidTerms::cutoff * FluidTerms::cutoff ? 1 / (squared * squared * squared) : 0;
  return 4 * sixth * (sixth - 1);
}

/// Every thread has the chain's generator, so none waits to hear of a move. The pairs' histogram follows the energies.
template <int Threads>
__global__ void __launch_bounds__(Threads) sweep_fluids(int warmup, int sweeps, double* energies) {
  using T = FluidTerms;
  __shared__ float4 at[T::particles];
  __shared__ float rises[Threads / 32];
  __shared__ unsigned pairs[T::bins];
  ChainState state;
  curand_init(1, blockIdx.x, 0, &state);
  for (int i = static_cast<int>(threadIdx.x); i < T::particles; i += Threads) {
    const int cell = i / 4, corner = i % 4;
    const auto place = [](int index, bool half) {
      return T::side * static_cast<float>(2 * (index % T::cells) + (half ? 1 : 0)) / (2 * T::cells);
    };
    at[i] = {place(cell, corner % 2 == 1), place(cell / T::cells, corner > 1),
             place(cell / T::cells / T::cells, corner % 3 > 0), 0};
    if (i < T::bins) pairs[i] = 0;
  }
  __syncthreads();
  double energy = 0;
  for (int sweep = -warmup; sweep < sweeps; ++sweep) {
    for (int i = 0; i < T::particles; ++i) {
      const float4 draws = curand_uniform4(&state), before = at[i];
      const auto moved = [](float x, float draw) {
        x += T::reach * (2 * draw - 1);
        return x - T::side * floorf(x / T::side);
      };
      const float4 after{moved(before.x, draws.x), moved(before.y, draws.y), moved(before.z, draws.z), 0};
      float rise = 0;
      for (int j = static_cast<int>(threadIdx.x); j < T::particles; j += Threads) {
        if (j != i)
          rise += fluid_potential(fluid_distance_squared(after, at[j])) -
                  fluid_potential(fluid_distance_squared(before, at[j]));
      }
      rise = warp_sum(rise);
      if (threadIdx.x % 32 == 0) rises[threadIdx.x / 32] = rise;
      __syncthreads();
      rise = 0;
      for (const float part : rises) rise += part;
      if (threadIdx.x == 0 && rise < -T::temperature * logf(draws.w)) at[i] = after;
      __syncthreads();
    }
    for (int i = static_cast<int>(threadIdx.x); sweep >= 0 && i < T::particles; i += Threads) {
      float own = 0;
      for (int j = 0; j < i; ++j) {
        const float squared = fluid_distance_squared(at[i], at[j]);
        if (squared >= T::cutoff * T::cutoff) continue;
        own += fluid_potential(squared);
        atomicAdd(&pairs[min(static_cast<int>(sqrtf(squared) * (T::bins / T::cutoff)), T::bins - 1)], 1);
      }
      energy += own / T::particles + T::tail / T::particles;
    }
    __syncthreads();
  }
  atomicAdd(&energies[blockIdx.x], energy);
  for (unsigned bin = threadIdx.x; bin < T::bins; bin += Threads)
    atomicAdd(&energies[benchmark_chains + bin], pairs[bin]);
}

/// Its samples are sweeps, with those of the warm-up.
Textbook chains_of(void (*kernel)(int, int, double*), int threads, int warmup) {
  using mc::detail::check;
  return [=, memory = std::make_shared<mc::detail::DeviceBuffer>()](double samples) {
    const int sweeps = measured_sweeps(samples, warmup);
    std::vector<double> sums(benchmark_chains + FluidTerms::bins);
    auto* energies = memory->reserve<double>(sums.size());
    check(cudaMemset(energies, 0, sums.size() * sizeof(double)), "clearing");
    kernel<<<benchmark_chains, threads>>>(warmup, sweeps, energies);
    check(cudaMemcpy(sums.data(), energies, sums.size() * sizeof(double), cudaMemcpyDeviceToHost), "simulating");
    double totals[2]{};
    for (int chain = 0; chain < benchmark_chains; ++chain) {
      totals[0] += sums[chain] / sweeps;
      totals[1] += std::pow(sums[chain] / sweeps, 2);
    }
    Answer answer = plain_answer(benchmark_chains, totals);
    answer.samples = 1.0 * benchmark_chains * (warmup + sweeps);
    return answer;
  };
}

}  // namespace

std::vector<Textbook> textbook_ising() {
  constexpr int warmup = IsingTerms::warmup;
  return {chains_of(sweep_lattices<128>, 128, warmup), chains_of(sweep_lattices<256>, 256, warmup),
          chains_of(sweep_lattices<512>, 512, warmup)};
}

std::vector<Textbook> textbook_fluid() {
  constexpr int warmup = FluidTerms::warmup;
  return {chains_of(sweep_fluids<128>, 128, warmup), chains_of(sweep_fluids<256>, 256, warmup),
          chains_of(sweep_fluids<512>, 512, warmup)};
}

}  // namespace bench
