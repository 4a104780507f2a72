// Derivatives against closed forms.
#include <numbers>

#include "../../mc/dependence/derivatives.hpp"
#include "cases.hpp"

namespace test {
namespace {

using testing::DoubleNear, testing::HasSubstr, testing::Pointwise;

ON_EACH_BACKEND(Derivatives);

/// Every output has a closed form. `p` is a probability, so it cannot be moved below 0 or above 1.
constexpr const char* shapes = R"toml(model = 'formula'
parameters = { spot = 100, width = 0.2, p = 0.5, shift = 0 }
inputs = { z.distribution = 'normal', hit = { distribution = 'bernoulli', p = 'p' } }
tallies.side = { value = 'z + shift', bins = [-inf, 0, inf] }
derived.square = 'smooth^2'
[formulas]
digital = 'exp(-0.05) * (spot * exp(0.03 + width * z) > 100)'
smooth = 'exp(shift + z / 2)'
root = 'sqrt(shift + 1) * z^2'
event = 'hit'
)toml";

double density(double z) { return std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi); }

TEST(DifferenceWeights, AreThoseOfTheTextbooks) {
  using mc::detail::difference_weights;
  EXPECT_THAT(difference_weights({-2, -1, 0, 1, 2}, 1),
              Pointwise(DoubleNear(1e-15), {1. / 12, -2. / 3, 0., 2. / 3, -1. / 12}));
  EXPECT_THAT(difference_weights({-1, 0, 1}, 2), Pointwise(DoubleNear(1e-15), {1., -2., 1.}));
  EXPECT_THAT(difference_weights({0, 1, 2}, 1), Pointwise(DoubleNear(1e-15), {-1.5, 2., -0.5}));
}

TEST_P(Derivatives, ASmoothModelTakesTwoLegsForEachAndMatchesItsPathwiseOutputs) {
  const Settings greeks{"derivatives={ parameters = ['spot', 'volatility'], outputs = 'price' }", "run.samples=61500"};
  const Outcome outcome = simulate("european", greeks);
  const auto& found = outcome["price"].derivatives;
  EXPECT_TRUE(agrees(found.at("spot"), 0.6368306511756191));
  EXPECT_TRUE(agrees(found.at("volatility"), 37.52403469169379));
  EXPECT_LT(found.at("volatility").error, 0.375);
  EXPECT_NEAR(found.at("volatility").mean, outcome["vega"].mean, 1e-3);
  EXPECT_TRUE(outcome["vega"].derivatives.empty());
  const Outcome longer = simulate("european", greeks + Settings{"run.samples=61501"});
  EXPECT_EQ(longer.evaluations - outcome.evaluations, 5);
  // The mean has the draws of a plain run.
  EXPECT_EQ(outcome.mean(), simulate("european", {"run.samples=61500"}).mean());
  EXPECT_EQ(outcome.said, "");
}

TEST_P(Derivatives, JumpsNeedNoHelp) {
  const Outcome digital =
      simulate(shapes, {"derivatives={ parameters = 'spot', outputs = 'digital' }", "run.samples=255000"});
  EXPECT_TRUE(agrees(digital["digital"].derivatives.at("spot"), 0.01876201734584689));
  EXPECT_LT(digital["digital"].derivatives.at("spot").error, 1.876e-4);

  const Outcome barrier =
      simulate("barrier", down_and_out + Settings{"derivatives.parameters=spot", "run.samples=52500"});
  EXPECT_TRUE(agrees(barrier["price"].derivatives.at("spot"), 0.7521815078350369));
  EXPECT_LT(barrier["price"].derivatives.at("spot").error, 0.00752);
  EXPECT_EQ(barrier.said, "");
}

TEST_P(Derivatives, SecondOnesHoldWithEveryWayOfSampling) {
  for (const char* way : {"rng.generator=philox", "rng.generator=sobol", "rng.generator=xorwow", "run.antithetic=true",
                          "run.control=true", "run.precision=single", "output.quantiles=[0.5]", "rng.common=false"}) {
    const Outcome outcome = simulate("european", {"derivatives={ parameters = 'spot', second = 'spot' }",
                                                  "run.samples=131072", "sweep.strike=[90, 100]", way});
    const mc::Result& at_the_money = outcome.points[1];
    EXPECT_TRUE(agrees(at_the_money["price"].derivatives.at("spot"), 0.6368306511756191)) << way;
    EXPECT_TRUE(agrees(at_the_money["price"].second_derivatives.at("spot"), 0.018762017345846895)) << way;
    EXPECT_TRUE(agrees(at_the_money["delta"].derivatives.at("spot"), 0.018762017345846895)) << way;
    EXPECT_LT(at_the_money["price"].second_derivatives.at("spot").error, 5e-4) << way;
    EXPECT_TRUE(agrees(outcome["price"].derivatives.at("spot"), 0.8097030607754920)) << way;
  }
}

