// Models that are only a log density, against exact posteriors.
#include <boost/math/distributions/students_t.hpp>
#include <numeric>

#include "files.hpp"

namespace test {
namespace {

using testing::Contains;
using testing::HasSubstr;

ON_EACH_BACKEND(Posteriors);

Settings shaped(const std::string& shape, int dimensions) {
  return {"parameters.shape=" + shape, set("parameters.dimensions", dimensions), "run.samples=256000"};
}

// The line's coefficients are Student's t about those of least squares, and the noise's square is an inverse gamma.
TEST_P(Posteriors, OfARegression) {
  const std::vector<double> heights{3.1, 3.9, 4.2, 5.3, 5.4, 6.8, 6.9, 7.4, 8.8, 8.9, 9.5, 10.7};
  const double mean = std::accumulate(heights.begin(), heights.end(), 0.0) / 12, spread = 143, degrees = 10;
  double slope = 0, squares = 0;
  for (int i = 0; i < 12; ++i) slope += (i - 5.5) * heights[i] / spread;
  for (int i = 0; i < 12; ++i) squares += std::pow(heights[i] - mean - slope * (i - 5.5), 2);
  const double scale = std::sqrt(squares / degrees / spread);

  const Outcome outcome = simulate(chain_example("regression"), {"run.samples=512000"});
  EXPECT_TRUE(sound(outcome["slope"], slope));
  EXPECT_TRUE(sound(outcome["intercept"], mean - 2015.5 * slope));
  EXPECT_TRUE(sound(outcome["noise"], std::sqrt(squares / 2) * std::tgamma(4.5) / std::tgamma(5)));
  EXPECT_NEAR(outcome["slope"].variance / (scale * scale * degrees / (degrees - 2)), 1, 0.03);
  for (const mc::Quantile& q : outcome["slope"].quantiles)
    EXPECT_NEAR(q.value, slope + scale * quantile(boost::math::students_t(degrees), q.p), q.high - q.low) << q.p;
  EXPECT_NEAR(outcome["slope"].r_hat, 1, 0.01);
  EXPECT_GT(outcome["slope"].effective_samples, 50000);
}

TEST_P(Posteriors, OfACorrelatedGaussianInTwentyDimensions) {
  const Outcome outcome =
      simulate(chain_file("densities"), shaped("gaussian", 20) + Settings{"output.covariance=true"});
  const auto sd = [](int i) { return std::pow(100, i / 19.0); };
  for (int i = 0; i < 20; ++i) {
    const mc::Estimate& x = outcome.output("x").elements[i];
    EXPECT_TRUE(sound(x, sd(i))) << i;
    EXPECT_GT(x.effective_samples, 20000);
    for (int j = 0; j < 20; ++j)
      EXPECT_NEAR(outcome.covariance[20 * i + j] / sd(i) / sd(j), std::pow(0.9, std::abs(i - j)), 0.03);
  }
}

TEST_P(Posteriors, NeedNoHintOfTheirPlaceOrScale) {
  for (const auto& [decades, centre] : {std::pair{12.0, 1.0}, {-12.0, 1.0}, {3.0, 1e5}}) {
    const Outcome outcome = simulate(
        chain_file("densities"),
        shaped("gaussian", 5) + Settings{set("parameters.decades", decades), set("parameters.centre", centre)});
    for (int i = 0; i < 5; ++i) {
      const mc::Estimate& x = outcome.output("x").elements[i];
      EXPECT_TRUE(sound(x, centre * std::pow(10, decades * i / 4))) << decades << " " << i;
      EXPECT_GT(x.effective_samples, 30000);
    }
  }
}

TEST_P(Posteriors, KeepWithinTheirBounds) {
  for (const std::string precision : {"double", "single"}) {
    const Outcome outcome =
        simulate(chain_file("densities"),
                 shaped("bounded", 3) + Settings{"run.precision=" + precision, "output.keep_samples=1000"});
    const std::vector<mc::Estimate>& x = outcome.output("x").elements;
    EXPECT_TRUE(agrees(x[0], -1 + 4 * 0.5 / 3.5));
    EXPECT_TRUE(agrees(x[1], 3));
    EXPECT_TRUE(agrees(x[2], -3));
    // The beta's density is infinite at -1, and a thousandth of it lies within 16 of single precision's steps from
    // there.
    const auto doubts = precision == "single" ? std::vector<std::string>{"rounding"} : std::vector<std::string>{};
    for (const mc::Estimate& each : x) EXPECT_EQ(each.doubts, doubts);
    EXPECT_GT(std::ranges::min(x[0].samples), -1);
    EXPECT_LT(std::ranges::max(x[2].samples), -2);
  }
  // This one starts where it has no density.
  EXPECT_TRUE(sound(simulate(chain_file("densities"), shaped("window", 1)).output("x").elements[0], 5.5));
}

// Beta(0.1, 0.1) has 1.3% of its weight within 1e-16 of 1, and Beta(0, 0) has no finite integral.
TEST_P(Posteriors, ThatRoundOntoABoundAreDoubted) {
  const auto pressed = [](double power) {
    return simulate(chain_file("densities"), shaped("pressed", 1) + Settings{set("parameters.rho", power)})
        .output("x")
        .elements[0];
  };
  EXPECT_TRUE(sound(pressed(0.5), 0.5));
  EXPECT_THAT(pressed(0.9).doubts, Contains("rounding"));
  EXPECT_THAT(pressed(1).doubts, Contains("rounding"));
}

TEST_P(Posteriors, NeedNoVarianceForTheirQuantiles) {
  const Outcome outcome = simulate(chain_file("densities"), shaped("cauchy", 1) + Settings{"output.quantiles=[0.75]"});
  const mc::Estimate& x = outcome.output("x").elements[0];
  EXPECT_NEAR(x.quantiles[0].value, 1, x.quantiles[0].high - x.quantiles[0].low);
  EXPECT_THAT(x.doubts, testing::Not(testing::AnyOf(testing::IsEmpty(), Contains("untuned"))));
}

TEST_P(Posteriors, OfAFunnelAreRightOrDoubted) {
  for (const int dimensions : {2, 10}) {
    for (int seed = 1; seed <= 5; ++seed) {
      const Outcome outcome =
          simulate(chain_file("densities"),
                   shaped("funnel", dimensions) + Settings{set("rng.seed", seed), "output.quantiles=[0.02275]"});
      const mc::Estimate& neck = outcome.output("x").elements[0];
      if (!neck.doubts.empty()) continue;
      EXPECT_TRUE(agrees(neck, 0)) << dimensions << " " << seed;
      EXPECT_NEAR(neck.quantiles[0].value, -6, neck.quantiles[0].high - neck.quantiles[0].low)
          << dimensions << " " << seed;
    }
  }
}

TEST_P(Posteriors, ThatAreNoneAreRefusedOrDoubted) {
  const std::string file = chain_file("densities");
  EXPECT_THAT(simulate(file, shaped("flat", 2)).output("x").elements[0].doubts, Contains("untuned"));
  EXPECT_THAT(refusal(file, shaped("nowhere", 1)), HasSubstr("give a start at which it is finite"));
  EXPECT_THAT(refusal(file, shaped("spike", 1)), HasSubstr("is infinite"));
  EXPECT_THAT(refusal(file, shaped("bounded", 3) + Settings{"parameters.start=3"}),
              HasSubstr("strictly between -1 and 3"));
  EXPECT_THAT(refusal(file, shaped("gaussian", 101)), HasSubstr("from 1 to 100 dimensions"));
  EXPECT_THAT(refusal(file, {"derivatives.parameters=rho"}), HasSubstr("not for a posterior"));
}

TEST_P(Posteriors, AreTunedAtEachPointOfASweep) {
  const Outcome outcome = simulate(chain_file("densities"), shaped("gaussian", 2) + Settings{"sweep.decades=[-3, 3]"});
  EXPECT_TRUE(sound(outcome.points[0].output("x").elements[1], 1e-3));
  EXPECT_TRUE(sound(outcome.points[1].output("x").elements[1], 1e3));
}

/// It has no prepare(), and measures something else than its coordinates.
struct UnitDisc {
  static constexpr int dimensions = 2;
  [[nodiscard]] MC_HD double log_density(const auto& x) const { return x[0] * x[0] + x[1] * x[1] < 1 ? 0 : -HUGE_VAL; }
  [[nodiscard]] MC_HD double measure(const auto& x) const { return x[0] * x[0] + x[1] * x[1]; }
};

/// It scores wherever it can.
struct ScoringNormal {
  static constexpr int dimensions = 1;
  double reach = 1;
  struct Density {
    mc::Tally<1> places;
    MC_HD double log_density(const auto& x, auto& s) const {
      s.score(places, x[0], 1);
      return -x[0] * x[0] / 2;
    }
    MC_HD void measure(const auto& x, auto& s) const { s.score(places, x[0], 1); }
  };
  Density prepare(mc::Setup& setup) const { return {setup.tally("places", "", {"x", {-reach, reach}})}; }
};

TEST(EmbeddedPosterior, ScoresOnlyItsSamples) {
  const mc::Result result = mc::run(ScoringNormal(), {.samples = 64000, .chains = 64, .warmup = 100});
  EXPECT_TRUE(agrees(result.output("places").elements[0], 0.6826894921));
}

TEST(EmbeddedPosterior, MeasuresWhatItLikes) {
  EXPECT_TRUE(sound(mc::run(UnitDisc(), {.samples = 64000, .chains = 64, .warmup = 100})["value"], 0.5));
}

/// Every other chain measures its second output so far apart, as if it were stuck on another peak.
struct TwoCamps {
  static constexpr int dimensions = 2;
  double apart = 0;

  static void describe(mc::Description& d) {
    d.output("mixed");
    d.output("split");
  }
  [[nodiscard]] MC_HD double log_density(const auto& x) const { return -(x[0] * x[0] + x[1] * x[1]) / 2; }
  MC_HD auto measure(const auto& x, auto& s) const { return mc::values(x[0], x[1] + (s.index() % 2 == 0 ? 0 : apart)); }
};

TEST(EmbeddedPosterior, MeetsNoGoalWhileAnUnwatchedOutputIsUnmixed) {
  const mc::Options options{
      .samples = 256'000, .seed = 1, .abs_error = 0.05, .watch = {"mixed"}, .chains = 64, .warmup = 100};
  EXPECT_EQ(mc::run(TwoCamps{.apart = 0}, options).stop_reason, mc::StopReason::precision);

  const mc::Result split = mc::run(TwoCamps{.apart = 10}, options);
  EXPECT_EQ(split.stop_reason, mc::StopReason::samples);
  EXPECT_THAT(split["mixed"].doubts, Contains("unmixed"));
  EXPECT_THAT(split.warnings, Contains(HasSubstr("since split is unmixed")));
}

}  // namespace
}  // namespace test
