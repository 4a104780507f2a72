#include "p_values.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "../../rng/math/portable.hpp"
#include "../../rng/special_functions.hpp"

namespace mc::detail {
namespace {

double both_tails(double one) { return std::min(1.0, 2 * one); }

}  // namespace

double coin_p(double heads, double tosses) {
  const double more = std::max(heads, tosses - heads);
  return more > 0 ? both_tails(BetaDistribution(more, tosses - more + 1).tails_at_odds(1).below) : 1;
}

double poisson_at_least(double count, double mean) {
  return count > 0 ? GammaDistribution(count).tails(mean).below : 1;
}
double poisson_at_most(double count, double mean) { return GammaDistribution(count + 1).tails(mean).above; }

double correlation_p(double correlation, double pairs) {
  // The sum's excess kurtosis is about 5 / pairs. Shrinking z for 6 / pairs errs on the safe side.
  const double z2 = correlation * correlation * pairs;
  return portable::erfc(std::sqrt(z2 / (1 + z2 / (2 * pairs)) / 2));
}

Fit fit_p(std::span<const double> counts, std::span<const double> probabilities) {
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  const auto cells = static_cast<double>(counts.size());
  // Upwards, the likelihood ratio with Williams' correction, whose far tail is nearer chi-square than Pearson's is.
  // Downwards, Pearson's with half a count added, since counts can match exactly.
  double ratio = 0, pearson = 0, inverses = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const double expected = total * (probabilities.empty() ? 1 / cells : probabilities[i]);
    ratio += 2 * (expected - counts[i] + (counts[i] > 0 ? counts[i] * portable::log(counts[i] / expected) : 0));
    const double gap = std::abs(counts[i] - expected) + 0.5;
    pearson += gap * gap / expected;
    inverses += 1 / expected;
  }
  const double degrees = cells - 1;
  const GammaDistribution half_chi_square(degrees / 2);
  const double above = half_chi_square.tails(std::max(ratio, 0.0) / (1 + inverses / (6 * degrees)) / 2).above;
  const double below = half_chi_square.tails(pearson / 2).below;
  return {both_tails(std::min(above, below)), below < above};
}

double chi_square_p(double statistic, double degrees) {
  const Tails tails = GammaDistribution(degrees / 2).tails(statistic / 2);
  return both_tails(std::min(tails.below, tails.above));
}

double variance_ratio_p(double ratio, double degrees) {
  return both_tails(BetaDistribution(degrees / 2, degrees / 2).tails_at_odds(std::max(ratio, 1 / ratio)).above);
}

double student_p(double t, double degrees) { return StudentDistribution(degrees).beyond(t); }

}  // namespace mc::detail
