// The jobs' parameters, which both sides read at run time, and their exact answers.
#pragma once

#include <array>
#include <cmath>

#include "table.hpp"

namespace bench {

inline constexpr int asian_steps = 256, heston_steps = 128;

/// What is switched on for the european job.
enum class Option { none, control, antithetic, quantile };
inline constexpr Option all_options[] = {Option::none, Option::control, Option::antithetic, Option::quantile};
inline const char* name_of(Option option) {
  return std::array{"plain mean", "control", "antithetic pairs", "quantile"}[static_cast<int>(option)];
}

/// The quantile, and the bins from which a hand-written program reads it.
inline constexpr double quantile_level = 0.95, quantile_bins_a_unit = 16;
inline constexpr int quantile_bins = 2048;

/// A call with spot = strike = 100, both discounted; rate 0.05, volatility 0.2, one year.
template <class Real>
struct Terms {
  explicit Terms(int count) : steps(count), drift(Real(0.03 / count)), shock(Real(0.2 / std::sqrt(count))) {}
  int steps;
  Real drift, shock, spot = Real(100 * std::exp(-0.05)), strike = spot;
};

/// Lengths are in mean free paths.
struct SlabTerms {
  float thickness = 20, albedo = 0.99F, g = 0.75F, half_over_g = 0.5F / g;
};

inline constexpr Exact exact_pi{3.141592653589793, 1e-6}, exact_slab{0.5448, 1e-4};
template <class Real>
inline constexpr Exact exact_european{10.450583572185568, sizeof(Real) == 4 ? 5e-5 : 0};
template <class Real>
inline constexpr Exact exact_asian{5.781531670616903, sizeof(Real) == 4 ? 5e-5 : 1e-9};
/// The call's payoff at z = 1.6448536.
inline constexpr Exact exact_quantile{41.0793073, 1e-3};
/// By Fourier inversion, with room for the time step's bias.
inline constexpr Exact exact_heston{16.07015, 3e-3};
/// photon.toml's reflectance and absorbance, as the textbook kernel and mcsim both find them.
inline constexpr Exact exact_photon{0.23686, 5e-4}, exact_absorbance{0.66007, 5e-4};
/// reactions.toml's P at its last time, from the master equation.
inline constexpr Exact exact_monomers{36.515117, 1e-4};

/// From the sum and the squares.
inline Answer plain_answer(double count, const double* sums) {
  const double mean = sums[0] / count;
  return {count, mean, std::sqrt((sums[1] / count - mean * mean) / count)};
}

/// Those two are followed by the control's sum, squares and products, or by the quantile's bins.
inline Answer answer_with(Option option, double count, const double* sums) {
  Answer answer = plain_answer(count, sums);
  if (option == Option::control) {
    const double mean = sums[2] / count, covariance = sums[4] / count - mean * answer.mean;
    const double slope = covariance / (sums[3] / count - mean * mean);
    answer.mean -= slope * (mean - 100);
    answer.error = std::sqrt(answer.error * answer.error - slope * covariance / count);
  } else if (option == Option::quantile) {
    int bin = 0;
    double below = sums[2];
    while (below < quantile_level * count) below += sums[2 + ++bin];
    // The quantile's standard error is 58 / sqrt(count).
    check("a hand-written quantile", {count, (bin + 0.5) / quantile_bins_a_unit, 58 / std::sqrt(count)},
          {exact_quantile.value, 0.5 / quantile_bins_a_unit});
  }
  return answer;
}

}  // namespace bench
