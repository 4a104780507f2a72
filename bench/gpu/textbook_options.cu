// Textbook kernels for the jobs with options: Philox, 256-thread blocks, double sums, and -use_fast_math.
#include "../by_hand.hpp"
#include "textbook.cuh"

namespace bench {
namespace {

using State = curandStatePhilox4_32_10_t;

/// A call's price, its final price, and their sums, for `count` whole blocks of normals. The totals are y, y^2, c, c^2
/// and y c.
template <class Real, Option With, int Unroll>
__global__ void european(State* states, Terms<Real> t, int count, double* totals) {
  __shared__ unsigned bins[With == Option::quantile ? quantile_bins : 1];
  if constexpr (With == Option::quantile) {
    for (unsigned i = threadIdx.x; i < quantile_bins; i += blockDim.x) bins[i] = 0;
    __syncthreads();
  }
  State state = states[thread()];
  double sums[5] = {};
  const auto add = [&](Real z) {
    const Real final_price = t.spot * exp(t.drift + t.shock * z);
    Real price = fmax(final_price - t.strike, Real(0));
    if constexpr (With == Option::antithetic)
      price = (price + fmax(t.spot * exp(t.drift - t.shock * z) - t.strike, Real(0))) / 2;
    if constexpr (With == Option::quantile)
      atomicAdd(&bins[min(static_cast<int>(price * Real(quantile_bins_a_unit)), quantile_bins - 1)], 1);
    const double y = price, c = final_price;
    sums[0] += y;
    sums[1] += y * y;
    if constexpr (With == Option::control) {
      sums[2] += c;
      sums[3] += c * c;
      sums[4] += y * c;
    }
  };
#pragma unroll Unroll
  for (int i = 0; i < count; ++i) {
    if constexpr (sizeof(Real) == 4) {
      const float4 z = curand_normal4(&state);
      for (const float each : {z.x, z.y, z.z, z.w}) add(each);
    } else {
      const double2 z = curand_normal2_double(&state);
      for (const double each : {z.x, z.y}) add(each);
    }
  }
  states[thread()] = state;
  for (int i = 0; i < (With == Option::control ? 5 : 2); ++i) atomicAdd(&totals[i], sums[i]);
  if constexpr (With == Option::quantile) {
    __syncthreads();
    for (unsigned i = threadIdx.x; i < quantile_bins; i += blockDim.x) atomicAdd(&totals[2 + i], 1.0 * bins[i]);
  }
}

template <class Real, Option With, int Unroll>
Textbook european_with() {
  constexpr int a_block = 16 / sizeof(Real);
  const Textbook blocks =
      prepare<State>(&european<Real, With, Unroll>, Terms<Real>(1), 2 + quantile_bins,
                     [](double count, const double* sums) { return answer_with(With, count * a_block, sums); });
  return [blocks](double samples) { return blocks(samples / a_block); };
}

template <class Real, Option With>
std::vector<Textbook> european_with() {
  return {european_with<Real, With, 1>(), european_with<Real, With, 2>(), european_with<Real, With, 4>()};
}

/// Andersen's quadratic-exponential scheme with his martingale correction, on configs/heston.toml.
template <class Real>
struct Heston {
  static constexpr double kappa = 4, theta = 0.25, xi = 1, rho = -0.5, dt = 1.0 / heston_steps;
  int steps = heston_steps;
  Real decay = Real(std::exp(-kappa * dt)), drift = Real(-0.01 * dt), spot = Real(100 * std::exp(-0.01));
  Real m0 = Real(theta) * (1 - decay), s1 = Real(xi * xi / kappa) * decay * (1 - decay);
  Real s0 = Real(theta * xi * xi / (2 * kappa)) * (1 - decay) * (1 - decay);
  Real k2 = Real(dt / 2 * (kappa * rho / xi - 0.5) + rho / xi), k3 = Real(dt / 2 * (1 - rho * rho)),
       big_a = k2 + k3 / 2;

