// Limits of many steps against prices in continuous time.
#include "cases.hpp"

namespace test {
namespace {

using testing::HasSubstr;

ON_EACH_BACKEND(Extrapolation);

/// Kemna and Vorst's, and by the reflection formula.
constexpr double continuous_asian = 5.546818633789208, continuous_barrier = 8.665471658245664;

Settings geometric_from(int steps) {
  return {"parameters.average=geometric", set("parameters.steps", steps), "extrapolate.parameter=steps"};
}

/// The logarithm of a geometric average over n dates is normal.
double geometric_price(double n) {
  const double mean = 0.03 * (n + 1) / (2 * n), sd = 0.2 * std::sqrt((n + 1) * (2 * n + 1) / 6) / n;
  const auto below = [](double z) { return std::erfc(-z / std::sqrt(2.0)) / 2; };
  return 100 * std::exp(-0.05) * (std::exp(mean + sd * sd / 2) * below(mean / sd + sd) - below(mean / sd));
}

TEST_P(Extrapolation, LevelsAreCoupledWithEveryGenerator) {
  for (const char* way :
       {"rng.generator=philox", "rng.generator=sobol", "rng.generator=xorwow", "rng.generator=mrg32k3a",
        "run.antithetic=true", "run.precision=single", "rng.seeding=seed"}) {
    // Five steps are no power of two, and fill no whole block of words.
    const Outcome outcome = simulate("asian", geometric_from(5) + Settings{"run.samples=131072", way});
    const mc::Estimate& price = outcome["price"];
    EXPECT_TRUE(agrees(price, continuous_asian)) << way;
    EXPECT_GE(price.error, price.bias);
    ASSERT_EQ(price.levels.size(), 3);
    for (const auto& [steps, value, change] : price.levels) {
      EXPECT_TRUE(agrees(value, geometric_price(steps))) << way;
      if (steps == 5) continue;
      EXPECT_TRUE(agrees(change, geometric_price(steps) - geometric_price(steps / 2.0))) << way;
      // Independent levels would give 0.033.
      EXPECT_LT(change.error, 0.005) << way;
    }
    EXPECT_EQ(outcome.said, "") << way;
  }
}

TEST_P(Extrapolation, TheBiasIsInTheError) {
  const mc::Estimate price =
      simulate("asian", geometric_from(2) + Settings{"rng.generator=sobol", "run.samples=262144"})["price"];
  const auto richardson = [](double n) { return 2 * geometric_price(n) - geometric_price(n / 2); };
  EXPECT_NEAR(price.mean, richardson(8), 2e-3);
  EXPECT_NEAR(price.bias, std::abs(richardson(8) - richardson(4)), 2e-3);
  EXPECT_GT(std::abs(price.mean - continuous_asian), 5 * price.levels.back().value.error);
  EXPECT_TRUE(holds(price, continuous_asian));
}

TEST_P(Extrapolation, AGoalAddsTheLevelsThatItNeeds) {
  const Settings goal{"rng.generator=sobol", "run.samples=1e8"};
  const Outcome asian = simulate("asian", geometric_from(2) + goal + Settings{"run.abs_error=1e-3"});
  EXPECT_EQ(asian.stop_reason, mc::StopReason::precision);
  EXPECT_GT(asian["price"].levels.size(), 3);
  EXPECT_LE(asian.error(), 1e-3);
  EXPECT_TRUE(agrees(asian["price"], continuous_asian));
  EXPECT_GT(asian.evaluations, asian.samples * asian["price"].levels.size());

  const Outcome barrier =
      simulate("barrier", down_and_out + goal +
                              Settings{"extrapolate={ parameter = 'steps', order = 0.5 }", "run.abs_error=0.08"});
  EXPECT_EQ(barrier.stop_reason, mc::StopReason::precision);
  EXPECT_TRUE(agrees(barrier["price"], continuous_barrier));
}

TEST_P(Extrapolation, AWrongOrderIsDoubted) {
  for (const char* order : {"extrapolate.order=0.5", "extrapolate.order=2"}) {
    const Outcome outcome = simulate("asian", geometric_from(4) + Settings{"run.samples=1e5", order});
    EXPECT_THAT(outcome["price"].doubts, testing::ElementsAre("wrong_order"));
    EXPECT_THAT(outcome.said, HasSubstr("but at about 1.0"));
  }
  const Outcome barrier =
      simulate("barrier", down_and_out + Settings{"extrapolate.parameter=steps", "run.samples=2e5"});
  EXPECT_THAT(barrier["price"].doubts, testing::ElementsAre("wrong_order"));
}

TEST_P(Extrapolation, PointsOfASweepAreComparedInTheLimit) {
  const Outcome outcome = simulate(
      "asian", geometric_from(4) + Settings{"sweep.strike=[1, 100]", "output.differences=true", "run.samples=1e5"});
  const double forward = 100 * std::exp(-0.05 + 0.015 + 0.04 / 6) - std::exp(-0.05);
  EXPECT_TRUE(agrees(outcome["price"], forward));
  EXPECT_NEAR(outcome.difference, outcome.points[1].mean() - outcome.mean(), 1e-9);
  EXPECT_NEAR(outcome.difference, continuous_asian - forward, 4.5 * outcome.difference_error);
}

TEST_P(Extrapolation, AModelWithoutAPathRunsUncoupledAndIsToldSo) {
  const Outcome outcome = simulate(R"toml(model = 'formula'
parameters.n = 4
inputs.u = { distribution = 'uniform', repeated = true }
formulas.square = '(sum_of(n, u) / n)^2'
extrapolate.parameter = 'n'
)toml");
  EXPECT_TRUE(agrees(outcome["square"], 0.25));
  EXPECT_LT(outcome.error(), 1e-3);
  EXPECT_THAT(outcome.said, HasSubstr("its levels are not coupled"));
}

TEST_P(Extrapolation, DrawsWithinAPathDoNotSpoilLaterSamples) {
  const Outcome outcome = simulate("heston", {"parameters.steps=8", "extrapolate.parameter=steps", "run.samples=5e4"});
  const mc::Estimate::Level& finest = outcome["price"].levels.back();
  EXPECT_LT(finest.change.error, 0.3 * finest.value.error);
}

TEST_P(Extrapolation, WhatHasNoLimitIsRefusedWithTheReason) {
  EXPECT_THAT(refusal("asian", {"extrapolate.parameter=volatility"}), HasSubstr("must name a number of steps"));
  EXPECT_THAT(refusal("asian", {"extrapolate.parameter=stpes"}), HasSubstr("did you mean \"steps\""));
  EXPECT_THAT(refusal("asian", geometric_from(400'000)), HasSubstr("steps cannot be doubled to 1600000"));
  EXPECT_THAT(refusal("asian", {"extrapolate.order=2"}), HasSubstr("extrapolate.parameter: is missing"));
  EXPECT_THAT(refusal("asian", geometric_from(4) + Settings{"extrapolate.levels=2"}), HasSubstr("at least 3"));
  EXPECT_THAT(refusal("asian", geometric_from(4) + Settings{"importance.output=price"}),
              HasSubstr("paths of different lengths"));
  EXPECT_THAT(refusal("photon", {"extrapolate.parameter=depth_bins"}), HasSubstr("other axes"));
  EXPECT_THAT(refusal("ising", {"extrapolate.parameter=size"}), HasSubstr("use a [sweep]"));
}

}  // namespace
}  // namespace test