TEST_P(Derivatives, EveryKindOfOutputHasThemAtAParameterOfZero) {
  const Outcome outcome = simulate(shapes, {"derivatives.parameters=shift", "run.samples=4e5"});
  const double mean = std::exp(0.125);
  EXPECT_TRUE(agrees(outcome["smooth"].derivatives.at("shift"), mean));
  EXPECT_TRUE(agrees(outcome["square"].derivatives.at("shift"), 2 * mean * mean));
  EXPECT_TRUE(agrees(outcome.output("side").elements[0].derivatives.at("shift"), -density(0)));
  EXPECT_LT(outcome.output("side").elements[0].derivatives.at("shift").error, 0.01);
  EXPECT_EQ(outcome["digital"].derivatives.at("shift").mean, 0);
  EXPECT_EQ(outcome.said, "");
}

TEST_P(Derivatives, AtTheEndOfARangeTheyAreToOneSide) {
  const Outcome ends =
      simulate(shapes, {"derivatives={ parameters = 'p', outputs = 'event' }", "sweep.p=[0, 0.99, 1]"});
  for (const mc::Result& point : ends.points) {
    EXPECT_TRUE(agrees(point["event"].derivatives.at("p"), 1));
    EXPECT_LT(point["event"].derivatives.at("p").error, 0.05);
  }
  // Below -1 this model takes the parameter, and gives NaN.
  const Outcome near_nan =
      simulate(shapes, {"derivatives={ parameters = 'shift', outputs = 'root' }", "parameters.shift=-0.999"});
  EXPECT_TRUE(agrees(near_nan["root"].derivatives.at("shift"), 0.5 / std::sqrt(0.001)));
  EXPECT_LT(near_nan["root"].derivatives.at("shift").error, 0.05);
}

TEST_P(Derivatives, ASteepMeanGetsANarrowerBump) {
  const double spot = 100 * std::exp(-0.03);
  const Outcome outcome = simulate(shapes, {"derivatives={ parameters = 'spot', outputs = 'digital' }",
                                            "parameters.width=0.002", set("parameters.spot", spot)});
  const double exact = std::exp(-0.05) * density(0) / (0.002 * spot);
  EXPECT_TRUE(agrees(outcome["digital"].derivatives.at("spot"), exact));
  EXPECT_LT(outcome["digital"].derivatives.at("spot").error, 0.02 * exact);
}

TEST_P(Derivatives, TheBiasIsInTheErrorAndAGoalNarrowsTheBump) {
  const Settings precise{"derivatives={ parameters = 'spot', outputs = 'digital' }", "rng.generator=sobol",
                         "parameters.width=0.1", "run.samples=524288"};
  const double exact = std::exp(-0.05) * density(0.3) / 10;
  const mc::Estimate::Value fixed = simulate(shapes, precise)["digital"].derivatives.at("spot");
  EXPECT_NEAR(fixed.mean, exact, 2 * fixed.error);

  const double goal = fixed.error / exact / 2;
  const Outcome outcome = simulate(shapes, precise + Settings{set("run.rel_error", goal), "run.samples=1e8"});
  EXPECT_EQ(outcome.stop_reason, mc::StopReason::precision);
  EXPECT_TRUE(agrees(outcome["digital"].derivatives.at("spot"), exact));
  EXPECT_LE(outcome["digital"].derivatives.at("spot").error, 1.001 * goal * exact);
}

TEST_P(Derivatives, TheBumpFitsAParameterThatIsHugeOrTinyBesideItsEffect) {
  const Outcome huge = simulate(shapes, {"derivatives={ parameters = 'spot', outputs = 'digital' }",
                                         "parameters.width=1e-7", set("parameters.spot", 100 * std::exp(-0.03))});
  const double exact = std::exp(-0.02) * density(0) / 1e-5;
  EXPECT_TRUE(agrees(huge["digital"].derivatives.at("spot"), exact));
  EXPECT_LT(huge["digital"].derivatives.at("spot").error, 0.02 * exact);

  for (const char* precision : {"run.precision=double", "run.precision=single"}) {
    const Outcome tiny = simulate(
        "european", {"derivatives={ parameters = 'rate', outputs = 'price' }", "parameters.rate=7e-18", precision});
    EXPECT_TRUE(agrees(tiny["price"].derivatives.at("rate"), 46.01721627229710));
    EXPECT_LT(tiny["price"].derivatives.at("rate").error, 0.1);
  }
  const Outcome infinite = simulate(
      shapes, {"derivatives={ parameters = 'shift', outputs = 'root' }", "parameters.shift=-1", "run.samples=1e4"});
  EXPECT_THAT(infinite["root"].doubts, testing::Contains("no_slope"));
}

