// The tails, densities and quantiles agree with values from mpmath at 45 digits, and with each other.
#include "../../rng/special_functions.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

namespace test::special {
namespace {

using mc::detail::BetaDistribution;
using mc::detail::GammaDistribution;
using mc::detail::normal_at;
using mc::detail::normal_tails;
using mc::detail::StudentDistribution;
using mc::detail::Tails;

void expect_close(double found, double wanted, double relative = 3e-13) {
  EXPECT_NEAR(found, wanted, relative * std::abs(wanted));
}

void expect_close(Tails found, Tails wanted, double relative = 3e-13) {
  expect_close(found.below, wanted.below, relative);
  expect_close(found.above, wanted.above, relative);
}

TEST(SpecialFunctions, NormalQuantileHasItsKnownValues) {
  const struct {
    double tail, z;
  } rows[] = {{0.499999999, 2.5066283428845328e-09},
              {0.3, 0.5244005127080408},
              {0.25, 0.6744897501960817},
              {0.2, 0.8416212335729142},
              {0.025, 1.9599639845400543},
              {1e-09, 5.9978070150076865},
              {1e-100, 21.273453560965326},
              {1e-300, 37.0470962993612}};
  for (const auto& [tail, z] : rows) {
    expect_close(normal_at({1 - tail, tail}), z, 3e-15);
    expect_close(normal_at({tail, 1 - tail}), -z, 3e-15);
    expect_close(normal_tails(z), {1 - tail, tail}, 1e-15 * (1 + z * z));
  }
}

TEST(SpecialFunctions, LogFactorialHasItsKnownValues) {
  EXPECT_NEAR(mc::detail::log_factorial(0.5), -0.12078223763524522, 5e-15);
  EXPECT_NEAR(mc::detail::log_factorial(1), 0, 5e-15);
  expect_close(mc::detail::log_factorial(100), 363.73937555556347, 1e-15);
}

TEST(SpecialFunctions, GammaHasItsKnownValues) {
  const struct {
    double shape, x;
    Tails tails;
    double density;
  } rows[] = {{0.05, 1e-200, {1.0272168652716752e-10, 0.9999999998972783}, 5.136084326358376e+188},
              {0.05, 1, {0.98847634705146, 0.011523652948539912}, 0.018894598317901256},
              {0.05, 35, {1.0, 1.0767951411030943e-18}, 1.105250288140849e-18},
              {0.5, 0.2, {0.4729107431344619, 0.5270892568655381}, 1.0328830949345567},
              {1, 600, {1.0, 2.6503965530043108e-261}, 2.6503965530043108e-261},
              {2.5, 4, {0.8437643724222776, 0.15623562757772233}, 0.11022392188849095},
              {9.5, 1, {3.584514778675705e-07, 0.9999996415485222}, 3.0838448215451143e-06},
              {29, 29, {0.5246982718574589, 0.4753017281425412}, 0.07386915713933492},
              {30, 16, {0.00113119535715537, 0.9988688046428447}, 0.0010573748256660963},
              {30, 30, {0.52428301389368, 0.4757169861063199}, 0.07263452647159149},
              {30, 51, {0.999414384362708, 0.0005856156372919561}, 0.00026544693162066995},
              {30, 53, {0.9997680119795629, 0.0002319880204371086}, 0.00010961092868344619},
              {1000, 600, {2.324060057960917e-50, 1.0}, 1.5551266689591433e-50},
              {10000000, 9975000, {1.2645364603034291e-15, 0.9999999999999988}, 3.218344998454022e-18},
              {10000000, 10000100, {0.5126555493670147, 0.48734445063298526}, 0.00012609230200141683}};
  for (const auto& row : rows) {
    SCOPED_TRACE(testing::Message() << row.shape << " at " << row.x);
    const GammaDistribution gamma(row.shape);
    expect_close(gamma.tails(row.x), row.tails);
    expect_close(gamma.density(row.x), row.density);
    expect_close(gamma.quantile(row.tails), row.x);
  }
}

TEST(SpecialFunctions, BetaHasItsKnownValues) {
  const struct {
    double a, b, x;
    Tails tails;
    double density;
  } rows[] = {{0.05, 0.05, 0x1p-300, {1.5317399014079704e-05, 0.9999846826009859}, 1.5601046427775372e+84},
              {0.05, 7, 0.125, {0.985741729564313, 0.014258270435686966}, 0.18254338059280034},
              {0.5, 2, 1 - 0x1p-26, {0.9999999999999999, 8.326672726047705e-17}, 1.117587097865247e-08},
              {2, 3.5, 0.5, {0.7569320439671243, 0.2430679560328757}, 1.3921164754610154},
              {1, 1000000000, 0x1p-28, {0.9758938987204729, 0.02410610127952702}, 24106101.369329248},
              {49, 1000000000, 0x1p-25, {0.0007749792826521575, 0.9992250207173479}, 533473.173359901},
              {10000000, 0.05, 1 - 0x1p-22, {0.0015784169580200028, 0.99842158304198}, 20735.77640197063},
              {60, 60, 0.375, {0.002741844352942934, 0.9972581556470571}, 0.19361153242688575},
              {60, 60, 0.875, {1.0, 1.384554768440153e-23}, 5.7323315172215426e-21},
              {40, 300, 0.125, {0.6757851345429209, 0.32421486545707906}, 19.851638713011557},
              {10000000, 10000000, 0.4990234375, {1.2220720539735078e-18, 1.0}, 9.669530453211776e-14}};
  for (const auto& row : rows) {
    SCOPED_TRACE(testing::Message() << row.a << ", " << row.b << " at " << row.x);
    const BetaDistribution beta(row.a, row.b);
    // With two large shapes, the rounding of the odds moves a tail by more than the usual error.
    expect_close(beta.tails_at_odds(row.x / (1 - row.x)), row.tails, std::min(row.a, row.b) > 1e6 ? 2e-11 : 3e-13);
    expect_close(beta.density(row.x), row.density);
    expect_close(beta.quantile(row.tails), row.x);
  }
  // A fair coin's odds are exact, however many the tosses.
  expect_close(BetaDistribution(5e11 + 5e6, 5e11 - 5e6 + 1).tails_at_odds(1).below, 7.619929964183419e-24);
}

TEST(SpecialFunctions, StudentHasItsKnownValues) {
  const struct {
    double degrees, t, beyond, density;
  } rows[] = {{0.5, 1e+34, 6.414019508284458e-18, 1.6035048770711147e-52},
              {1, 1, 0.5, 0.15915494309189535},
              {2.5, 0.125, 0.9098759016085507, 0.3578851852816776},
              {7, 300, 1.2073170496429963e-15, 1.4084391850320305e-17},
              {63, 2, 0.04981576369904481, 0.055423078277300974},
              {1500, 2, 0.0456802906375663, 0.05405383291411552},
              {2500, 2, 0.045608266316207895, 0.05402871586377423},
              {10000, 30, 2.0443270474255706e-189, 2.8164124559252912e-188},
              {1000000000, 8.5, 1.8959095066934765e-17, 8.166245991693894e-17}};
  for (const auto& row : rows) {
    SCOPED_TRACE(testing::Message() << row.degrees << " at " << row.t);
    const StudentDistribution student(row.degrees);
    expect_close(student.beyond(-row.t), row.beyond);
    expect_close(student.density(row.t), row.density);
    expect_close(student.quantile({row.beyond / 2, 1 - row.beyond / 2}), -row.t);
  }
  expect_close(StudentDistribution(1).density(0), 1 / M_PI);
}

TEST(SpecialFunctions, QuantilesGiveBackTheirTails) {
  std::mt19937_64 engine(1);
  const auto log_uniform = [&](double low, double high) {
    return low * std::pow(high / low, static_cast<double>(engine() >> 11) * 0x1p-53);
  };
  for (int turn = 0; turn < 400; ++turn) {
    const double a = log_uniform(1, 1e7), b = log_uniform(1, 1e9), degrees = log_uniform(2, 1e9);
    const double tail = log_uniform(turn % 2 == 0 ? 1e-4 : 1e-280, 0.5);
    SCOPED_TRACE(testing::Message() << a << ", " << b << ", " << degrees << " at " << tail);
    // Rounding a quantile moves its tail by up to about z sqrt(shape) roundings.
    const GammaDistribution gamma(a);
    for (const Tails tails : {Tails{tail, 1 - tail}, Tails{1 - tail, tail}})
      expect_close(gamma.tails(gamma.quantile(tails)), tails, 1e-10);
    const BetaDistribution beta(std::min(a, b), std::max(a, b));
    const double x = beta.quantile({tail, 1 - tail});
    expect_close(beta.tails_at_odds(x / (1 - x)).below, tail, 1e-10);
    const StudentDistribution student(degrees);
    expect_close(student.beyond(student.quantile({1 - tail, tail})), 2 * tail, 2e-12);
  }
}

TEST(SpecialFunctions, ATrailChangesQuantilesOnlyByRounding) {
  const auto check = [](const auto& distribution) {
    mc::detail::QuantileTrail trail;
    for (int knot = -69; knot <= 69; ++knot) {
      const Tails tails = normal_tails(knot / 8.0);
      expect_close(distribution.quantile(tails, &trail), distribution.quantile(tails), 5e-13);
    }
  };
  for (const double shape : {0.05, 3.0, 1e7}) {
    check(GammaDistribution(shape));
    check(BetaDistribution(shape, 0.5));
    check(StudentDistribution(10 * shape));
  }
}

TEST(SpecialFunctions, EndsAndNaNsComeThrough) {
  constexpr double endless = std::numeric_limits<double>::infinity(), nan = std::numeric_limits<double>::quiet_NaN();
  EXPECT_EQ(normal_at({0, 1}), -endless);
  EXPECT_EQ(normal_at({0.5, 0.5}), 0);
  EXPECT_TRUE(std::isfinite(normal_at({1, 5e-324})));
  for (const double shape : {0.05, 3.0, 1e7}) {
    const GammaDistribution gamma(shape);
    const BetaDistribution beta(shape, shape);
    const StudentDistribution student(10 * shape);
    expect_close(gamma.tails(0), {0, 1});
    expect_close(gamma.tails(1e308), {1, 0});
    expect_close(gamma.tails(endless), {1, 0});
    expect_close(beta.tails_at_odds(0), {0, 1});
    expect_close(beta.tails_at_odds(endless), {1, 0});
    EXPECT_EQ(student.beyond(0), 1);
    EXPECT_EQ(student.beyond(endless), 0);
    EXPECT_EQ(gamma.quantile({0, 1}), 0);
    EXPECT_EQ(gamma.quantile({1, 0}), endless);
    EXPECT_EQ(beta.quantile({1, 0}), 1);
    EXPECT_EQ(student.quantile({0.5, 0.5}), 0);
    EXPECT_EQ(student.quantile({0, 1}), -endless);
    for (const double result : {gamma.tails(nan).below, gamma.quantile({nan, nan}), beta.tails_at_odds(nan).above,
                                beta.quantile({nan, nan}), student.beyond(nan), student.quantile({nan, nan})})
      EXPECT_TRUE(std::isnan(result));
  }
  EXPECT_EQ(GammaDistribution(0.05).quantile({1e-18, 1}), 0);
  EXPECT_EQ(StudentDistribution(0.5).quantile({1, 1e-200}), endless);
}

}  // namespace
}  // namespace test::special
