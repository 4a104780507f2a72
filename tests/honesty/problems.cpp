#include "problems.hpp"

#include <cmath>

namespace honesty {
namespace {

using mc::Options;

Options plain(std::uint64_t samples) { return {.samples = samples}; }
Options sobol(std::uint64_t samples) { return {.samples = samples, .generator = mc::Generator::sobol}; }
Options controlled(std::uint64_t samples) { return {.samples = samples, .control = true}; }
Options mirrored(std::uint64_t samples) { return {.samples = samples, .antithetic = true}; }
Options chains(std::uint64_t count, std::uint64_t steps) {
  return {.samples = count * steps, .chains = count, .warmup = 0};
}

Options quantile(Options options, double p) {
  options.quantiles = {p};
  return options;
}
Options shortfall(Options options, double p) {
  options.expected_shortfall = {p};
  return options;
}

double normal_below(double z) { return std::erfc(-z / std::sqrt(2.0)) / 2; }

/// The standard normal's quantiles at 0.975 and 0.99.
constexpr double z_975 = 1.959963984540054, z_99 = 2.3263478740408408;

double normal_shortfall(double z, double p) { return std::exp(-z * z / 2) * 0.3989422804014327 / (1 - p); }
double lognormal_mean(double sigma) { return std::exp(sigma * sigma / 2); }
double lognormal_shortfall(double sigma, double z, double p) {
  return lognormal_mean(sigma) * normal_below(sigma - z) / (1 - p);
}

// Black and Scholes.
double call_delta(double strike) { return normal_below((std::log(100 / strike) + 0.07) / 0.2); }
double call_price(double strike) {
  return 100 * call_delta(strike) - strike * std::exp(-0.05) * normal_below((std::log(100 / strike) + 0.03) / 0.2);
}

std::vector<Problem> hard_means() {
  using enum Shape;
  return {
      {"lognormal, sigma 1.5; 1,000", Samples{lognormal, 1.5}, plain(1000), lognormal_mean(1.5), 0.08},
      {"lognormal, sigma 2; 10,000", Samples{lognormal, 2}, plain(10'000), lognormal_mean(2), 0.3},
      {"lognormal, sigma 3; 10,000", Samples{lognormal, 3}, plain(10'000), lognormal_mean(3), 15},
      {"lognormal, sigma 2, antithetic; 10,000", Samples{lognormal, 2}, mirrored(10'000), lognormal_mean(2), 0.2},
      {"Pareto, index 1.5; 10,000", Samples{pareto, 1.5}, plain(10'000), 3, 0.1},
      {"Pareto, index 2.2; 1,000", Samples{pareto, 2.2}, plain(1000), 2.2 / 1.2, 0.02},
      {"Pareto, index 3; 300", Samples{pareto, 3}, plain(300), 1.5, 0.01, "x", 100},
      {"Student's t, 1.5 degrees; 10,000", Samples{student, 1.5}, plain(10'000), 0, 0.1},
      {"gamma, shape 0.05; 1,000", Samples{gamma, 0.05}, plain(1000), 0.05, 0.002},
      {"exponential; 30", Samples{exponential}, plain(30), 1, 0.01, "x", 1000},
      {"3 hits in 10,000", Samples{hit, 3e-4}, plain(10'000), 3e-4, 1e-4, "x", 40},
      {"30 hits in 10,000", Samples{hit, 3e-3}, plain(10'000), 3e-3, 1e-3},
      {"100 lognormal claims in 10,000", Samples{claim, 0.01, 1}, plain(10'000), 0.01 * lognormal_mean(1), 0.002},
      {"a normal with 5 spikes in 10,000", Samples{spiked, 5e-4, 100}, plain(10'000), 0.05, 0.02},
      {"control, strike 50; 10,000", Samples{call, 50}, controlled(10'000), call_price(50), 1e-3, "x", 40},
      {"control, strike 70; 1,000", Samples{call, 70}, controlled(1000), call_price(70), 0.01},
      {"ratio, 2 errors from a pole", Samples{normal, 0, 0.02, 1}, plain(10'000), 50, 20, "ratio"},
      {"ratio, 5 errors from a pole", Samples{normal, 0, 0.05, 1}, plain(10'000), 20, 2, "ratio"},
      {"ratio, 10 errors from a pole", Samples{normal, 0, 0.1, 1}, plain(10'000), 10, 0.5, "ratio"},
      {"ratio of a Pareto mean; 10,000", Samples{pareto, 1.5, 1, 1}, plain(10'000), 3, 0.1, "ratio"},
      {"tally, Pareto 1.5; 10,000", Samples{pareto, 1.5, 1, 1}, plain(10'000), 3, 0.1, "tally"},
      {"tally, Pareto 1.5; 100,000", Samples{pareto, 1.5, 1, 1}, plain(100'000), 3, 0.05, "tally", 4},
      {"tally of 8 bins, lognormal 2.5; 100,000", Samples{lognormal, 2.5, 1, 8}, plain(100'000),
       lognormal_mean(2.5) / 8, 0.5, "tally", 4},
      {"tally, 20 hits in 10,000", Samples{hit, 2e-3, 1, 1}, plain(10'000), 2e-3, 5e-4, "tally"},
  };
}

std::vector<Problem> hard_sobol() {
  using enum Shape;
  const double e = std::exp(1.0);
  return {
      {"Sobol, a jump at 0.30076; 32,768", Samples{jump, 0.30076}, sobol(32'768), 0.30076 * 0.30076 / 2, 1e-5, "x", 8},
      {"Sobol, a jump at 0.5001; 8,192", Samples{jump, 0.5001}, sobol(8192), 0.5001 * 0.5001 / 2, 1e-4, "x", 16},
      {"Sobol, a jump at 1/3; 8,192", Samples{jump, 1. / 3}, sobol(8192), 1. / 18, 1e-4, "x", 16},
      {"Sobol, a step on a slope; 8,192", Samples{step, 0.7502, 1}, sobol(8192), e - 1 + 0.7502, 1e-4, "x", 16},
      {"Sobol, a call's delta; 32,768", Samples{delta, 100}, sobol(32'768), call_delta(100), 1e-4, "x", 8},
      {"Sobol, a corner; 8,192", Samples{corner, 0.01}, sobol(8192), 0.01 * (1 - std::log(0.01)), 5e-4, "x", 16},
      {"Sobol, lognormal 1.5; 8,192", Samples{lognormal, 1.5}, sobol(8192), lognormal_mean(1.5), 0.02, "x", 16},
      {"Sobol, a tally of a jump; 8,192", Samples{jump, 0.5001, 1, 1}, sobol(8192), 0.5001 * 0.5001 / 2, 1e-4, "tally",
       16},
  };
}

std::vector<Problem> hard_quantiles() {
  using enum Shape;
  const Samples claims{claim, 0.1, 0.25};
  return {
      {"median, 90% at 0", claims, quantile(plain(10'000), 0.5), 0, 0.1},
      {"0.95 quantile, 90% at 0", claims, quantile(plain(10'000), 0.95), 1, 0.1},
      {"0.99 quantile, 5% at a cap", Samples{capped, 3}, quantile(plain(10'000), 0.99), 3, 0.01},
      {"0.95 quantile, just under a cap", Samples{capped, 3}, quantile(plain(10'000), 0.95), -std::log(0.05), 0.01},
      {"median of tenths", Samples{tenths, 30}, quantile(plain(10'000), 0.5), 3, 0.01},
      {"0.999 quantile, exponential; 2,000", Samples{exponential}, quantile(plain(2000), 0.999), -std::log(0.001),
       0.01},
      {"0.99 shortfall, exponential; 3,000", Samples{exponential}, shortfall(plain(3000), 0.99), 1 - std::log(0.01),
       0.01},
      {"0.99 shortfall, lognormal 1; 20,000", Samples{lognormal, 1}, shortfall(plain(20'000), 0.99),
       lognormal_shortfall(1, z_99, 0.99), 0.02},
      {"0.975 shortfall, Pareto 2.5; 20,000", Samples{pareto, 2.5}, shortfall(plain(20'000), 0.975),
       std::pow(0.025, -0.4) * 2.5 / 1.5, 0.02},
      {"0.9 shortfall, 98% at 0; 20,000", Samples{claim, 0.02, 1}, shortfall(plain(20'000), 0.9),
       0.2 * lognormal_mean(1), 0.003},
  };
}

std::vector<Problem> hard_chains() {
  using enum Motion;
  const Chains slow{autoregressive, 0.999}, rare{excursions, 2e-5, 5e-3};
  return {
      {"two far modes; 256 x 100", Chains{two_modes, 8}, chains(256, 100), 4.8, 1, "x", 4},
      {"two far modes; 8 x 2,000", Chains{two_modes, 8}, chains(8, 2000), 4.8, 4, "x", 4},
      {"two near modes; 4 x 4,000", Chains{two_modes, 3}, chains(4, 4000), 1.8, 0.5, "x", 8},
      {"a = 0.999; 1 x 10,000", slow, chains(1, 10'000), 0, 0.3},
      {"a = 0.999, its square; 1 x 50,000", slow, chains(1, 50'000), 1, 0.2, "square", 8},
      {"a = 0.999, its variance; 4 x 10,000", slow, chains(4, 10'000), 1, 0.2, "variance", 8},
      {"a = 0.999, a tally; 1 x 50,000", slow, chains(1, 50'000), 0.5, 0.1, "tally", 8},
      {"a = 0.999, from 3 sds off; 64 x 500", Chains{autoregressive, 0.999, 3}, chains(64, 500), 0, 0.2, "x", 8},
      {"a = 0.9, from 5 sds off; 64 x 500", Chains{autoregressive, 0.9, 5}, chains(64, 500), 0, 0.03, "x", 8},
      {"a = 0.99, a quantile; 1 x 20,000", Chains{autoregressive, 0.99}, quantile(chains(1, 20'000), 0.975), z_975, 0.1,
       "x", 8},
      {"a = 0.9, a shortfall; 2 x 20,000", Chains{autoregressive, 0.9}, shortfall(chains(2, 20'000), 0.975),
       normal_shortfall(z_975, 0.975), 0.03, "x", 8},
      {"a = 0.999 under quick noise; 1 x 50,000", Chains{hidden, 0.999, 0.1}, chains(1, 50'000), 0, 0.02, "x", 8},
      {"a = 0.999 under quick noise; 4 x 5,000", Chains{hidden, 0.999, 0.1}, chains(4, 5000), 0, 0.03, "x", 8},
      {"4 excursions; 64 x 3,200", rare, chains(64, 3200), 2e-5 / (2e-5 + 5e-3), 2e-3, "x", 2},
      {"40 excursions; 4 x 10,000", Chains{excursions, 1e-3, 0.05}, chains(4, 10'000), 1e-3 / 0.051, 5e-3, "x", 8},
  };
}

}  // namespace

std::vector<Problem> hard_problems() {
  std::vector<Problem> all;
  for (const auto& part : {hard_means(), hard_sobol(), hard_quantiles(), hard_chains()})
    all.insert(all.end(), part.begin(), part.end());
  return all;
}

std::vector<Problem> sound_problems() {
  using enum Shape;
  const Chains quick{Motion::autoregressive, 0.5}, slower{Motion::autoregressive, 0.9};
  std::vector<Problem> all;
  for (const auto& [samples, text] : {std::pair{300U, "; 300"}, {1000U, "; 1,000"}, {10'000U, "; 10,000"}}) {
    const auto add = [&, size = samples, suffix = text](const std::string& name, const Samples& model, double exact) {
      // A goal needs 10,000 samples, so only the largest has one.
      all.push_back({name + suffix, model, plain(size), exact, size < 10'000 ? 0 : 0.005 * exact});
    };
    add("normal", {normal}, 1);
    add("exponential", {exponential}, 1);
    add("gamma, shape 2", {gamma, 2}, 2);
    add("lognormal, sigma 0.5", {lognormal, 0.5}, lognormal_mean(0.5));
  }
  const std::vector<Problem> others{
      {"gamma, shape 0.5; 3,000", Samples{gamma, 0.5}, plain(3000), 0.5, 0.005},
      {"100 hits in 1,000", Samples{hit, 0.1}, plain(1000), 0.1, 0.002, "x", 100},
      {"a call with a control; 10,000", Samples{call, 100}, controlled(10'000), call_price(100), 0.03},
      {"a ratio; 10,000", Samples{exponential, 0, 1, 1}, plain(10'000), 1, 0.01, "ratio"},
      {"a tally of 8 bins, exponential; 10,000", Samples{exponential, 0, 1, 8}, plain(10'000), 0.125, 0.003, "tally"},
      {"a tally, lognormal 0.5; 100,000", Samples{lognormal, 0.5, 1, 1}, plain(100'000), lognormal_mean(0.5), 0.002,
       "tally", 4},
      {"0.975 quantile, normal; 1,000", Samples{normal}, quantile(plain(1000), 0.975), 1 + z_975, 0.01},
      {"0.975 shortfall, normal; 10,000", Samples{normal}, shortfall(plain(10'000), 0.975),
       1 + normal_shortfall(z_975, 0.975), 0.007},
      {"0.95 shortfall, exponential; 10,000", Samples{exponential}, shortfall(plain(10'000), 0.95), 1 - std::log(0.05),
       0.007},
      {"Sobol, exp(u); 8,192", Samples{smooth}, sobol(8192), std::exp(1.0) - 1, 1e-4, "x", 16},
      {"Sobol, a call; 8,192", Samples{call, 100}, sobol(8192), call_price(100), 3e-3, "x", 16},
      {"a chain, a = 0.5; 1 x 300", quick, chains(1, 300), 0, 0},
      {"a chain, a = 0.5; 4 x 100", quick, chains(4, 100), 0, 0},
      {"its square; 1 x 300", quick, chains(1, 300), 1, 0, "square"},
      {"its square; 1 x 1,000", quick, chains(1, 1000), 1, 0, "square"},
      {"its square; 256 x 50", quick, chains(256, 50), 1, 0.01, "square"},
      {"a chain, a = 0.9; 1 x 10,000", slower, chains(1, 10'000), 0, 0.03},
      {"a chain, a = 0.9; 4 x 2,500", slower, chains(4, 2500), 0, 0.03},
      {"a chain, a = 0.9; 16 x 2,000", slower, chains(16, 2000), 0, 0.03, "x", 8},
      {"its square; 64 x 500", slower, chains(64, 500), 1, 0.02, "square", 8},
      {"its variance; 4 x 2,500", slower, chains(4, 2500), 1, 0.03, "variance"},
      {"its tally; 1 x 20,000", slower, chains(1, 20'000), 0.5, 0.01, "tally", 8},
      {"its median; 1 x 10,000", slower, quantile(chains(1, 10'000), 0.5), 0, 0.03},
  };
  all.insert(all.end(), others.begin(), others.end());
  return all;
}

}  // namespace honesty
