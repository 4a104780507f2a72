#pragma once

#include "option.hpp"

namespace mc::models {

/// Andersen's quadratic-exponential scheme with his martingale correction, in his notation.
template <class Real>
struct Heston : Option {
  double v0 = 0.04, kappa = 2, theta = 0.04, xi = 0.5, rho = -0.7;
  int steps = 64;

  void describe(Description& d) {
    d.summary("a European option under Heston's stochastic volatility");
    Option::describe(d);
    d.parameter("v0", v0, "variance today", non_negative);
    d.parameter("kappa", kappa, "the variance's rate of reversion", non_negative);
    d.parameter("theta", theta, "its long-run mean", non_negative);
    d.parameter("xi", xi, "its volatility", non_negative);
    d.parameter("rho", rho, "its correlation with the price", between(-1, 1));
    d.parameter("steps", steps, "time steps", step_counts);
  }

  struct Sampler {
    static constexpr Hints hints{.lanes = true, .long_samples = true};
    Payoff<Real> payoff;
    Brownian<Real, 2> motion;
    /// The next variance has mean m0 + m1 v and variance s0 + s1 v.
    Real v0, drift, m0, m1, s0, s1, k2, k3, big_a;
    /// Keeps the scheme from dividing by 0 where the variance is not random.
    Real least_psi;

    MC_HD auto operator()(auto& s) const {
      Value<decltype(s)> x = 0, v = v0;
      s.path(motion, [&](int /*step*/, auto z_variance, auto z_price) {
        const auto m = m0 + m1 * v;
        const auto psi = (s0 + s1 * v) / (m * m) + least_psi;
        const auto quadratic = psi <= Real(1.5);
        // A small psi: the next variance is a (b + z)^2.
        const auto t = 2 * mc::reciprocal(mc::min(psi, Real(1.5)));
        const auto b2 = t - 1 + mc::sqrt(t * (t - 1));
        const auto a = m * mc::reciprocal(1 + b2);
        const auto root = mc::sqrt(b2) + z_variance;
        // A large one: it is 0 with probability 1 - q, and otherwise exponential with this mean.
        const auto q = 2 * mc::reciprocal(mc::max(psi, Real(1.5)) + 1);
        const auto mean = m * mc::reciprocal(q);
        const auto next = mc::select(quadratic, a * root * root, mean * mc::max(mc::log(q) + s.exponential(), Real(0)));
        // The log of E[exp(A next)], which keeps the discounted price a martingale.
        const auto ratio = mc::reciprocal(1 - big_a * mc::select(quadratic, 2 * a, mean));
        const auto log = mc::log(mc::select(quadratic, ratio, 1 - q + q * ratio));
        const auto correction = mc::select(quadratic, big_a * b2 * a * ratio + log / 2, log);
        x += drift - correction - k3 / 2 * v + k2 * next + mc::sqrt(k3 * (v + next)) * z_price;
        v = next;
      });
      const auto growth = mc::exp(x);
      return mc::values(payoff(growth)).with_controls(payoff.spot * growth);
    }
  };

  Sampler prepare(Setup& setup) const {
    const double dt = maturity / steps, decayed = -detail::portable::expm1(-kappa * dt);
    const double spread = kappa > 0 ? xi * xi * decayed / kappa : xi * xi * dt;
    // A variance of 0 that nothing lifts would have no psi.
    const double m0 = std::max(theta * decayed, sizeof(Real) == 4 ? 1e-16 : 1e-100);
    // With xi = 0 the variance has no noise for the price to follow.
    const double tie = xi > 0 ? rho : 0, tie_over_xi = xi > 0 ? rho / xi : 0;
    const double k2 = dt / 2 * (kappa * tie_over_xi - 0.5) + tie_over_xi, k3 = dt / 2 * (1 - tie * tie),
                 big_a = k2 + k3 / 2;
    // Terms of the size rho / xi cancel in each step.
    setup.require(xi == 0 || xi >= (sizeof(Real) == 4 ? 1e-2 : 1e-10), "xi",
                  R"(is so small that rounding would bias the price; use precision = "double", down to 1e-10)");
    // Neither 2a nor the exponential's mean can pass 5/6 of the spread.
    setup.require(big_a * spread * 5 / 6 < 1, "steps",
                  "is too few for the martingale correction at this rho and xi; use more");
    use_final_price_as_control(setup);
    setup.draws_per_sample(3.0 * steps);
    return {payoff<Real>(),
            setup.brownian<Real, 2>(steps),
            Real(v0),
            Real((rate - dividend) * dt),
            Real(m0),
            Real(1 - decayed),
            Real(spread * m0 / 2),
            Real(spread * (1 - decayed)),
            Real(k2),
            Real(k3),
            Real(big_a),
            Real(xi > 0 ? 0 : 1e-17)};
  }
};

}  // namespace mc::models
