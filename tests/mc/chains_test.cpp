// Few chains get errors by blocking; chains that have not mixed are doubted.
#include <numeric>

#include "../support/simulate.hpp"

namespace test {
namespace {

using testing::Contains;
using testing::IsEmpty;

ON_EACH_BACKEND(FewChains);

TEST_P(FewChains, HaveErrorsAndASoundAutocorrelationTime) {
  for (const int chains : {1, 2, 4, 7}) {
    SCOPED_TRACE(chains);
    const Outcome outcome = simulate("autoregressive", {set("run.chains", chains), "parameters.rho=0.9",
                                                        "run.samples=4e5", "output.quantiles=[0.8413447461]"});
    const mc::Estimate x = outcome["x"];
    // It has at least 64 blocks.
    EXPECT_NEAR(x.autocorrelation_time, 19, 19 * 3 * std::sqrt(2.0 / 63));
    EXPECT_NEAR(x.r_hat, 1, 0.001);
    EXPECT_TRUE(agrees(x, 0));
    EXPECT_TRUE(agrees(outcome["spread"], 1));
    EXPECT_GT(outcome.output("sign").elements[0].error, 0.001);
    EXPECT_NEAR(outcome.output("sign").elements[0].mean, 0.5, 0.015);
    EXPECT_NEAR(x.quantiles[0].value, 1, 0.04);
    EXPECT_GT(x.quantiles[0].high - x.quantiles[0].low, 0.015);
  }
}

TEST_P(FewChains, BlocksAndRHatAreThoseOfTheSamples) {
  // 4,096 measurements leave blocks that are a power of two long, and halves that are equal.
  const mc::Estimate x = simulate(
      "autoregressive", {"run.chains=1", "parameters.rho=0.5", "run.samples=4096", "output.keep_samples=4096"})["x"];
  const auto mean_of = [&](std::size_t first, std::size_t count) {
    return std::accumulate(x.samples.data() + first, x.samples.data() + first + count, 0.0) /
           static_cast<double>(count);
  };
  std::vector<testing::Matcher<double>> errors;
  for (std::size_t length = 32; length <= 1024; length *= 2) {
    const double blocks = 4096.0 / static_cast<double>(length);
    double squares = 0;
    for (std::size_t first = 0; first < 4096; first += length) squares += std::pow(mean_of(first, length) - x.mean, 2);
    errors.push_back(testing::DoubleNear(std::sqrt(squares / (blocks - 1) / blocks), 1e-12));
  }
  EXPECT_THAT(x.error, testing::AnyOfArray(errors));

  const double early = mean_of(0, 2048), late = mean_of(2048, 2048);
  double within = 0;
  for (std::size_t i = 0; i < 4096; ++i) within += std::pow(x.samples[i] - (i < 2048 ? early : late), 2) / (2 * 2047);
  const double between = 2048 * (early - late) * (early - late) / 2;
  EXPECT_NEAR(x.r_hat, std::sqrt((2047 * within + between) / (2048 * within)), 1e-12);
}

TEST_P(FewChains, KeepTheirBitsHoweverTheyAreSliced) {
  const Settings one{"run.chains=2", "run.samples=30000", "output.quantiles=[0.5]"};
  // A goal that is never met cuts the run at every check.
  EXPECT_EQ(simulate("autoregressive", one).bits,
            simulate("autoregressive", one + Settings{"run.abs_error=1e-9"}).bits);
}

TEST_P(FewChains, ShareTheirBlocksAcrossADifference) {
  const Outcome outcome = simulate(
      "autoregressive", {"run.chains=1", "run.samples=1e5", "sweep.rho=[0.5, 0.95]", "output.differences=true"});
  EXPECT_GT(outcome.difference_error, 0.005);
  EXPECT_NEAR(outcome.difference, 0, 4.5 * outcome.difference_error);
}

TEST_P(FewChains, ThatHaveNotMixedAreDoubtedAndStopNoGoal) {
  for (const int chains : {4, 4096}) {
    const Outcome outcome = simulate(
        "autoregressive", {set("run.chains", chains), "parameters.rho=0.9999", "run.samples=2e4", "run.abs_error=10"});
    EXPECT_GT(outcome["x"].r_hat, 1.1);
    EXPECT_THAT(outcome["x"].doubts, Contains("unmixed"));
    EXPECT_THAT(outcome["spread"].doubts, Contains("unmixed"));
    EXPECT_THAT(outcome.output("sign").elements[0].doubts, Contains("unmixed"));
    EXPECT_EQ(outcome.stop_reason, mc::StopReason::samples);
  }
  const Outcome sound = simulate("autoregressive", {"run.chains=1", "run.abs_error=0.02", "run.watch=x"});
  EXPECT_EQ(sound.stop_reason, mc::StopReason::precision);
  EXPECT_THAT(sound["x"].doubts, IsEmpty());
}

TEST_P(FewChains, MeetAGoalAtEveryPointOfALargeSweep) {
  const Outcome outcome = simulate("autoregressive", {"run.chains=4", "run.abs_error=0.1", "run.watch=x",
                                                      "rng.common=false", "sweep.rho={from=0.1,to=0.5,points=20}"});
  EXPECT_EQ(outcome.stop_reason, mc::StopReason::precision);
}

TEST_P(FewChains, MayBeVeryShort) {
  for (int samples = 1; samples <= 9; ++samples) {
    const mc::Estimate x =
        simulate("autoregressive", {"run.chains=1", set("run.samples", samples), "output.expected_shortfall=[0.5]",
                                    "output.shortest_interval=0.5"})["x"];
    EXPECT_THAT(x.doubts, testing::Not(IsEmpty())) << samples;
    EXPECT_EQ(std::isnan(x.r_hat), samples < 4) << samples;
  }
}

}  // namespace
}  // namespace test
