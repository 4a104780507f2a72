#pragma once

#include <cmath>
#include <optional>

#include "ising_metropolis.hpp"

namespace mc::models {

/// A step is one Swendsen-Wang update of the whole lattice, which stays quick at the critical point.
template <class Real>
struct Ising {
  int size = 16;
  double beta = 0.4406867935097715;
  enum class Update { cluster, metropolis } update = Update::cluster;

  void describe(Description& d) {
    d.summary("the Ising ferromagnet on a periodic square lattice");
    d.parameter("size", size, "spins along a side", between(2, 4096));
    d.parameter("beta", beta, "coupling over temperature", non_negative);
    d.added_later();
    d.choice("update", update, "Swendsen and Wang's, or a checkerboard sweep by a team", {"cluster", "metropolis"});
    d.output("energy", "a spin");
    d.output("magnetization", "absolute, a spin");
    d.output("energy2", "energy squared");
    d.output("magnetization2", "magnetization squared");
    d.output("magnetization4", "magnetization to the fourth");
  }

  [[nodiscard]] std::optional<IsingMetropolis<Real>> other_model(detail::OtherModelTag /*tag*/) const {
    if (update == Update::cluster) return {};
    return IsingMetropolis<Real>{size, beta};
  }

  /// All of a chain's state is in its scratch, which starts with every spin equal.
  struct Lattice {};

  struct Sampler {
    int size;
    Real bond_probability;
    Scratch<bool> spins;
    /// A cluster is a tree whose root is its lowest site.
    Scratch<int> parents;
    double beta = 0;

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
      int up = 0;
      for (int site = 0; site < size * size; ++site) up += spin[site] ? 1 : -1;
      return ising_values<Real>(agreement(s), up, size * size);
    }

    MC_HD double log_weight(const Lattice& /*lattice*/, auto& s) const { return beta * agreement(s); }

    MC_HD int agreement(auto& s) const {
      const auto spin = s.scratch(spins);
      int sum = 0;
      for_each_bond([&](int a, int b) { sum += spin[a] == spin[b] ? 1 : -1; });
      return sum;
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
    derive_ising_outputs(setup);
    const std::size_t sites = static_cast<std::size_t>(size) * size;
    return {size, Real(-detail::portable::expm1(-2 * beta)), setup.scratch<bool>(sites), setup.scratch<int>(sites),
            beta};
  }
};

}  // namespace mc::models
