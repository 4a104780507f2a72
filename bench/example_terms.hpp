// The numbers of configs/shield.toml and configs/local_vol.toml, for mcsim's models and the textbook kernels.
#pragma once

#include "table.hpp"

namespace bench {

struct ShieldTerms {
  static constexpr int layers = 20, across = 9, deep = 20, bins = across * across * deep;
  static constexpr float thickness = 20, albedo = 0.8F, half_width = 9;
};
/// The share that gets through, by discrete ordinates.
inline constexpr Exact exact_shield{9.4e-7, 2e-9};

struct BasketTerms {
  static constexpr int assets = 3, steps = 64, times = 5, prices = 9;
  double holdings[assets] = {40, 35, 25}, strike = 100, rate = 0.05;
  double correlations[assets][assets] = {{1, 0.6, 0.3}, {0.6, 1, 0.45}, {0.3, 0.45, 1}};
  double time[times] = {0, 0.25, 0.5, 1, 2}, price[prices] = {0.5, 0.7, 0.85, 0.95, 1, 1.05, 1.15, 1.4, 2};
  double volatility[times][prices] = {{0.52, 0.39, 0.29, 0.23, 0.2, 0.18, 0.17, 0.2, 0.28},
                                      {0.47, 0.36, 0.28, 0.23, 0.21, 0.19, 0.18, 0.2, 0.26},
                                      {0.44, 0.34, 0.27, 0.235, 0.215, 0.2, 0.185, 0.195, 0.25},
                                      {0.4, 0.32, 0.265, 0.235, 0.22, 0.21, 0.195, 0.195, 0.235},
                                      {0.36, 0.3, 0.26, 0.24, 0.23, 0.22, 0.205, 0.2, 0.22}};
};
/// It has no closed form. This is the value that both sides must agree on.
inline constexpr Exact exact_basket{9.5556, 3e-4};

}  // namespace bench
