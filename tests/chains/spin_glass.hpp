// Spins with a coupling for every pair, by one thread. It has each kind of output, and structs in its scratch.
#include <mc/mc.hpp>

struct Model {
  double beta = 1;
  std::vector<std::vector<double>> couplings;

  void describe(mc::Description& d) {
    d.parameter("beta", beta, "", mc::positive);
    d.parameter("couplings", couplings, "");
    d.output("energy");
    d.output("energy2");
  }

  /// Its size divides no cell.
  struct Site {
    signed char spin, unused[2];
  };

  struct Sampler {
    double beta;
    mc::Array2<double> couplings;
    mc::Scratch<Site> sites;
    mc::Outputs with_first;
    mc::Tally<1> levels;

    MC_HD double field(std::size_t i, auto& s) const {
      double sum = 0;
      for (std::size_t j = 0; j < sites.size; ++j) sum += couplings(i, j) * s.scratch(sites)[j].spin;
      return sum;
    }

    /// The state is the energy.
    MC_HD double init(auto& s) const {
      for (std::size_t i = 0; i < sites.size; ++i) s.scratch(sites)[i].spin = 1;
      double energy = 0;
      for (std::size_t i = 0; i < sites.size; ++i) energy -= field(i, s) / 2;
      return energy;
    }

    MC_HD void step(double& energy, auto& s) const {
      for (std::size_t i = 0; i < sites.size; ++i) {
        signed char& spin = s.scratch(sites)[i].spin;
        const double rise = 2 * spin * field(i, s);
        if (!s.bernoulli(1 / (1 + mc::exp(beta * rise)))) continue;
        spin = static_cast<signed char>(-spin);
        energy += rise;
      }
    }

    MC_HD auto measure(const double& energy, auto& s) const {
      const auto site = s.scratch(sites);
      for (unsigned i = 0; i < with_first.size; ++i) s.set(with_first, i, site[0].spin * site[i + 1].spin);
      s.score(levels, energy, 1);
      return mc::values(energy, energy * energy);
    }

    MC_HD double log_weight(const double& energy, auto& /*s*/) const { return -beta * energy; }
  };

  Sampler prepare(mc::Setup& setup) const {
    setup.derived("heat", "", "beta^2 * (energy2 - energy^2)");
    setup.derived("shares", "", "levels / sum(levels)");
    return {beta, setup.matrix<double>(couplings), setup.scratch<Site>(couplings.size()),
            setup.output("with_first", "", {"other", {1, 2, 3}}),
            setup.per_size(setup.tally("levels", "", {"level", {-100, -20.5, -10.5}}), {beta, 2 * beta})};
  }
};
