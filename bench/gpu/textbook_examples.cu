// Textbook kernels for the shield and the basket, in single precision with -use_fast_math.
#include "../../rng/sobol.hpp"
#include "../example_terms.hpp"
#include "textbook.cuh"

namespace bench {
namespace {

using State = curandStatePhilox4_32_10_t;

struct alignas(16) Neutron {
  float x, y, z, u, v, w, weight;
  int layer;
};

/// Moves a neutron to its next collision or wall, and returns whether it goes on.
template <class Deposit>
__device__ bool advance(Neutron& n, const float4& draws, const Deposit& deposit, Neutron* stack, int& waiting) {
  using T = ShieldTerms;
  const bool inwards = n.w > 0;
  const float free_path = -logf(draws.x),
              wall = T::thickness / T::layers * static_cast<float>(n.layer + (inwards ? 1 : 0));
  const float to_wall = fabsf((wall - n.z) / n.w), flight = fminf(free_path, to_wall);
  n.x += flight * n.u;
  n.y += flight * n.v;
  n.z += flight * n.w;
  if (free_path < to_wall) {
    const unsigned i = __float2int_rd((n.x + T::half_width) * (T::across / (2 * T::half_width)));
    const unsigned j = __float2int_rd((n.y + T::half_width) * (T::across / (2 * T::half_width)));
    const unsigned k = __float2int_rd(n.z * (T::deep / T::thickness));
    if (i < T::across && j < T::across && k < T::deep) deposit((i * T::across + j) * T::deep + k, n.weight);
    n.w = 2 * draws.z - 1;
    const float sine = sqrtf(1 - n.w * n.w);
    n.u = sine * cosf(6.28318531F * draws.w);
    n.v = sine * sinf(6.28318531F * draws.w);
    return draws.y < T::albedo;
  }
  n.layer += inwards ? 1 : -1;
  if (n.layer < 0 || n.layer == T::layers) return false;
  n.weight *= inwards ? 0.5F : 2;
  if (inwards && waiting < 512) stack[waiting++] = n;
  return inwards || draws.y < 0.5F;
}

/// Blocks spread their scores over copies of the mesh.
constexpr int mesh_copies = 256;

/// A thread starts its next history inside the stepping loop. The mesh has no errors, and is floats: in shared memory,
/// or in copies. The totals are the two sums of what is transmitted and of what is reflected, then the copies.
template <bool Shared>
__global__ void shield(State* states, int /*unused*/, int count, double* totals) {
  __shared__ float mesh[Shared ? ShieldTerms::bins : 1];
  for (unsigned i = threadIdx.x; Shared && i < ShieldTerms::bins; i += blockDim.x) mesh[i] = 0;
  __syncthreads();
  float* copy = reinterpret_cast<float*>(totals + 4) + blockIdx.x % mesh_copies * ShieldTerms::bins;
  const auto deposit = [&](unsigned bin, float weight) { atomicAdd(Shared ? &mesh[bin] : &copy[bin], weight); };
  State state = states[thread()];
  const Neutron source{0, 0, 0, 0, 0, 1, 1, 0};
  Neutron n = source, stack[512];
  double sums[4] = {};
  float through = 0, back = 0;
  // The vote keeps a warp's threads to one turn of the loop.
  for (int waiting = 0; __any_sync(0xffffffff, count > 0);) {
    if (count == 0 || advance(n, curand_uniform4(&state), deposit, stack, waiting)) continue;
    through += n.layer == ShieldTerms::layers ? n.weight : 0;
    back += n.layer < 0 ? n.weight : 0;
    if (waiting > 0) {
      n = stack[--waiting];
      continue;
    }
    sums[0] += through;
    sums[1] += 1.0 * through * through;
    sums[2] += back;
    sums[3] += 1.0 * back * back;
    through = back = 0;
    n = source;
    --count;
  }
  states[thread()] = state;
  for (int i = 0; i < 4; ++i) atomicAdd(&totals[i], sums[i]);
  __syncthreads();
  for (unsigned i = threadIdx.x; Shared && i < ShieldTerms::bins; i += blockDim.x) atomicAdd(&copy[i], mesh[i]);
}

constexpr int assets = BasketTerms::assets, steps = BasketTerms::steps, prices = BasketTerms::prices;

/// The table is interpolated to each step's time beforehand, so only the price is searched for.
struct Surface {
  float price[prices], inverse_gap[prices], sd[steps][prices];
  float factor[assets][assets], holdings[assets], strike, drift;

  static Surface make() {
    const BasketTerms t;
    Surface made{};
    for (int j = 0; j < prices; ++j) {
      made.price[j] = static_cast<float>(t.price[j]);
      if (j > 0) made.inverse_gap[j - 1] = static_cast<float>(1 / (t.price[j] - t.price[j - 1]));
      for (int step = 0, i = 0; step < steps; ++step) {
        const double time = 1.0 * step / steps;
        if (time >= t.time[i + 1]) ++i;
        const double share = (time - t.time[i]) / (t.time[i + 1] - t.time[i]);
        made.sd[step][j] =
            static_cast<float>(std::lerp(t.volatility[i][j], t.volatility[i + 1][j], share) / std::sqrt(steps));
      }
    }
    for (int i = 0; i < assets; ++i) {
      made.holdings[i] = static_cast<float>(t.holdings[i] * std::exp(-t.rate));
      for (int j = 0; j <= i; ++j) {
        double rest = t.correlations[i][j];
        for (int k = 0; k < j; ++k) rest -= 1.0 * made.factor[i][k] * made.factor[j][k];
        made.factor[i][j] = static_cast<float>(i == j ? std::sqrt(rest) : rest / made.factor[j][j]);
      }
    }
    made.strike = static_cast<float>(t.strike * std::exp(-t.rate));
    made.drift = static_cast<float>(t.rate / steps);
    return made;
  }

