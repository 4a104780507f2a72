// What the Ising model's two samplers share.
#pragma once

#include "../mc/mc.hpp"

namespace mc::models {

/// `agreement` is the sum of the products of neighbouring spins, and `up` the sum of the spins.
template <class Real>
MC_HD auto ising_values(int agreement, int up, int sites) {
  const Real energy = -Real(agreement) / Real(sites), m = mc::abs(Real(up)) / Real(sites);
  return mc::values(energy, m, energy * energy, m * m, m * m * m * m);
}

inline void derive_ising_outputs(Setup& setup) {
  setup.derived("specific_heat", "a spin", "beta^2 * size^2 * (energy2 - energy^2)");
  setup.derived("susceptibility", "a spin, of the absolute magnetization",
                "beta * size^2 * (magnetization2 - magnetization^2)");
  setup.derived("binder", "Binder's cumulant", "1 - magnetization4 / (3 * magnetization2^2)");
}

}  // namespace mc::models
