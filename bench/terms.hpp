// The jobs' parameters, which both sides read at run time, and their exact answers.
#pragma once

#include <cmath>

#include "table.hpp"

namespace bench {

inline constexpr int asian_steps = 256;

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

}  // namespace bench
