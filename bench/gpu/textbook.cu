#include "textbook.cuh"

namespace bench {
namespace {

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

template <class State, int Unroll, class Model>
Textbook unrolled(Model model) {
  return prepare<State>(&simulate<State, Model, Unroll>, model);
}

template <class State, int Unroll>
Textbook unrolled(Job job) {
  switch (job) {
    case Job::pi:
      return unrolled<State, Unroll>(Pi{});
    case Job::european_single:
      return unrolled<State, Unroll>(European<float>{});
    case Job::european_double:
      return unrolled<State, Unroll>(European<double>{});
    case Job::asian_single:
      return unrolled<State, 1>(Asian<float, Unroll>{});
    case Job::asian_double:
      return unrolled<State, 1>(Asian<double, Unroll>{});
    default:
      return unrolled<State, Unroll>(Slab{});
  }
}

template <class State>
std::vector<Textbook> variants(Job job) {
  return {unrolled<State, 1>(job), unrolled<State, 2>(job), unrolled<State, 4>(job), unrolled<State, 8>(job)};
}

}  // namespace

std::vector<Textbook> TEXTBOOK(Job job, bool xorwow) {
  return xorwow ? variants<curandState>(job) : variants<curandStatePhilox4_32_10_t>(job);
}

}  // namespace bench
