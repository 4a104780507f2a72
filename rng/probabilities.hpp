// Probabilities and quantiles of the distributions that are usually drawn by rejection.
//
// Importance sampling draws them by inversion, which is slower. A rejection would shift all the later draws of its
// sample, and a proposal needs draw j always to mean the same.
#pragma once

#include "math/math.hpp"

namespace mc::detail {

/// log(k!) less Stirling's (k + 1/2) log(k) - k + log(2 pi) / 2, for k >= 1.
MC_INLINE double stirling_error(double k) {
  if (k < 16) {
    double factorial = 1;
    for (int i = 2; i <= static_cast<int>(k); ++i) factorial *= i;
    return mc::log(factorial) - (k + 0.5) * mc::log(k) + k - 0.9189385332046728;
  }
  return polynomial(1 / (k * k), 1. / 12, -1. / 360, 1. / 1260, -1. / 1680) / k;
}

/// The log of the Poisson probability of k, in Loader's form, which does not cancel at large rates.
MC_OUTLINE inline double log_poisson(double k, double rate) {
  if (k == 0) return -rate;
  const double deviance = k * mc::log1p((k - rate) / rate) - (k - rate);
  return -deviance - stirling_error(k) - 0.5 * mc::log(6.283185307179586 * k);
}

/// Inversion takes about as many steps as the standard deviation, so past this variance it is left to rejection.
inline constexpr double most_inverted_variance = 1e5;

/// The probability beyond a normal z, on its own side of 0, within what the sums below can reach.
MC_INLINE double tail_of(double z) { return mc::max(normal_tail(mc::abs(z)), 1e-200); }

/// For a >= 1, by Stirling's series from 16 on.
MC_INLINE double log_gamma(double a) {
  double product = 1;
  while (a < 16) product *= a++;
  return (a - 0.5) * mc::log(a) - a + 0.9189385332046728 + stirling_error(a) - mc::log(product);
}

/// For a gamma variate of shape a, the probability below x if x < a + 1, and otherwise above, over x^a e^-x / Gamma(a).
/// They are Abramowitz and Stegun's series 6.5.29, and their continued fraction 6.5.31 by Lentz's method.
MC_INLINE double scaled_gamma_tail(double a, double x) {
  constexpr double accuracy = 1e-15;
  if (x < a + 1) {
    double term = 1 / a, sum = term;
    for (int n = 1; term > accuracy * sum; ++n) sum += term *= x / (a + n);
    return sum;
  }
  double b = x + 1 - a, upper = 1e300, lower = 1 / b, fraction = lower, change = 0;
  for (int n = 1; mc::abs(change - 1) > accuracy && n < 10'000; ++n) {
    b += 2;
    lower = 1 / (b + n * (a - n) * lower);
    upper = b + n * (a - n) / upper;
    fraction *= change = upper * lower;
  }
  return fraction;
}

/// The gamma variate of a shape from 1 that has the rank of the normal z. The log of either tail is concave in log x,
/// so Newton's method converges, here from Wilson and Hilferty's guess.
MC_OUTLINE inline double gamma_at_normal(double shape, double z) {
  const double wanted = mc::log(tail_of(z)), scale = log_gamma(shape), side = z < 0 ? 1 : -1;
  const double root = 1 - 1 / (9 * shape) + z / (3 * mc::sqrt(shape));
  // Where that guess fails, the lower tail is x^shape / Gamma(shape + 1).
  double log_x = mc::max(mc::log(shape) + 3 * mc::log(mc::max(root, 1e-100)),
                         z < 0 ? (wanted + scale + mc::log(shape)) / shape : -infinity);
  for (int step = 0; step < 30; ++step) {
    const double x = mc::exp(log_x), log_density = shape * log_x - x - scale;
    const double nearer = log_density + mc::log(scaled_gamma_tail(shape, x));
    const double log_tail = (x < shape + 1) == (z < 0) ? nearer : mc::log(1 - mc::exp(nearer));
    const double change = side * (wanted - log_tail) * mc::exp(log_tail - log_density);
    log_x += change;
    if (!(mc::abs(change) > 1e-8)) break;
  }
  return mc::exp(log_x);
}

/// The count that has the rank of the normal z, where P(k) / P(k - 1) = (a - b k) / k, and its likeliest value `mode`
/// has this probability. It walks out from there until the rest is negligible, and adds up the tail on its way back.
MC_OUTLINE inline double count_at_normal(double a, double b, double mode, double probability, double z) {
  const double tail = tail_of(z), outward = z < 0 ? -1 : 1;
  const auto ratio = [&](double k, double step) { return step > 0 ? (a - b * (k + 1)) / (k + 1) : k / (a - b * k); };
  double k = mode;
  // At the end of a binomial's range the ratio is 0 but for rounding.
  for (; probability > 1e-16 * tail && (z < 0 ? k > 0 : a - b * (k + 1) > b / 2); k += outward)
    probability *= ratio(k, outward);
  for (double sum = probability; sum < tail && probability > 0; sum += probability) {
    probability *= ratio(k, -outward);
    k -= outward;
  }
  return k;
}

}  // namespace mc::detail
