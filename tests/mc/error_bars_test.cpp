// 95% intervals cover at least 93%, for every estimator; and where they cannot, there is a warning.
// A sound interval falls under 93% of 1,000 seeds by chance once in 400 times, so those that are cheap get more.
#include "../support/simulate.hpp"

namespace test {
namespace {

using testing::HasSubstr;
using testing::Not;

ON_EACH_BACKEND(ErrorBars);

constexpr double call = 10.450583572185568, asian_12 = 6.156040766430981;
const Settings quick{"run.threads=1"};

std::function<std::vector<bool>(const Outcome&)> price_is(double truth) {
  return [=](const Outcome& outcome) { return std::vector{holds(outcome["price"], truth)}; };
}

TEST_P(ErrorBars, CoverAPlainMean) {
  expect_coverage("european", quick + Settings{"run.samples=10000"}, 2000, [](const Outcome& outcome) {
    return std::vector{holds(outcome["price"], call), holds(outcome["delta"], 0.6368306511756191),
                       holds(outcome["vega"], 37.524034691693785)};
  });
}

TEST_P(ErrorBars, CoverTalliesDerivedOutputsAndQuantiles) {
  const Settings settings{"run.samples=8192",    "rng.samples_per_stream=64",    "parameters.offset=2",
                          "parameters.weight=1", "parameters.position=0",        "parameters.spread=1",
                          "parameters.scores=2", "output.quantiles=[0.025, 0.5]"};
  expect_coverage("scripted", quick + settings, 2000, [](const Outcome& outcome) {
    return std::vector{holds(outcome.output("line").elements[1], 0.5),
                       holds(outcome.output("plane").elements[0], 0.3413447461 / 2), holds(outcome["ratio"], 4),
                       holds(outcome["x"].quantiles[0], 2 - 1.959963985), holds(outcome["x"].quantiles[1], 2)};
  });
}

TEST_P(ErrorBars, CoverAWalkThatScoresManyTimesInOneBin) {
  expect_coverage("geometric", quick + Settings{"run.samples=4096", "rng.samples_per_stream=32"}, 2000,
                  [](const Outcome& outcome) {
                    return std::vector{holds(outcome["length"], 4), holds(outcome.output("visits").elements[0], 4)};
                  });
}

TEST_P(ErrorBars, CoverChains) {
  const Settings settings{"run.chains=32", "run.warmup=50", "run.samples=9600", "output.quantiles=[0.8413447461]"};
  expect_coverage("autoregressive", quick + settings, 1500, [](const Outcome& outcome) {
    return std::vector{holds(outcome["x"], 0), holds(outcome["spread"], 1),
                       holds(outcome.output("sign").elements[0], 0.5), holds(outcome["x"].quantiles[0], 1)};
  });
}

const Settings short_asian = quick + Settings{"parameters.steps=12", "run.samples=4096"};

TEST_P(ErrorBars, CoverAntitheticPairs) {
  expect_coverage("asian", short_asian + Settings{"run.antithetic=true"}, 2000, price_is(asian_12));
}
TEST_P(ErrorBars, CoverAControl) {
  expect_coverage("asian", short_asian + Settings{"run.control=true"}, 2000, price_is(asian_12));
}
TEST_P(ErrorBars, CoverSobol) {
  expect_coverage("asian", short_asian + Settings{"rng.generator=sobol"}, 2000, price_is(asian_12));
}

TEST_P(ErrorBars, CoverSobolWithAControl) {
  expect_coverage("asian", short_asian + Settings{"rng.generator=sobol", "run.control=true"}, 2000, price_is(asian_12));
}

TEST_P(ErrorBars, CoverWhenAGoalStoppedTheRun) {
  expect_coverage("european", quick + Settings{"run.samples=1e9", "run.rel_error=0.008", "run.watch=price"}, 1500,
                  price_is(call));
  const Settings rare{"parameters.rarity=0.002", "run.samples=1e9", "run.rel_error=0.3", "run.watch=x"};
  expect_coverage("scripted", quick + rare, 1500,
                  [](const Outcome& outcome) { return std::vector{holds(outcome["x"], 0.002)}; });
}

TEST_P(ErrorBars, CoverThePairedDifferenceOfABump) {
  const Settings bump{"sweep.spot=[100, 101]", "output.differences=true", "run.samples=16384",
                      "rng.samples_per_stream=256"};
  constexpr double exact = 11.096708127437402 - call;
  expect_coverage("european", quick + bump, 1500, [=](const Outcome& o) {
    return std::vector{std::abs(o.difference - exact) < 2 * o.difference_error};
  });
  EXPECT_GT(simulate("european", bump + Settings{"rng.common=false"}).difference_error,
            20 * simulate("european", bump).difference_error);
}

TEST_P(ErrorBars, FewHitsAndHeavyTailsAreWarnedOf) {
  EXPECT_THAT(simulate("scripted", {"parameters.rarity=2e-5"}).said, HasSubstr("few hits"));
  EXPECT_THAT(simulate("scripted", {"parameters.rarity=2e-4"}).said, Not(HasSubstr("few hits")));
  EXPECT_THAT(simulate("draws", {"parameters.what=lognormal", "parameters.b=4"}).said, HasSubstr("heavy tails"));
  EXPECT_EQ(simulate("european").said, "");
}

TEST_P(ErrorBars, AGoalNeverStopsEarlyOrAtZeroVariance) {
  const Outcome easy = simulate("european", {"run.rel_error=0.5"});
  EXPECT_EQ(easy.stop_reason, mc::StopReason::precision);
  EXPECT_GE(easy.samples, 10'000);
  const Outcome nothing = simulate("scripted", {"parameters.rarity=1e-12", "run.abs_error=0.1", "run.watch=x"});
  EXPECT_EQ(nothing.stop_reason, mc::StopReason::samples);
  EXPECT_THAT(nothing.said, HasSubstr("ran out before the precision goal"));
}

TEST_P(ErrorBars, AGoalWaitsForBatchesHitsAndFiniteSamples) {
  const Settings goal{"run.abs_error=10", "parameters.weight=1", "parameters.spread=1", "parameters.bins=1"};
  const Outcome derived = simulate("scripted", goal + Settings{"run.watch=ratio", "rng.samples_per_stream=4096"});
  EXPECT_EQ(derived.stop_reason, mc::StopReason::precision);
  EXPECT_GE(derived.samples, 32 * 4096);
  const Settings rare = goal + Settings{"parameters.rarity=1e-6", "parameters.bins=2", "parameters.spread=0.4"};
  EXPECT_THAT(simulate("scripted", rare + Settings{"run.watch=ratio"}).said, testing::HasSubstr("ran out"));
  EXPECT_THAT(simulate("scripted", rare + Settings{"run.watch=line"}).said, testing::HasSubstr("no score yet"));
  EXPECT_THAT(
      simulate("draws", {"parameters.what=gamma", "parameters.a=-1", "run.on_nonfinite=skip", "run.abs_error=10"}).said,
      testing::HasSubstr("10,000 finite samples"));
  // The tally has eight batches, so the run goes on until its error has about halved.
  const Outcome few = simulate("autoregressive", {"run.chains=4", "run.abs_error=0.01", "run.watch=sign"});
  EXPECT_EQ(few.stop_reason, mc::StopReason::precision);
  EXPECT_GE(few.samples, 40'000);
}

TEST_P(ErrorBars, WhatCannotBeCheckedIsWarnedOf) {
  const auto bump = [](const std::string& barriers) {
    return simulate("barrier",
                    {"parameters.steps=8", "run.samples=1e5", "output.differences=true", "sweep.barrier=" + barriers})
        .said;
  };
  EXPECT_THAT(bump("[95, 95.001]"), testing::HasSubstr("few samples or none differ"));
  EXPECT_EQ(bump("[95, 96]"), "");
  EXPECT_THAT(simulate("autoregressive", {"run.chains=1000", "run.samples=1000"}).said,
              testing::HasSubstr("measured only once"));
  EXPECT_THAT(simulate("draws", {"parameters.what=discrete", "parameters.list=[1, 1]", "output.quantiles=[0.2]"}).said,
              testing::IsEmpty());
  EXPECT_THAT(simulate(R"toml(model = "formula"
      inputs.u.distribution = "uniform"
      formulas.loss = "max(1000 * (2e-5 - u), 0)"
      output.quantiles = [0.99999])toml",
                       {"run.samples=1e7"})
                  .said,
              testing::HasSubstr("too wide to place"));
}

TEST_P(ErrorBars, QuantilesResolveAVerySkewedDistribution) {
  const Outcome outcome = simulate(
      "draws", {"parameters.what=lognormal", "parameters.a=0", "parameters.b=10", "output.quantiles=[0.025, 0.5]"});
  EXPECT_NEAR(std::log(outcome["x"].quantiles[0].value), -19.59964, 4.5 * 0.027);
  EXPECT_NEAR(std::log(outcome["x"].quantiles[1].value), 0, 4.5 * 0.0125);
}

TEST_P(ErrorBars, SweepPointsStopTogether) {
  const Outcome outcome = simulate("european", {"sweep.strike=[50, 130]", "run.rel_error=0.01", "run.samples=1e8"});
  EXPECT_EQ(outcome.points[0].samples, outcome.points[1].samples);
  EXPECT_LE(outcome.points[1].error(), 0.01 * outcome.points[1].mean());
}

TEST_P(ErrorBars, ChainsReportTheirAutocorrelationAndAShortWarmup) {
  const Outcome settled = simulate("autoregressive", {"run.samples=2e6"});
  EXPECT_NEAR(settled["x"].autocorrelation_time, 9, 9 * 4.5 * std::sqrt(2.0 / 63));
  EXPECT_EQ(settled.said, "");
  const Settings early{"parameters.start=3", "run.warmup=10", "run.chains=20000", "run.samples=2e6"};
  EXPECT_THAT(simulate("autoregressive", early).said, HasSubstr("still warming up"));
}

TEST_P(ErrorBars, QuantilesResolveANarrowDistributionFarFromZero) {
  const mc::Quantile q =
      simulate("scripted", {"parameters.offset=100000.001", "parameters.scale=5e-5", "output.quantiles=[0.975]"})["x"]
          .quantiles[0];
  EXPECT_NEAR(q.value, 100000.001 + 1.959964 * 5e-5, 1e-6);
  EXPECT_LT(q.high - q.low, 2e-6);
  EXPECT_EQ(simulate("draws", {"parameters.what=poisson", "parameters.a=5", "output.quantiles=[0.5]"})["x"]
                .quantiles[0]
                .value,
            5);
}

}  // namespace
}  // namespace test
