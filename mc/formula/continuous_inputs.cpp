// The continuous distributions of inputs.
#include <cmath>

#include "../../rng/math/arithmetic.hpp"
#include "../../rng/math/portable.hpp"
#include "input_kinds.hpp"
#include "input_tables.hpp"

namespace mc::detail::input_kinds {
namespace {

using Draw = InputDistribution::Draw;

/// Below these the tables cannot follow the distribution.
constexpr Range shapes = between(0.05, 1e7), freedoms = between(0.5, 1e9);

InputDistribution bounded(InputDistribution input) {
  input.bounded = true;
  return input;
}

/// offset + scale * x, where x has this distribution between `first` and `last`. At those ends the table is level.
template <class Distribution>
InputDistribution tabulate(double offset, double scale, const Distribution& distribution, double first, double last) {
  QuantileTrail trail;
  return tabulated_input(
      offset, scale, [&](Tails tails) { return distribution.quantile(tails, &trail); },
      [&](double x) { return x > first && x < last ? distribution.density(x) : infinity; });
}

/// The standard deviation of an exponential to the power p. Its moments are Gamma(1 + p) and Gamma(1 + 2 p).
double sd_of_exponential_power(double p) {
  const double log_mean = log_factorial(p);
  // log(Gamma(1 + 2 p) / Gamma(1 + p)^2) cancels for small p. It is the sum from k = 2 of zeta(k) (2^k - 2) (-p)^k / k.
  const double log_ratio = p > 0.02 ? log_factorial(2 * p) - 2 * log_mean
                                    : p * p *
                                          polynomial(-p, 1.6449340668482264, 2.4041138063191885, 3.7881313179889835,
                                                     6.22156653086022, 10.51254497383931, 18.150286992874612,
                                                     31.879456059284735, 56.78047559347799, 102.30164557806299);
  return portable::exp(log_mean) * std::sqrt(portable::expm1(log_ratio));
}

}  // namespace

InputDistribution uniform(InputReader& in) {
  const auto [low, high] = in.ends(0, 1);
  return bounded(with_sd((high - low) / std::sqrt(12), {Draw::uniform, "{a} + {b} * {x}", {low, high - low}}));
}

InputDistribution normal(InputReader& in) {
  const double mean = in.number("mean", {}, 0), sd = in.number("sd", non_negative, 1);
  return with_sd(sd, {Draw::normal, "{a} + {b} * {x}", {mean, sd}});
}

/// exp(mu + sigma z) has the mean exp(mu + sigma^2 / 2), and (sd / mean)^2 = exp(sigma^2) - 1.
InputDistribution lognormal(InputReader& in) {
  const auto of_logarithm = [](double mu, double sigma) {
    const double sd = portable::exp(mu + sigma * sigma / 2) * std::sqrt(portable::expm1(sigma * sigma));
    return with_sd(sd, {Draw::normal, "mc::exp({a} + {b} * {x})", {mu, sigma}});
  };
  if (!in.by_moments("mu", "sigma")) {
    const double mu = in.number("mu", {}, 0);
    return of_logarithm(mu, in.number("sigma", non_negative, 1));
  }
  const double mean = in.number("mean", positive), relative_sd = in.number("sd", non_negative) / mean;
  const double variance = portable::log1p(relative_sd * relative_sd);
  return of_logarithm(portable::log(mean) - variance / 2, std::sqrt(variance));
}

InputDistribution loguniform(InputReader& in) {
  const double low = in.number("low", positive), high = in.number("high", {.low = low});
  const double width = portable::log(high) - portable::log(low), mean = (high - low) / width;
  // The mean of x^2 is mean (high + low) / 2. The variance cancels when the ends are close, and is then a uniform's.
  const double sd = width > 1e-4 ? std::sqrt(mean * ((high + low) / 2 - mean)) : (high - low) / std::sqrt(12);
  return bounded(with_sd(sd, {Draw::uniform, "{a} * mc::exp({b} * {x})", {low, width}}));
}

/// P(X > x) = (scale / x)^shape, so log(X / scale) is exponential with the rate `shape`.
InputDistribution pareto(InputReader& in) {
  const double shape = in.number("shape", positive), scale = in.number("scale", positive, 1);
  return with_sd(shape > 2 ? scale / (shape - 1) * std::sqrt(shape / (shape - 2)) : infinity,
                 {Draw::exponential, "{b} * mc::exp({a} * {x})", {1 / shape, scale}});
}

/// Of the largest of many: P(X <= x) = exp(-exp(-x)).
InputDistribution gumbel(InputReader& in) {
  const double location = in.number("location", {}, 0);
  const auto quantile_of = [](Tails tails) {
    return -portable::log(tails.below < tails.above ? -portable::log(tails.below) : -portable::log1p(-tails.above));
  };
  return tabulated_input(location, in.number("scale", non_negative, 1), quantile_of,
                         [](double x) { return portable::exp(-x - portable::exp(-x)); });
}

InputDistribution exponential(InputReader& in) {
  const double mean = 1 / in.number("rate", positive, 1);
  return with_sd(mean, {Draw::exponential, "{a} * {x}", {mean}});
}

InputDistribution gamma(InputReader& in) {
  const double shape = in.number("shape", shapes);
  return tabulate(0, in.number("scale", positive, 1), GammaDistribution(shape), 0, infinity);
}

InputDistribution beta(InputReader& in) {
  const double a = in.number("alpha", shapes), b = in.number("beta", shapes);
  const auto [low, high] = in.ends(0, 1);
  return bounded(tabulate(low, high - low, BetaDistribution(a, b), 0, 1));
}

/// The beta with this mode whose mean is (low + 4 mode + high) / 6.
InputDistribution pert(InputReader& in) {
  const auto [low, high] = in.ends(0, 1);
  const double mode = in.number("mode", between(low, high), (low + high) / 2);
  const double share = high > low ? (mode - low) / (high - low) : 0.5;
  return bounded(tabulate(low, high - low, BetaDistribution(1 + 4 * share, 5 - 4 * share), 0, 1));
}

/// Its variance is ((high - low)^2 + (mode - low)^2 + (high - mode)^2) / 36.
InputDistribution triangle(InputReader& in) {
  const auto [low, high] = in.ends(0, 1);
  const double mode = in.number("mode", between(low, high), (low + high) / 2);
  return bounded(with_sd(portable::hypot(high - low, portable::hypot(mode - low, high - mode)) / 6,
                         {Draw::uniform, "triangular({x}, {a}, {b}, {c})", {low, mode, high}}));
}

InputDistribution arcsine(InputReader& in) {
  const auto [low, high] = in.ends(0, 1);
  return bounded(with_sd(
      (high - low) / std::sqrt(8),
      {Draw::uniform, "{a} - {b} * mc::cos(Real(3.141592653589793) * {x})", {(low + high) / 2, (high - low) / 2}}));
}

InputDistribution student_t(InputReader& in) {
  const double freedom = in.number("df", freedoms), mean = in.number("mean", {}, 0);
  const double scale = in.number("scale", positive, 1);
  return with_sd(freedom > 2 ? scale * std::sqrt(freedom / (freedom - 2)) : infinity,
                 tabulate(mean, scale, StudentDistribution(freedom), -infinity, infinity));
}

/// P(X > x) = exp(-(x / scale)^shape), so X / scale is an exponential to the power 1 / shape.
InputDistribution weibull(InputReader& in) {
  const double power = 1 / in.number("shape", positive), scale = in.number("scale", positive, 1);
  return with_sd(scale * sd_of_exponential_power(power),
                 {Draw::exponential, "{b} * mc::exp(mc::log({x}) * {a})", {power, scale}});
}

}  // namespace mc::detail::input_kinds
