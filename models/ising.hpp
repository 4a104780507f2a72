#pragma once

#include <cmath>

#include "../mc/mc.hpp"

namespace mc::models {

/// A step is one Swendsen-Wang update of the whole lattice, which stays quick at the critical point.
template <class Real>
struct Ising {
  int size = 16;
  double beta = 0.4406867935097715;

  void describe(Description& d) {
    d.summary("the Ising ferromagnet on a periodic square lattice");
    d.parameter("size", size, "spins along a side", between(2, 4096));
    d.parameter("beta", beta, "coupling over temperature", non_negative);
    d.output("energy", "a spin");
    d.output("magnetization", "absolute, a spin");
    d.output("energy2", "energy squared");
    d.output("magnetization2", "magnetization squared");
    d.output("magnetization4", "magnetization to the fourth");
  }

  /// All of a chain's state is in its scratch, which starts with every spin equal.
  struct Lattice {};

  struct Sampler {
    int size;
    Real bond_probability;
    Scratch<bool> spins;
    /// A cluster is a tree whose root is its lowest site.
    Scratch<int> parents;

    MC_HD Lattice init(auto& /*s*/) const { return {}; }

    MC_HD void step(Lattice& /*lattice*/, auto& s) const {
      const auto spin = s.scratch(spins);
      const auto parent = s.scratch(parents);
      const auto root = [&](int site) {
        while (parent[site] != site) site = parent[site] = parent[parent[site]];
        return site;
      };
      for (int site = 0; site < size * size; ++site) parent[site] = site;
      for_each_bond([&](int a, int b) {
        if (spin[a] != spin[b] || !s.bernoulli(bond_probability)) return;
        const int first = root(a), second = root(b);
        parent[mc::max(first, second)] = mc::min(first, second);
      });
      for (int site = 0; site < size * size; ++site)
        spin[site] = parent[site] == site ? s.bernoulli(Real(0.5)) : spin[parent[site]];
    }

    MC_HD auto measure(const Lattice& /*lattice*/, auto& s) const {
      const auto spin = s.scratch(spins);
      int agreement = 0, up = 0;
      for_each_bond([&](int a, int b) { agreement += spin[a] == spin[b] ? 1 : -1; });
      for (int site = 0; site < size * size; ++site) up += spin[site] ? 1 : -1;
      const Real energy = -Real(agreement) / Real(size * size), m = mc::abs(Real(up)) / Real(size * size);
      return mc::values(energy, m, energy * energy, m * m, m * m * m * m);
    }

    MC_HD void for_each_bond(const auto& visit) const {
      for (int row = 0, site = 0; row < size; ++row) {
        for (int column = 0; column < size; ++column, ++site) {
          visit(site, column + 1 < size ? site + 1 : site - column);
          visit(site, row + 1 < size ? site + size : column);
        }
      }
    }
  };

  Sampler prepare(Setup& setup) const {
    setup.derived("specific_heat", "a spin", "beta^2 * size^2 * (energy2 - energy^2)");
    setup.derived("susceptibility", "a spin, of the absolute magnetization",
                  "beta * size^2 * (magnetization2 - magnetization^2)");
    setup.derived("binder", "Binder's cumulant", "1 - magnetization4 / (3 * magnetization2^2)");
    const std::size_t sites = static_cast<std::size_t>(size) * size;
    return {size, Real(-std::expm1(-2 * beta)), setup.scratch<bool>(sites), setup.scratch<int>(sites)};
  }
};

}  // namespace mc::models
