// Chains by a team, beside their textbook kernels.
#include "../../models/ising.hpp"
#include "../chain_terms.hpp"
#include "gpu.hpp"

namespace fluid {
#include "../../configs/lennard_jones.hpp"
}

namespace bench {
namespace {

/// The same source, with one thread for each chain.
struct FluidAlone : fluid::Model<float> {
  using Real = float;
  struct Sampler : fluid::Model<float>::Sampler {
    static constexpr mc::Hints hints{};
  };
  Sampler prepare(mc::Setup& setup) const { return {fluid::Model<float>::prepare(setup)}; }
};

template <class Model>
Answer run_chains(mc::Session& session, const Model& model, int warmup, int sweeps, mc::Options options = {}) {
  options.chains = benchmark_chains;
  options.warmup = warmup;
  options.samples = options.chains * sweeps;
  const mc::Result result = session.run(model, options);
  return {1.0 * benchmark_chains * (warmup + sweeps), result.mean(), result.error()};
}

/// Sweeps a second, with those of the warm-up.
template <class Model>
double sweep_rate(const std::string& name, const Exact& exact, const Model& model, int warmup,
                  const mc::Options& options = {}) {
  mc::Session session;
  return rate(name, exact, [&](double sweeps) {
    return run_chains(session, model, warmup, measured_sweeps(sweeps, warmup), options);
  });
}

}  // namespace

void chain_rates() {
  heading("256 chains, 1e9 trial moves a second", "mcsim", "Other");
  constexpr double sites = IsingTerms::size * IsingTerms::size / 1e9, particles = FluidTerms::particles / 1e9;
  const double by_hand = fastest_rate(textbook_ising(), IsingTerms::energy) * sites;
  const auto compare_ising = [&](const std::string& name, auto model, const mc::Options& options = {}) {
    model.size = IsingTerms::size;
    model.beta = IsingTerms::beta;
    model.update = decltype(model.update)::metropolis;
    const double ours = sweep_rate(name, IsingTerms::energy, model, IsingTerms::warmup, options) * sites;
    row(name + ", beside the textbook", ours, by_hand, ours / by_hand, 0.8);
  };
  compare_ising("ising, 64 x 64, single", mc::models::Ising<float>());
  compare_ising("ising, 64 x 64, double", mc::models::Ising<double>());
  mc::Options with_quantile;
  with_quantile.quantiles = {0.5};
  compare_ising("ising, 64 x 64, double, a quantile", mc::models::Ising<double>(), with_quantile);

  const double ours = sweep_rate("fluid", FluidTerms::energy, fluid::Model<float>(), FluidTerms::warmup) * particles;
  const double textbook = fastest_rate(textbook_fluid(), FluidTerms::energy) * particles;
  row("lennard_jones.toml, beside the textbook", ours, textbook, ours / textbook, 0);
  // One thread would take minutes to melt the lattice, so this is only timed.
  mc::Session session;
  Answer brief = run_chains(session, FluidAlone(), 1, 1);
  const double seconds = seconds_of([&] { brief = run_chains(session, FluidAlone(), 50, 50); });
  const double alone = brief.samples / seconds * particles;
  row("lennard_jones.toml, beside one thread a chain", ours, alone, ours / alone, 20);
}

}  // namespace bench