TEST_P(Derivatives, ARareJumpOnASmoothOutputIsFoundOrDoubted) {
  const std::string config = R"toml(model = 'formula'
parameters = { a = 1, edge = 4.5 }
inputs.x = { distribution = 'normal', mean = 'a' }
formulas.y = 'x + 1000 * (x > edge)'
derivatives.parameters = 'a'
)toml";
  const mc::Estimate::Value seen = simulate(config)["y"].derivatives.at("a");
  EXPECT_TRUE(agrees(seen, 1 + 1000 * density(3.5)));
  EXPECT_LT(seen.error, 0.25);

  // This happens three times in a million, which is too rare for the pilot.
  const Settings rarer{"parameters.edge=5.5", "run.samples=3e6"};
  EXPECT_THAT(simulate(config, rarer)["y"].doubts, testing::Contains("unseen_jump"));
  const Outcome with_goal = simulate(config, rarer + Settings{"run.abs_error=1e-4"});
  EXPECT_THAT(with_goal["y"].doubts, testing::Not(testing::Contains("unseen_jump")));
  EXPECT_GT(with_goal.evaluations, 7 * with_goal.samples);
}

TEST_P(Derivatives, AGoalIsMetByOneThatIsZero) {
  const Outcome outcome =
      simulate(shapes, {"derivatives={ parameters = 'shift', outputs = 'digital' }", "run.rel_error=0.01"});
  EXPECT_EQ(outcome.stop_reason, mc::StopReason::precision);
}

TEST_P(Derivatives, FewJumpsAreDoubted) {
  const Outcome outcome = simulate(shapes, {"derivatives={ parameters = 'spot', outputs = 'digital' }",
                                            "parameters.spot=55", "run.samples=5000", "rng.samples_per_stream=4"});
  EXPECT_THAT(outcome["digital"].doubts, testing::Contains("few_differ"));
}

TEST_P(Derivatives, ARareEventSharesItsProposalWithItsLegs) {
  const Outcome outcome = simulate(R"toml(model = 'formula'
parameters.b = 5
inputs.z.distribution = 'normal'
formulas = { g = 'b - z', failed = 'g <= 0' }
importance = { output = 'failed', score = 'g' }
derivatives = { parameters = 'b', outputs = 'failed' }
run.samples = 4e5
)toml");
  EXPECT_TRUE(agrees(outcome["failed"].derivatives.at("b"), -density(5)));
  EXPECT_LT(outcome["failed"].derivatives.at("b").error, 0.03 * density(5));
}

TEST_P(Derivatives, AWalkKeepsItsSamplesPaired) {
  // X is Poisson, of mean k (1 - exp(-t)).
  const Outcome outcome = simulate(R"toml(model = 'reactions'
parameters = { species.X = 0, times = [2], reactions = [{ equation = '-> X', rate = 5 }, { equation = 'X ->', rate = 1 }] }
derivatives.parameters = ['reactions[0].rate']
run.samples = 1e5
)toml");
  const mc::Estimate::Value found = outcome.output("X").elements[0].derivatives.at("reactions[0].rate");
  EXPECT_TRUE(agrees(found, 1 - std::exp(-2)));
  // Independent legs would give 0.06.
  EXPECT_LT(found.error, 0.03);
  EXPECT_EQ(outcome.why_interpreted, "");
}

TEST_P(Derivatives, AChainsEnergyFallsByItsSpecificHeat) {
  const Outcome outcome =
      simulate("ising", {"parameters={ size = 4, beta = 0.3 }", "run.chains=64", "run.warmup=50", "run.samples=128000",
                         "derivatives={ parameters = 'beta', outputs = 'energy' }"});
  const mc::Estimate::Value found = outcome["energy"].derivatives.at("beta");
  EXPECT_TRUE(agrees(found, -outcome["specific_heat"].mean / 0.09));
  EXPECT_LT(found.error, 0.1 * std::abs(found.mean));
}

TEST_P(Derivatives, WhatCannotBeMovedIsRefusedWithTheReason) {
  EXPECT_THAT(refusal("asian", {"derivatives.parameters=steps"}),
              HasSubstr("steps is a whole number, which has no derivative"));
  EXPECT_THAT(refusal("asian", {"derivatives.second=spto"}),
              HasSubstr("derivatives.second: unknown parameter \"spto\"; did"));
  EXPECT_THAT(refusal("asian", {"derivatives.parameters=type"}), HasSubstr("only a finite number can be moved"));
  EXPECT_THAT(refusal("asian", {"derivatives.parameters=['spot', 'spot']"}), HasSubstr("has \"spot\" twice"));
  EXPECT_THAT(refusal("asian", {"derivatives.outputs=price"}), HasSubstr("derivatives.parameters: is missing"));
  EXPECT_THAT(refusal("asian", {"derivatives={}"}), HasSubstr("derivatives.parameters: is missing"));
  EXPECT_THAT(refusal("asian", {"derivatives={ parameters = 'spot', outputs = 'prise' }"}),
              HasSubstr("unknown output"));
  EXPECT_THAT(refusal("photon", {"derivatives.parameters=max_depth"}),
              HasSubstr("other axes; derivatives.outputs can"));
  EXPECT_THAT(refusal("asian", {"derivatives.parameters=spot", "extrapolate.parameter=steps"}),
              HasSubstr("run them separately"));
}

}  // namespace
}  // namespace test
