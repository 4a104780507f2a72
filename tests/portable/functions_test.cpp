// The portable functions against the C library's long double ones. check.py holds the GPU to the same bits.
#include <gtest/gtest.h>

#include <mc/mc.hpp>
#include <numbers>
#include <random>

namespace test {
namespace {

namespace library = mc::detail::library;

/// Arguments are uniform from low to high, or have any sign and a size whose logarithm is.
struct Arguments {
  double low, high;
  bool logarithmic = false;
};

template <class Real>
double worst_ulp(Real (*ours)(Real, Real), long double (*exact)(long double, long double), Arguments first,
                 Arguments second) {
  using Limits = std::numeric_limits<Real>;
  std::mt19937_64 engine(1);
  const auto draw = [&](const Arguments& range) {
    const double x = std::uniform_real_distribution(range.low, range.high)(engine);
    return static_cast<Real>(range.logarithmic ? (engine() % 2 == 0 ? 1 : -1) * std::exp2(x) : x);
  };
  double worst = 0;
  for (int i = 0; i < 20'000; ++i) {
    const Real x = draw(first), y = draw(second), found = ours(x, y);
    const long double truth = exact(x, y);
    if (found == static_cast<Real>(truth) && std::isinf(found)) continue;
    if (std::isnan(found) && std::isnan(truth)) continue;
    const int power = truth == 0 ? Limits::min_exponent - 1 : std::max(std::ilogb(truth), Limits::min_exponent - 1);
    const auto error = static_cast<double>(std::abs(found - truth) / std::ldexp(1.0L, power - Limits::digits + 1));
    if (std::isnan(error)) return HUGE_VAL;
    worst = std::max(worst, error);
  }
  return worst;
}

/// Zeros with their signs, infinities, NaN, overflow and underflow are as in C.
template <class Real>
void expect_special_cases(const char* name, Real (*ours)(Real, Real), long double (*exact)(long double, long double)) {
  using Limits = std::numeric_limits<Real>;
  std::vector<Real> cases{0, 1, 2, 3, 0.5, 800, Limits::denorm_min(), Limits::max(), Limits::infinity()};
  for (const Real x : std::vector(cases)) cases.push_back(-x);
  cases.push_back(Limits::quiet_NaN());
  for (const Real x : cases) {
    for (const Real y : cases) {
      const Real found = ours(x, y), truth = static_cast<Real>(exact(x, y));
      const bool near = found == truth || std::abs(found / truth - 1) < 4 * Limits::epsilon();
      EXPECT_TRUE(std::isnan(truth) ? std::isnan(found) : near && std::signbit(found) == std::signbit(truth))
          << name << " of " << x << " and " << y << " is " << found << ", not " << truth;
    }
  }
}

/// `ulp` is the stated error in double precision. In single it is 1/2, and the little that rounding twice adds.
void expect_within(const char* name, double ulp, const auto& ours, long double (*exact)(long double, long double),
                   Arguments usual, Arguments second = {-3, 3}) {
  for (const Arguments& range : {usual, Arguments{-60, 11, true}, Arguments{-1074, 1024, true}})
    EXPECT_LE(worst_ulp<double>(ours, exact, range, second), ulp) << name << " from " << range.low;
  for (const Arguments& range : {usual, Arguments{-149, 128, true}})
    EXPECT_LE(worst_ulp<float>(ours, exact, range, second), 0.501) << name << " in single from " << range.low;
  expect_special_cases<double>(name, ours, exact);
  expect_special_cases<float>(name, ours, exact);
}

#define EXPECT_WITHIN(ULP, NAME, ...)                                  \
  expect_within(                                                       \
      #NAME, ULP, [](auto x, auto /*y*/) { return library::NAME(x); }, \
      [](long double x, long double /*y*/) { return std::NAME(x); }, {__VA_ARGS__})

TEST(PortableFunctions, AreWithinTheirStatedErrors) {
  EXPECT_WITHIN(1, log, 0.5, 2);
  EXPECT_WITHIN(1, log2, 0.5, 2);
  EXPECT_WITHIN(1, log10, 0.5, 2);
  EXPECT_WITHIN(1, log1p, -1, 1);
  EXPECT_WITHIN(1, expm1, -1, 1);
  EXPECT_WITHIN(1, sin, -9, 9);
  EXPECT_WITHIN(1, cos, -9, 9);
  EXPECT_WITHIN(1, tan, -9, 9);
  EXPECT_WITHIN(1, asin, -1, 1);
  EXPECT_WITHIN(1, acos, -1, 1);
  EXPECT_WITHIN(1, atan, -3, 3);
  EXPECT_WITHIN(1, sinh, -3, 3);
  EXPECT_WITHIN(1, cosh, -3, 3);
  EXPECT_WITHIN(1, tanh, -3, 3);
  EXPECT_WITHIN(2, erf, -2, 2);
  EXPECT_WITHIN(2, erfc, -1, 28);
  const auto pow = [](auto x, auto y) { return mc::pow(x, y); };
  expect_within("pow", 1, pow, powl, {0, 9});
  expect_within("pow", 1, pow, powl, {0.6, 1.5}, {-1500, 1500});
  expect_within("atan2", 1, [](auto y, auto x) { return mc::atan2(y, x); }, atan2l, {-3, 3});
  expect_within("hypot", 1, [](auto x, auto y) { return library::hypot(x, y); }, hypotl, {-3, 3});
}

TEST(PortableFunctions, TheHostsExponentialsAreWithinOneUlp) {
  namespace portable = mc::detail::portable;
  const auto exp = [](double x, double /*y*/) { return portable::exp(x); };
  const auto exp2 = [](double x, double /*y*/) { return portable::exp2(x); };
  EXPECT_LE(worst_ulp<double>(exp, [](long double x, long double /*y*/) { return expl(x); }, {-750, 750}, {0, 1}), 1);
  EXPECT_LE(worst_ulp<double>(exp2, [](long double x, long double /*y*/) { return exp2l(x); }, {-1100, 1100}, {0, 1}),
            1);
  for (int power = -1074; power < 1024; ++power) {
    EXPECT_EQ(portable::exp2(power), std::ldexp(1.0, power));
    EXPECT_EQ(portable::log2(std::ldexp(1.0, power)), power);
  }
}

/// The CPU has no shortcuts, so these are the portable draws. Their uniforms are exact, or rounded once.
template <class Real>
void expect_accurate_draws(double quantile_error) {
  namespace detail = mc::detail;
  using Bits = typename detail::Traits<Real>::Bits;
  constexpr long double ulp = std::numeric_limits<Real>::epsilon(), turn = 2 * std::numbers::pi_v<long double>;
  std::mt19937_64 engine(2);
  for (int i = 0; i < 50'000; ++i) {
    // Half lie far into the tail.
    const Bits first = static_cast<Bits>(engine()) >> (i % 2 * (i % 31)), second = static_cast<Bits>(engine());
    const long double exponential = -logl(detail::to_fine_uniform<Real>(first)), radius = sqrtl(2 * exponential);
    ASSERT_LE(fabsl(detail::to_exponential<Real>(first) / exponential - 1), 2 * ulp);
    const long double angle = turn * (std::ldexp(static_cast<long double>(second), -8 * int{sizeof(Bits)}) - 0.5L);
    const auto [sine, cosine] = detail::to_angle<Real>(second);
    ASSERT_LE(fabsl(detail::to_radius<Real>(first) * cosine - radius * cosl(angle)), 4 * ulp * radius);
    ASSERT_LE(fabsl(detail::to_radius<Real>(first) * sine - radius * sinl(angle)), 4 * ulp * radius);

    // One step of Newton's method says how far off a quantile is.
    const Real u = std::max(detail::to_uniform<Real>(first), Real(0x1p-33));
    const long double z = detail::normal_quantile(u);
    ASSERT_LE(fabsl(erfcl(-z / sqrtl(2)) / 2 - u) * sqrtl(turn) * expl(z * z / 2), quantile_error) << u;
  }
}

TEST(PortableFunctions, DrawsAreWithinTheirStatedErrors) {
  expect_accurate_draws<double>(1e-10);
  expect_accurate_draws<float>(2e-6);
}

TEST(PortableFunctions, ReduceTheDoubleThatIsNearestToAMultipleOfHalfPi) {
  EXPECT_EQ(mc::cos(0x1.6ac5b262ca1ffp+849), -0x1.14ae72e6ba22fp-61);
}

TEST(PortableFunctions, AFastSamplerKeepsThePlatformsOwn) {
  const mc::detail::Sampling sampling(mc::Arithmetic::fast);
  for (int i = 1; i < 300; ++i) EXPECT_EQ(mc::erfc(i / 100.0), std::erfc(i / 100.0));
}

}  // namespace
}  // namespace test