  /// normals(step, z) gives the independent normals of a step.
  template <class Normals>
  __device__ float payoff(const Normals& normals) const {
    float growth[assets] = {1, 1, 1}, basket = -strike;
    for (int step = 0; step < steps; ++step) {
      float z[assets];
      normals(step, z);
#pragma unroll
      for (int a = 0; a < assets; ++a) {
        float shock = 0;
        for (int b = 0; b <= a; ++b) shock += factor[a][b] * z[b];
        const float x = fminf(fmaxf(growth[a], price[0]), price[prices - 1]);
        int j = 0;
        for (int half = (prices - 1) / 2; half > 0; half /= 2) j += x >= price[j + half] ? half : 0;
        const float local = sd[step][j] + (x - price[j]) * inverse_gap[j] * (sd[step][j + 1] - sd[step][j]);
        growth[a] *= expf(drift + local * (shock - local / 2));
      }
    }
    for (int a = 0; a < assets; ++a) basket += holdings[a] * growth[a];
    return fmaxf(basket, 0);
  }
};

__device__ const Surface& in_shared_memory(const Surface& given) {
  __shared__ float copy[sizeof(Surface) / sizeof(float)];
  for (unsigned i = threadIdx.x; i < sizeof(Surface) / sizeof(float); i += blockDim.x)
    copy[i] = reinterpret_cast<const float*>(&given)[i];
  __syncthreads();
  return *reinterpret_cast<const Surface*>(copy);
}

__global__ void basket(State* states, const __grid_constant__ Surface given, int count, double* totals) {
  const Surface& surface = in_shared_memory(given);
  State state = states[thread()];
  double sum = 0, squares = 0;
  for (int i = 0; i < count; ++i) {
    const double price = surface.payoff([&](int /*step*/, float* z) {
      const float4 four = curand_normal4(&state);
      z[0] = four.x;
      z[1] = four.y;
      z[2] = four.z;
    });
    sum += price;
    squares += price * price;
  }
  states[thread()] = state;
  atomicAdd(&totals[0], sum);
  atomicAdd(&totals[1], squares);
}

/// [bit][dimension].
__device__ unsigned directions[32][assets * steps];

/// Neighbouring threads take neighbouring Sobol points, with a digital shift. A thread moves on by 2^17 points, which
/// in Gray code changes two bits, so it keeps its coordinates. The bridge fills an array of the path.
__global__ void sobol_basket(const __grid_constant__ Surface given, int count, double* totals) {
  const Surface& surface = in_shared_memory(given);
  unsigned point[assets * steps];
  for (unsigned d = 0; d < assets * steps; ++d) {
    point[d] = (d + 1) * 0x9e3779b9U;
    for (unsigned bits = thread() ^ thread() >> 1; bits != 0; bits &= bits - 1)
      point[d] ^= directions[__ffs(static_cast<int>(bits)) - 1][d];
  }
  double sum = 0, squares = 0;
  for (int i = 0; i < count; ++i) {
    const int changed = 16 + __ffs(i + 1);
    int d = 0;
    const auto next_normal = [&] {
      const unsigned x = point[d];
      point[d] = x ^ directions[16][d] ^ directions[changed][d];
      ++d;
      return normcdfinvf((static_cast<float>(x >> 9) + 0.5F) * 0x1p-23F);
    };
    float path[steps + 1][assets];
    for (int a = 0; a < assets; ++a) {
      path[0][a] = 0;
      path[steps][a] = sqrtf(steps) * next_normal();
    }
    for (int half = steps / 2; half > 0; half /= 2) {
      const float sd = sqrtf(static_cast<float>(half) / 2);
      for (int middle = half; middle < steps; middle += 2 * half) {
        for (int a = 0; a < assets; ++a)
          path[middle][a] = (path[middle - half][a] + path[middle + half][a]) / 2 + sd * next_normal();
      }
    }
    const double price = surface.payoff([&](int step, float* z) {
      for (int a = 0; a < assets; ++a) z[a] = path[step + 1][a] - path[step][a];
    });
    sum += price;
    squares += price * price;
  }
  atomicAdd(&totals[0], sum);
  atomicAdd(&totals[1], squares);
}

}  // namespace

std::vector<Textbook> textbook_shield() {
  constexpr int totals = 4 + mesh_copies * ShieldTerms::bins / 2;
  return {prepare<State>(&shield<true>, 0, totals), prepare<State>(&shield<false>, 0, totals)};
}

Textbook textbook_basket() { return prepare<State>(&basket, Surface::make()); }

Textbook textbook_sobol_basket() {
  using mc::detail::check, mc::detail::Sobol;
  std::vector<unsigned> numbers;
  for (int bit = 0; bit < 32; ++bit) {
    for (int d = 0; d < assets * steps; ++d)
      numbers.push_back(Sobol::reverse(Sobol::reversed_coordinate(Sobol::table(), d, 1U << bit)));
  }
  check(cudaMemcpyToSymbol(directions, numbers.data(), sizeof directions), "copying");
  return [surface = Surface::make(), memory = std::make_shared<mc::detail::DeviceBuffer>()](double samples) {
    constexpr int threads = 1 << 17;
    const int each = static_cast<int>(std::ceil(samples / threads));
    double sums[2], *totals = memory->reserve<double>(2);
    check(cudaMemset(totals, 0, sizeof sums), "clearing");
    sobol_basket<<<threads / 256, 256>>>(surface, each, totals);
    check(cudaMemcpy(sums, totals, sizeof sums, cudaMemcpyDeviceToHost), "simulating");
    return plain_answer(1.0 * each * threads, sums);
  };
}

}  // namespace bench
