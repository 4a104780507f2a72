#include "cpu_loops.hpp"

#include <random>

#include "by_hand.hpp"

namespace bench {
namespace {

/// Keeps the compiler from knowing a job's parameters, as it would not know those of a config.
template <class T>
T at_run_time(T value) {
  asm volatile("" : "+m"(value));
  return value;
}

template <Option With>
Answer european_with(double samples) {
  const Terms<double> t = at_run_time(Terms<double>(1));
  std::mt19937_64 engine(1);
  std::normal_distribution<double> normal;
  const auto count = static_cast<long>(samples);
  double sums[5] = {};
  std::vector<long> bins(quantile_bins);
  for (long i = 0; i < count; ++i) {
    const double z = normal(engine), final_price = t.spot * std::exp(t.drift + t.shock * z);
    double price = std::max(final_price - t.strike, 0.0);
    if constexpr (With == Option::antithetic)
      price = (price + std::max(t.spot * std::exp(t.drift - t.shock * z) - t.strike, 0.0)) / 2;
    if constexpr (With == Option::quantile)
      ++bins[std::min(static_cast<int>(price * quantile_bins_a_unit), quantile_bins - 1)];
    sums[0] += price;
    sums[1] += price * price;
    if constexpr (With == Option::control) {
      sums[2] += final_price;
      sums[3] += final_price * final_price;
      sums[4] += price * final_price;
    }
  }
  std::vector<double> totals(sums, sums + (With == Option::quantile ? 2 : 5));
  totals.insert(totals.end(), bins.begin(), bins.end());
  return answer_with(With, static_cast<double>(count), totals.data());
}

/// Draws in (0, 1].
struct Uniforms {
  mutable std::mt19937_64 engine{1};
  double operator()(int /*draw*/) const { return 1 - std::uniform_real_distribution<double>()(engine); }
};

}  // namespace

template <class Real>
Answer asian_loop(double samples) {
  const Terms<Real> t = at_run_time(Terms<Real>(asian_steps));
  std::conditional_t<sizeof(Real) == 4, std::mt19937, std::mt19937_64> engine(1);
  std::normal_distribution<Real> normal;
  const int paths = static_cast<int>(samples);
  double sums[2] = {};
  for (int path = 0; path < paths; ++path) {
    Real x = 0, sum = 0;
    for (int step = 0; step < t.steps; ++step) {
      x += t.drift + t.shock * normal(engine);
      sum += std::exp(x);
    }
    const double payoff = std::max(t.spot * sum / Real(t.steps) - t.strike, Real(0));
    sums[0] += payoff;
    sums[1] += payoff * payoff;
  }
  return plain_answer(paths, sums);
}
template Answer asian_loop<float>(double);
template Answer asian_loop<double>(double);

Answer european_loop(Option option, double samples) {
  if (option == Option::control) return european_with<Option::control>(samples);
  if (option == Option::antithetic) return european_with<Option::antithetic>(samples);
  return option == Option::quantile ? european_with<Option::quantile>(samples) : european_with<Option::none>(samples);
}

Answer photon_loop(double samples) {
  const auto tissue = at_run_time(Tissue<double>{});
  const Uniforms uniform;
  const int photons = static_cast<int>(samples);
  std::vector<double> bins(Tissue<double>::bins);
  double sums[2] = {};
  for (int i = 0; i < photons; ++i) {
    Packet<double> p{.weight = 1 - tissue.specular};
    while (fly(tissue, p, uniform, [&](int bin, double weight) { bins[bin] += weight; })) {
    }
    const double reflected = tissue.specular + (p.layer == 0 ? p.weight : 0);
    sums[0] += reflected;
    sums[1] += reflected * reflected;
  }
  const double absorbed = std::accumulate(bins.begin(), bins.end(), 0.0) / photons;
  check("the loop's absorption", {samples, absorbed, 0.25 / std::sqrt(photons)}, exact_absorbance);
  return plain_answer(photons, sums);
}

Answer network_loop(double samples) {
  const auto net = at_run_time(Dimers<double>{});
  const Uniforms uniform;
  const int histories = static_cast<int>(samples);
  double sums[Dimers<double>::looks][4] = {};
  for (int i = 0; i < histories; ++i) {
    react(net, uniform, [&](int look, double monomers, double dimers) {
      sums[look][0] += monomers;
      sums[look][1] += monomers * monomers;
      sums[look][2] += dimers;
      sums[look][3] += dimers * dimers;
    });
  }
  return plain_answer(histories, sums[Dimers<double>::looks - 1]);
}

}  // namespace bench
