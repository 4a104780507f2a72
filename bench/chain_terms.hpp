// The Markov chains of the benchmarks.
#pragma once

#include "table.hpp"

namespace bench {

inline constexpr int benchmark_chains = 256;

/// Of each chain, in a run of about so many sweeps in all.
inline int measured_sweeps(double sweeps, int warmup) {
  return std::max(static_cast<int>(std::ceil(sweeps / benchmark_chains)) - warmup, warmup);
}

struct IsingTerms {
  static constexpr int size = 64, warmup = 200;
  static constexpr float beta = 0.3F;
  /// Onsager's. A torus of this size differs by under 1e-9.
  static constexpr Exact energy{-0.7044990708, 1e-6};
};

/// Those of configs/lennard_jones.hpp.
struct FluidTerms {
  static constexpr int cells = 5, particles = 500, bins = 120, warmup = 600;
  static constexpr float side = 8.6371294F, temperature = 0.85F, cutoff = 3, reach = 0.15F, tail = -0.24066777F;
  /// NIST's.
  static constexpr Exact energy{-5.5121, 0.001};
};

}  // namespace bench
