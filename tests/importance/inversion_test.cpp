// The draws that are made from a steered normal, against Boost's distributions.
#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/gamma.hpp>
#include <boost/math/distributions/poisson.hpp>

#include "../../rng/probabilities.hpp"
#include "../../rng/special_functions.hpp"
#include "cases.hpp"

namespace test {
namespace {

namespace math = boost::math;
using mc::detail::count_at_normal;

TEST(NormalTail, KeepsItsDigitsFarOut) {
  for (int step = 0; step < 3700; ++step) {
    const double z = step / 100.0;
    EXPECT_NEAR(mc::detail::normal_tail(z) / normal_above(z), 1, 3e-12) << z;
    const auto single = static_cast<float>(z);
    if (z > 12) continue;
    EXPECT_NEAR(mc::detail::normal_tail(single) / normal_above(single), 1, 1e-7 * (4 + z * z)) << z;
  }
}

TEST(NormalTail, GivesTheUniformOfANormalOnBothSides) {
  for (int step = -900; step <= 900; ++step) {
    const double z = step / 100.0;
    EXPECT_NEAR(mc::detail::uniform_of_normal(z) / normal_above(-z), 1, 3e-12) << z;
  }
}

TEST(Inversion, AGammaHasTheRankOfItsNormal) {
  for (const double shape : {1.0, 1.3, 2.0, 17.5, 1000.0, 1e5}) {
    const math::gamma_distribution<double> gamma(shape);
    for (int step = -48; step <= 48; ++step) {
      const double z = step / 4.0, x = mc::detail::gamma_at_normal(shape, z);
      const double tail = z < 0 ? cdf(gamma, x) : cdf(complement(gamma, x));
      EXPECT_NEAR(tail / normal_above(std::abs(z)), 1, 1e-8) << shape << " at " << z;
    }
  }
}

/// The count k has the normals from the rank of P(X < k) to that of P(X <= k).
template <class Count>
void expect_ranks(const Count& count, double a, double b, double most) {
  const double likeliest = mode(count);
  for (int step = -36; step <= 36; ++step) {
    const double z = step / 4.0 + 0.01, tail = normal_above(std::abs(z));
    const double k = count_at_normal(a, b, likeliest, pdf(count, likeliest), z);
    ASSERT_TRUE(k >= 0 && k <= most) << k << " at " << z;
    const double with = z < 0 ? cdf(count, k) : k == 0 ? 1 : cdf(complement(count, k - 1));
    const double without = z > 0 ? cdf(complement(count, k)) : k == 0 ? 0 : cdf(count, k - 1);
    EXPECT_TRUE(without < tail && tail <= with) << k << " at " << z;
  }
}

TEST(Inversion, ACountHasTheRankOfItsNormal) {
  for (const double rate : {10.0, 40.5, 1e5}) expect_ranks(math::poisson_distribution<double>(rate), rate, 0, 1e9);
  for (const auto& [n, p] : {std::pair{20.0, 0.5}, {100.0, 0.2}, {1e9, 3e-8}})
    expect_ranks(math::binomial_distribution<double>(n, p), (n + 1) * p / (1 - p), p / (1 - p), n);
}

}  // namespace
}  // namespace test
