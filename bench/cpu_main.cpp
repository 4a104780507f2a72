// mcsim on the CPU, beside plain loops over std::mt19937.
#include <cstdlib>

#include "../kernels/work/executor.hpp"
#include "cpu_loops.hpp"
#include "option_jobs.hpp"

namespace bench {
namespace {

/// Millions of steps a second.
template <class Real>
double standard_rate() {
  return rate("std::mt19937", exact_asian<Real>, asian_loop<Real>) * asian_steps / 1e6;
}

template <class Real, class Model>
double our_rate(const Model& model, int threads) {
  mc::Session session;
  return asian_steps / 1e6 * rate("mcsim", exact_asian<Real>, [&](double samples) {
           return answer_of(
               session.run<Real>(model, {.samples = static_cast<std::uint64_t>(samples), .threads = threads}));
         });
}

void one_core() {
  using mc::detail::Isa;
  const auto compare = [](const std::string& name, auto real, const auto& model, Isa isa, double target) {
    if (!supported(isa)) return;
    setenv("MCSIM_ISA", name_of(isa), 1);
    const double ours = our_rate<decltype(real)>(model, 1), theirs = standard_rate<decltype(real)>();
    unsetenv("MCSIM_ISA");
    row(name + ", " + name_of(isa), ours, theirs, ours / theirs, target);
  };
  heading("Asian on one core, 1e6 steps a second", "mcsim", "mt19937");
  compare("single, lanes", 0.F, Asian<float>{}, Isa::avx512, 12);
  compare("single, lanes", 0.F, Asian<float>{}, Isa::avx2, 5);
  compare("single, lanes", 0.F, Asian<float>{}, Isa::baseline, 0);
  compare("double, lanes", 0.0, Asian<double>{}, Isa::avx512, 4);
  compare("double, lanes", 0.0, Asian<double>{}, Isa::avx2, 0);
  compare("single, plain loop", 0.F, NaiveAsian{}, Isa::avx512, 2);
  compare("single, plain loop", 0.F, NaiveAsian{}, Isa::avx2, 2);
}

void options() {
  heading("Double precision on one core, 1e6 a second", "mcsim", "mt19937");
  double plain_ratio = 0;
  for (const Option option : all_options) {
    const std::string name = std::string("european, ") + name_of(option);
    mc::Options chosen = options_for(option);
    chosen.threads = 1;
    const double ours = rate_of(name, exact_european<double>, ControlledEuropean<double>{}, chosen);
    const double theirs =
        rate(name, exact_european<double>, [&](double samples) { return european_loop(option, samples); });
    const double share = option == Option::control ? 0.85 : 0.8;
    row(name, ours / 1e6, theirs / 1e6, ours / theirs, std::round(100 * share * plain_ratio) / 100);
    if (option == Option::none) plain_ratio = ours / theirs;
  }
  const double ours = rate_of("photon", exact_photon, photon_job<double>(), {.threads = 1});
  const double theirs = rate("photon", exact_photon, photon_loop);
  row("photon.toml", ours / 1e6, theirs / 1e6, ours / theirs, 1.2);
}

void network_by_hand() {
  heading("reactions.toml by hand, 1e6 histories a second", "mt19937", "");
  const double theirs = rate("reactions", exact_monomers, network_loop) / 1e6;
  row("double", theirs, theirs, 1, 0);
}

/// About the cheapest step that there is, so that what each chain costs shows the most.
struct Autoregression {
  MC_HD double init(auto& s) const { return s.normal(); }
  MC_HD void step(double& x, auto& s) const { x = 0.6 * x + 0.8 * s.normal(); }
  MC_HD double measure(const double& x, auto& /*s*/) const { return x * x; }
};

/// A step has a normal, an exponential, two logarithms and a branch that cannot be predicted.
struct Metropolis {
  MC_HD double init(auto& s) const { return s.gamma(3.0); }
  MC_HD void step(double& x, auto& s) const {
    const double there = x + 3 * s.normal();
    if (there > 0 && 2 * (mc::log(x) - mc::log(there)) + there - x < s.exponential()) x = there;
  }
  MC_HD double measure(const double& x, auto& /*s*/) const { return x / 3; }
};

void short_chains() {
  heading("Chains on one core, 1e6 steps a second", "Short chains", "64 long ones");
  mc::Session session;
  const auto compare = [&](const std::string& name, const auto& model) {
    const auto step_rate = [&](std::uint64_t chains, std::uint64_t steps) {
      const mc::Options options{
          .samples = chains * steps, .backend = mc::Backend::cpu, .chains = chains, .warmup = 0, .threads = 1};
      const double seconds = median_seconds(3, [&] { check(name, answer_of(session.run(model, options)), {1, 0}); });
      return static_cast<double>(options.samples) / seconds / 1e6;
    };
    const double few = step_rate(64, 200'000);
    for (const std::uint64_t steps : {1000, 100, 30, 10}) {
      const double many = step_rate(100'000, steps);
      row(name + ", 100,000 of " + std::to_string(steps) + " steps", many, few, many / few, 0.5);
    }
  };
  compare("autoregression", Autoregression());
  compare("Metropolis", Metropolis());
}

void threads() {
  heading("Asian on threads, 1e6 steps a second", "mcsim", "Linear");
  const double one = our_rate<float>(Asian<float>{}, 1);
  for (int count = 2; count <= mc::detail::usable_cores(); count *= 2) {
    const double many = our_rate<float>(Asian<float>{}, count);
    row(std::to_string(count) + " threads", many, count * one, many / (count * one), 0.85);
  }
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  return bench::run_sections(argc, argv,
                             {{"core", bench::one_core},
                              {"options", bench::options},
                              {"chains", bench::short_chains},
                              {"network_by_hand", bench::network_by_hand},
                              {"threads", bench::threads}});
}
