// Our exp, log, sin and cos against the C library's long double ones: with the GPU's shortcuts, and portable.
#include <boost/math/special_functions/erf.hpp>
#include <random>

#include "../support/simulate.hpp"

namespace test {
namespace {

class Math : public OnBackend {
 protected:
  static std::vector<double> apply(const std::string& function, const std::vector<double>& arguments, bool single) {
    const auto count = static_cast<double>(arguments.size());
    return simulate("draws", {"parameters.what=" + function, set("parameters.list", arguments),
                              set("run.samples", count), set("output.keep_samples", count), "run.on_nonfinite=skip",
                              on_gpu() ? "run.arithmetic=fast" : "run.arithmetic=portable",
                              single ? "run.precision=single" : "run.precision=double"})["x"]
        .samples;
  }

  /// The largest error in ulp, over arguments that are uniform from low to high, or whose logs are.
  static double worst(const std::string& function, long double (*exact)(long double), double low, double high,
                      bool single, bool logarithmic = false) {
    std::mt19937_64 engine(1);
    std::vector<double> arguments(30'000);
    for (double& x : arguments) {
      x = std::uniform_real_distribution(low, high)(engine);
      x = logarithmic ? std::exp(x) : x;
      x = single ? static_cast<float>(x) : x;
    }
    const std::vector<double> values = apply(function, arguments, single);
    double most = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const long double truth = exact(arguments[i]);
      const long double ulp = std::ldexp(1.0L, std::max(std::ilogb(truth), single ? -126 : -1022) - (single ? 23 : 52));
      const auto error = static_cast<double>(std::abs(values[i] - truth) / ulp);
      most = error <= most ? most : error;
    }
    std::printf("%s in %s from %g to %g: %.2f ulp\n", function.c_str(), single ? "single" : "double", low, high, most);
    return most;
  }
};
INSTANTIATE_TEST_SUITE_P(, Math, testing::Values("cpu", "cuda"),
                         [](const auto& each) { return std::string(each.param); });

TEST_P(Math, DoubleIsWithinFourUlp) {
  EXPECT_LE(worst("exp", expl, -745, 709.7, false), 4);
  EXPECT_LE(worst("exp", expl, -1, 1, false), 4);
  EXPECT_LE(worst("log", logl, -740, 709, false, true), 4);
  EXPECT_LE(worst("log", logl, 0.5, 2, false), 4);
  for (const double reach : {7.0, 1e6, 1e15}) {
    EXPECT_LE(worst("sin", sinl, -reach, reach, false), 4);
    EXPECT_LE(worst("cos", cosl, -reach, reach, false), 4);
  }
}

TEST_P(Math, SingleIsWithinItsStatedErrors) {
  // The GPU's exp is the hardware's: 2 + 1.2 |x| ulp.
  EXPECT_LE(worst("exp", expl, -1, 1, true), 4);
  EXPECT_LE(worst("exp", expl, -87, 88, true), on_gpu() ? 2 + 1.2 * 88 : 4);
  EXPECT_LE(worst("log", logl, -100, 88, true, true), 4);
  EXPECT_LE(worst("log", logl, 0.5, 2, true), 4);
  EXPECT_LE(worst("sqrt", sqrtl, -80, 80, true, true), 2);
  for (const double reach : {7.0, 4096.0, 1e7}) {
    EXPECT_LE(worst("sin", sinl, -reach, reach, true), 4);
    EXPECT_LE(worst("cos", cosl, -reach, reach, true), 4);
  }
}

TEST_P(Math, InfinitiesAndOverflowBehave) {
  using testing::ElementsAre;
  using testing::IsNan;
  constexpr double inf = HUGE_VAL;
  for (const bool single : {false, true}) {
    EXPECT_THAT(apply("exp", {inf, -inf, 710, -746, 1e30, -1e30, 0}, single), ElementsAre(inf, 0, inf, 0, inf, 0, 1));
    EXPECT_THAT(apply("log", {inf, 0, -1, -inf, 1}, single), ElementsAre(inf, -inf, IsNan(), IsNan(), 0));
    EXPECT_THAT(apply("sin", {inf, -inf, 0}, single), ElementsAre(IsNan(), IsNan(), 0));
    EXPECT_THAT(apply("cos", {inf, 0}, single), ElementsAre(IsNan(), 1));
  }
}

TEST_P(Math, NanComesThroughEveryFunction) {
  const std::string config =
      "model = 'formula'\ninputs.u.distribution = 'uniform'\n[formulas]\nn = 'sqrt(-1 - u)'\n"
      "a = 'exp(n)'\nb = 'log(n)'\nc = 'sin(n)'\nd = 'cos(n)'\ne = 'max(n, 0)'\nf = 'min(0, n)'\ng = 'n > 0'";
  for (const char* precision : {"run.precision=single", "run.precision=double"}) {
    const Outcome outcome =
        simulate(config, {precision, "run.samples=4", "output.keep_samples=4", "run.on_nonfinite=skip"});
    for (const mc::Output& output : outcome.outputs)
      EXPECT_TRUE(std::isnan(output.elements[0].samples.at(3))) << output.name;
  }
}

TEST(NormalQuantile, InvertsTheDistributionFunction) {
  for (int i = 0; i <= 3200; ++i) {
    const double u = std::exp2(-1 - i / 100.0) * 0.999;
    const double exact = -std::sqrt(2.0) * boost::math::erfc_inv(2 * u);
    if (u >= 0x1p-33) {
      EXPECT_NEAR(mc::detail::normal_quantile(u), exact, 1e-10) << u;
    }
  }
}

}  // namespace
}  // namespace test
