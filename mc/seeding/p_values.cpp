#include "p_values.hpp"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numeric>

namespace mc::detail {
namespace {

namespace policies = boost::math::policies;
using Policy = policies::policy<policies::promote_double<false>, policies::overflow_error<policies::ignore_error>>;

double gamma_below(double shape, double x) { return boost::math::gamma_p(shape, x, Policy()); }
double gamma_above(double shape, double x) { return boost::math::gamma_q(shape, x, Policy()); }
double beta_below(double a, double b, double x) { return boost::math::ibeta(a, b, x, Policy()); }
double both_tails(double one) { return std::min(1.0, 2 * one); }

}  // namespace

double coin_p(double heads, double tosses) {
  const double more = std::max(heads, tosses - heads);
  return both_tails(beta_below(more, tosses - more + 1, 0.5));
}

double poisson_at_least(double count, double mean) { return count > 0 ? gamma_below(count, mean) : 1; }
double poisson_at_most(double count, double mean) { return gamma_above(count + 1, mean); }

double correlation_p(double correlation, double pairs) {
  // The sum's excess kurtosis is about 5 / pairs. Shrinking z for 6 / pairs errs on the safe side.
  const double z2 = correlation * correlation * pairs;
  return std::erfc(std::sqrt(z2 / (1 + z2 / (2 * pairs)) / 2));
}

Fit fit_p(std::span<const double> counts, std::span<const double> probabilities) {
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  const auto cells = static_cast<double>(counts.size());
  // Upwards, the likelihood ratio with Williams' correction, whose far tail is nearer chi-square than Pearson's is.
  // Downwards, Pearson's with half a count added, since counts can match exactly.
  double ratio = 0, pearson = 0, inverses = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const double expected = total * (probabilities.empty() ? 1 / cells : probabilities[i]);
    ratio += 2 * (expected - counts[i] + (counts[i] > 0 ? counts[i] * std::log(counts[i] / expected) : 0));
    pearson += std::pow(std::abs(counts[i] - expected) + 0.5, 2) / expected;
    inverses += 1 / expected;
  }
  const double degrees = cells - 1;
  const double above = gamma_above(degrees / 2, std::max(ratio, 0.0) / (1 + inverses / (6 * degrees)) / 2);
  const double below = gamma_below(degrees / 2, pearson / 2);
  return {both_tails(std::min(above, below)), below < above};
}

double chi_square_p(double statistic, double degrees) {
  return both_tails(std::min(gamma_below(degrees / 2, statistic / 2), gamma_above(degrees / 2, statistic / 2)));
}

double variance_ratio_p(double ratio, double degrees) {
  return both_tails(beta_below(degrees / 2, degrees / 2, 1 / (1 + std::max(ratio, 1 / ratio))));
}

double student_p(double t, double degrees) { return beta_below(degrees / 2, 0.5, degrees / (degrees + t * t)); }

}  // namespace mc::detail
