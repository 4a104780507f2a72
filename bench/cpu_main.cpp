// The Asian job on the CPU, beside a loop over std::mt19937.
#include <cstdlib>
#include <random>

#include "../kernels/work/executor.hpp"

#include "jobs.hpp"

namespace bench {
namespace {

template <class Real>
Answer standard_loop(double samples) {
  static const volatile int steps = asian_steps;
  const Terms<Real> t(steps);
  std::mt19937 engine(1);
  std::normal_distribution<Real> normal;
  const int paths = static_cast<int>(samples);
  double total = 0, squares = 0;
  for (int path = 0; path < paths; ++path) {
    Real x = 0, sum = 0;
    for (int step = 0; step < t.steps; ++step) {
      x += t.drift + t.shock * normal(engine);
      sum += std::exp(x);
    }
    const double payoff = std::max(t.spot * sum / Real(t.steps) - t.strike, Real(0));
    total += payoff;
    squares += payoff * payoff;
  }
  const double mean = total / paths;
  return {1.0 * paths, mean, std::sqrt((squares / paths - mean * mean) / paths)};
}

template <class Real>
MC_AVX512 MC_FLATTEN Answer standard_loop_avx512(double samples) {
  return standard_loop<Real>(samples);
}

/// Millions of steps a second, with the faster of two builds.
template <class Real>
double standard_rate() {
  double best = rate("std::mt19937", exact_asian<Real>, standard_loop<Real>);
  if (supported(mc::detail::Isa::avx512))
    best = std::max(best, rate("std::mt19937", exact_asian<Real>, standard_loop_avx512<Real>));
  return best * asian_steps / 1e6;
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
  compare("single, lanes", 0.F, Asian<float>{}, Isa::avx512, 10);
  compare("single, lanes", 0.F, Asian<float>{}, Isa::avx2, 5);
  compare("single, lanes", 0.F, Asian<float>{}, Isa::portable, 0);
  compare("double, lanes", 0.0, Asian<double>{}, Isa::avx512, 4);
  compare("double, lanes", 0.0, Asian<double>{}, Isa::avx2, 0);
  compare("single, plain loop", 0.F, NaiveAsian{}, Isa::avx512, 2);
  compare("single, plain loop", 0.F, NaiveAsian{}, Isa::avx2, 2);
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
  return bench::run_sections(argc, argv, {{"core", bench::one_core}, {"threads", bench::threads}});
}
