#include "../support/simulate.hpp"

namespace test {
namespace {

using testing::HasSubstr;

ON_EACH_BACKEND(VarianceReduction);

constexpr double asian = 5.781531670616903;

TEST_P(VarianceReduction, TheControlDividesTheAsiansVarianceByAThousand) {
  const mc::Estimate price = simulate("asian", {"run.control=true", "run.samples=2e5"})["price"];
  EXPECT_TRUE(agrees(price, asian));
  EXPECT_GT(price.variance_reduction, 1000);
  std::printf("variance reduced %.0f times\n", price.variance_reduction);
}

TEST_P(VarianceReduction, SobolWithBridgeAndControlDividesItByTwentyThousand) {
  const mc::Estimate price =
      simulate("asian", {"run.control=true", "rng.generator=sobol", "run.samples=2097152"})["price"];
  EXPECT_TRUE(agrees(price, asian, 1e-9));
  EXPECT_GT(price.variance_reduction, 20'000);
  std::printf("variance reduced %.0f times\n", price.variance_reduction);
}

TEST_P(VarianceReduction, EveryCombinationIsUnbiased) {
  struct Case {
    const char* model;
    Settings settings;
    double truth, slack;
  };
  const Case cases[] = {{"european", {}, 10.450583572185568, 0},
                        {"asian", {"parameters.steps=12"}, 6.156040766430981, 0},
                        {"barrier",
                         {"parameters={rate = 0.1, maturity = 0.2, volatility = 0.6, steps = 4, barrier = 95}"},
                         9.49053470835659,
                         0},
                        {"heston",
                         {"parameters={rate = 0.01, dividend = 0.02, kappa = 4, theta = 0.25, xi = 1, rho = -0.5}"},
                         16.07015491702879,
                         0.01}};
  for (const Case& one : cases) {
    for (unsigned methods = 1; methods < 8; ++methods) {
      const auto flag = [&](unsigned bit) { return std::string((methods & bit) != 0 ? "true" : "false"); };
      const Settings chosen{"run.antithetic=" + flag(1), "run.control=" + flag(2),
                            methods >= 4 ? "rng.generator=sobol" : "rng.seed=1", "run.samples=65536"};
      const mc::Estimate price = simulate(one.model, one.settings + chosen)["price"];
      EXPECT_TRUE(agrees(price, one.truth, one.slack)) << one.model << " " << methods;
      EXPECT_GT(price.variance_reduction, 1) << one.model << " " << methods;
    }
  }
}

TEST_P(VarianceReduction, AnAntitheticPairMirrorsEveryDraw) {
  for (const char* generator :
       {"rng.generator=philox", "rng.generator=xorwow", "rng.generator=mrg32k3a", "rng.generator=sobol"}) {
    const Outcome outcome = simulate("scripted", {"run.antithetic=true", "run.samples=32768", generator});
    EXPECT_EQ(outcome["x"].mean, 0);
    EXPECT_NEAR(outcome["y"].mean, 0.5, 1e-15);
    EXPECT_NEAR(outcome["x"].variance, 1, 0.04) << "the variance is still that of one evaluation";
    EXPECT_TRUE(agrees(
        simulate("geometric", {"run.antithetic=true", "run.samples=32768", generator}).output("visits").elements[0],
        4));
  }
}

TEST_P(VarianceReduction, SobolRoundsUpToWholeReplicatesAndSaysSo) {
  const Outcome outcome = simulate("pi", {"rng.generator=sobol", "run.samples=100000"});
  EXPECT_EQ(outcome.samples, 32 * 4096);
  EXPECT_THAT(outcome.said, HasSubstr("rounded up"));
  EXPECT_THAT(simulate("draws", {"parameters.what=bernoulli", "parameters.a=0.5", "rng.generator=sobol"}).said,
              HasSubstr("most Sobol replicates"));
}

TEST_P(VarianceReduction, SobolPadsPastItsLastDimension) {
  EXPECT_TRUE(agrees(simulate("asian", {"parameters.steps=4000", "rng.generator=sobol", "run.samples=1024"})["price"],
                     5.7643, 1e-3));
}

TEST_P(VarianceReduction, WhatMakesNoSenseIsRefusedWithTheReason) {
  EXPECT_THAT(refusal("ising", {"rng.generator=sobol"}), HasSubstr("Markov chain"));
  EXPECT_THAT(refusal("ising", {"run.antithetic=true"}), HasSubstr("cannot be mirrored"));
  EXPECT_THAT(refusal("pi", {"run.control=true"}), HasSubstr("known mean"));
  EXPECT_THAT(refusal("pi", {"rng.generator=sobol", "run.samples=1e12"}), HasSubstr("ends at 2^32"));
  EXPECT_THAT(refusal("pi", {"rng.generator=sobol", "run.replicates=8"}), HasSubstr("at least 32"));
}

}  // namespace
}  // namespace test