  __device__ Real operator()(State* state) const {
    Real x = 0, v = Real(0.04);
    for (int step = 0; step < steps; ++step) {
      const Real z_variance = normal<Real>(state), z_price = normal<Real>(state);
      const Real m = m0 + decay * v, psi = (s0 + s1 * v) / (m * m);
      Real next, correction;
      if (psi <= Real(1.5)) {
        const Real t = 2 / psi, b2 = t - 1 + sqrt(t * (t - 1)), a = m / (1 + b2), root = sqrt(b2) + z_variance;
        next = a * root * root;
        correction = big_a * b2 * a / (1 - 2 * big_a * a) - log(1 - 2 * big_a * a) / 2;
      } else {
        const Real q = 2 / (psi + 1), mean = m / q;
        next = mean * fmax(log(q / normcdf(-z_variance)), Real(0));
        correction = log(1 - q + q / (1 - big_a * mean));
      }
      x += drift - correction - k3 / 2 * v + k2 * next + sqrt(k3 * (v + next)) * z_price;
      v = next;
    }
    return fmax(spot * exp(x) - spot, Real(0));
  }
};

/// Blocks spread their scores over copies of the bins, or they would queue for the few along the beam.
constexpr int photon_copies = 256;

/// A thread starts its next photon inside the stepping loop. The totals are the reflectance's two sums, then the bins,
/// in fixed point.
__global__ void photons(State* states, const __grid_constant__ Tissue<float> given, int count, double* totals) {
  __shared__ float shared[sizeof(Tissue<float>) / sizeof(float)];
  if (threadIdx.x == 0) memcpy(shared, &given, sizeof given);
  __syncthreads();
  const auto& tissue = *reinterpret_cast<const Tissue<float>*>(shared);
  auto* bins = reinterpret_cast<unsigned long long*>(totals + 2) + blockIdx.x % photon_copies * Tissue<float>::bins;
  State state = states[thread()];
  double sum = 0, squares = 0;
  Packet<float> p{.weight = 1 - given.specular};
  while (count > 0) {
    const float4 u = curand_uniform4(&state);
    const auto uniform = [&](int i) { return i == 0 ? u.x : i == 1 ? u.y : i == 2 ? u.z : u.w; };
    const auto deposit = [&](int bin, float weight) { atomicAdd(&bins[bin], __float2ull_rn(weight * 0x1p32F)); };
    if (fly(tissue, p, uniform, deposit)) continue;
    const double reflected = given.specular + (p.layer == 0 ? p.weight : 0);
    sum += reflected;
    squares += reflected * reflected;
    p = {.weight = 1 - given.specular};
    --count;
  }
  states[thread()] = state;
  atomicAdd(&totals[0], sum);
  atomicAdd(&totals[1], squares);
}

/// The totals are the sum and the squares of each count at each time, the last time's monomers first.
template <class Real>
__global__ void histories(State* states, const __grid_constant__ Dimers<Real> net, int count, double* totals) {
  constexpr int looks = Dimers<Real>::looks;
  State state = states[thread()];
  double sums[looks][4] = {};
  // A block of Philox is four floats or two doubles.
  float4 four;
  double2 two;
  const auto uniform = [&](int draw) -> Real {
    if constexpr (sizeof(Real) == 4) {
      if (draw == 0) four = curand_uniform4(&state);
      return draw == 0 ? four.x : draw == 1 ? four.y : draw == 2 ? four.z : four.w;
    } else {
      if (draw % 2 == 0) two = curand_uniform2_double(&state);
      return draw % 2 == 0 ? two.x : two.y;
    }
  };
  for (int i = 0; i < count; ++i) {
    react(net, uniform, [&](int look, double monomers, double dimers) {
      double* own = sums[looks - 1 - look];
      own[0] += monomers;
      own[1] += monomers * monomers;
      own[2] += dimers;
      own[3] += dimers * dimers;
    });
  }
  states[thread()] = state;
  for (int i = 0; i < 4 * looks; ++i) atomicAdd(&totals[i], sums[i / 4][i % 4]);
}

}  // namespace

template <class Real>
std::vector<Textbook> textbook_european(Option option) {
  if (option == Option::control) return european_with<Real, Option::control>();
  if (option == Option::antithetic) return european_with<Real, Option::antithetic>();
  return option == Option::quantile ? european_with<Real, Option::quantile>() : european_with<Real, Option::none>();
}

template <class Real>
Textbook textbook_heston() {
  return prepare<State>(&simulate<State, Heston<Real>, 1>, Heston<Real>{});
}

Textbook textbook_photon() {
  return prepare<State>(&photons, Tissue<float>{}, 2 + photon_copies * Tissue<float>::bins);
}

template <class Real>
Textbook textbook_network() {
  return prepare<State>(&histories<Real>, Dimers<Real>{}, 4 * Dimers<Real>::looks);
}

template std::vector<Textbook> textbook_european<float>(Option);
template std::vector<Textbook> textbook_european<double>(Option);
template Textbook textbook_heston<float>();
template Textbook textbook_heston<double>();
template Textbook textbook_network<float>();
template Textbook textbook_network<double>();

}  // namespace bench
