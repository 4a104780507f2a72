// Quantiles at atoms, expected shortfalls and shortest intervals: against exact values, and against the sorted samples.
#include <algorithm>
#include <numeric>

#include "../support/simulate.hpp"

namespace test {
namespace {

using testing::Contains;
using testing::IsEmpty;

ON_EACH_BACKEND(Spread);

const std::string many_shapes = R"toml(model = "formula"
    inputs.u.distribution = "uniform"
    inputs.z.distribution = "normal"
    inputs.e.distribution = "exponential"
    inputs.count = { distribution = "poisson", rate = 1e6 }
    [formulas]
    claim = "if(u < 0.02, exp(10 + 2 * z), 0)"
    capped = "min(e, 2.3)"
    middle = "if(u < 0.3, 0.137, z)"
    three = "if(u < 0.2, 0.1, if(u < 0.7, 0.25, 0.7))"
    many = "0.37 * floor(100 * e)"
    hundreds = "100 * count"
    normal = "z"
    exponential = "e")toml";

std::vector<double> sorted_samples(const mc::Estimate& estimate) {
  std::vector<double> sorted = estimate.samples;
  std::ranges::sort(sorted);
  return sorted;
}

TEST_P(Spread, AQuantileAtAnAtomIsThatAtom) {
  for (const std::string more :
       {"run.precision=double", "run.precision=single", "run.antithetic=true", "rng.generator=sobol"}) {
    SCOPED_TRACE(more);
    const Outcome outcome = simulate(many_shapes, {"output.quantiles=[0.5, 0.95, 0.99]", "run.samples=262144", more});
    const auto expect_atom = [&](const char* name, std::size_t i, double atom) {
      const mc::Quantile q = outcome[name].quantiles[i];
      EXPECT_EQ(q.value, more.ends_with("single") ? static_cast<float>(atom) : atom) << name;
      EXPECT_EQ(std::pair(q.low, q.high), std::pair(q.value, q.value)) << name;
    };
    expect_atom("claim", 0, 0);
    expect_atom("claim", 1, 0);
    expect_atom("capped", 1, 2.3);
    expect_atom("middle", 0, 0.137);
    expect_atom("three", 0, 0.25);
    expect_atom("three", 2, 0.7);
    // The 0.99 quantile is the claims' median, and its log has an sd of 0.07.
    EXPECT_NEAR(std::log(outcome["claim"].quantiles[2].value), 10, 4.5 * 0.07);
    for (const char* name : {"capped", "middle", "three"})
      EXPECT_THAT(outcome[name].doubts, testing::Not(Contains("coarse_quantile"))) << name;
  }
}

TEST_P(Spread, AQuantileOfADiscreteOutputCanOccur) {
  const Outcome outcome = simulate(
      many_shapes, {"output.quantiles=[0.01, 0.3, 0.77, 0.999]", "run.samples=1e5", "output.keep_samples=1e5"});
  const std::vector<double> many = sorted_samples(outcome["many"]), hundreds = sorted_samples(outcome["hundreds"]);
  for (std::size_t i = 0; i < 4; ++i) {
    const mc::Quantile q = outcome["many"].quantiles[i], whole = outcome["hundreds"].quantiles[i];
    const auto rank = static_cast<std::size_t>(std::ceil(q.p * 1e5));
    EXPECT_EQ(q.value, many[rank - 1]) << q.p;
    EXPECT_EQ(std::fmod(whole.value, 100), 0) << q.p;
    // A bin holds about five of its values.
    EXPECT_NEAR(whole.value, hundreds[rank - 1], 512) << q.p;
  }
}

TEST_P(Spread, ARareCapIsAnAtomToo) {
  const std::string config = "model = 'formula'\ninputs.e.distribution = 'exponential'\nformulas.y = 'min(e, 9.1)'";
  // The cap has a probability of 1.1e-4, so the pilot is unlikely to have met it twice.
  EXPECT_EQ(simulate(config, {"output.quantiles=[0.99997]", "run.samples=4e6"})["y"].quantiles[0].value, 9.1);
}

TEST_P(Spread, AtomsAreFoundAtEveryPoint) {
  const Outcome outcome =
      simulate("european", {"sweep.strike=[100, 130]", "output.quantiles=[0.3]", "run.samples=1e5"});
  for (const mc::Result& point : outcome.points) {
    for (const char* name : {"price", "delta"}) EXPECT_EQ(point[name].quantiles[0].value, 0) << name;
  }
}

TEST_P(Spread, ExpectedShortfallIsTheMeanOfTheGreatestValues) {
  const Outcome outcome =
      simulate(many_shapes, {"output.expected_shortfall=[0.5, 0.975]", "run.samples=2e5", "output.keep_samples=2e5"});
  for (const mc::Output& output : outcome.outputs) {
    const std::vector<double> sorted = sorted_samples(output.elements[0]);
    for (const auto& [p, value, error] : output.elements[0].expected_shortfall) {
      const auto beyond = static_cast<std::ptrdiff_t>(std::lround((1 - p) * 2e5));
      const double exact = std::accumulate(sorted.end() - beyond, sorted.end(), 0.0) / static_cast<double>(beyond);
      EXPECT_NEAR(value, exact, error / 4 + 1e-10) << output.name << " at " << p;
    }
  }
  // An exponential's excess over any quantile is exponential again: E[excess^2] = 2 (1 - p).
  const auto [p, value, error] = outcome["exponential"].expected_shortfall[1];
  EXPECT_NEAR(error, std::sqrt((2 - 0.025) / (0.025 * 2e5)), 0.1 * error);
  EXPECT_NEAR(value, 1 - std::log(0.025), 4.5 * error);
  EXPECT_THAT(outcome["exponential"].doubts, IsEmpty());
  EXPECT_EQ(outcome["capped"].expected_shortfall[1].value, 2.3);
}

TEST_P(Spread, ExpectedShortfallStaysRightWhenItsErrorIsFarBelowABin) {
  const auto [p, value, error] = simulate("draws", {"parameters.what=normal", "output.expected_shortfall=[0.975]",
                                                    "rng.generator=sobol", "run.samples=4e6"})["x"]
                                     .expected_shortfall[0];
  // Sobol points fill the bins far more evenly than the error supposes. A bin is 0.008 wide.
  EXPECT_NEAR(value, 2.3378027922, 1e-4);
}

TEST_P(Spread, WhatThePilotNeverMetStillCounts) {
  // The pilot sees only zeros, and takes them for whole numbers.
  const std::string rare = R"toml(model = "formula"
      inputs = { u.distribution = "uniform", v.distribution = "uniform" }
      formulas = { claim = "if(u < 1e-4, 0.4 * v, 0)", signed = "if(u < 1e-4, 0.8 * v - 0.4, 0)" }
      output = { expected_shortfall = [0.999], quantiles = [0.99995] }
      run.samples = 4e6)toml";
  for (const std::string antithetic : {"false", "true"}) {
    const Outcome outcome = simulate(rare, {"run.antithetic=" + antithetic});
    const auto claim = outcome["claim"].expected_shortfall[0], with_signs = outcome["signed"].expected_shortfall[0];
    EXPECT_NEAR(claim.value, 0.02, 4.5 * claim.error) << antithetic;
    EXPECT_LT(claim.error, 0.0015) << antithetic;
    EXPECT_NEAR(with_signs.value, 0.01, 2 * with_signs.error) << antithetic;
    EXPECT_TRUE(holds(outcome["claim"].quantiles[0], 0.2)) << antithetic;
    EXPECT_THAT(outcome["claim"].doubts, Contains("coarse_quantile")) << antithetic;
  }
}

TEST_P(Spread, AThinTailIsDoubted) {
  const Settings settings{"parameters.what=normal", "output.expected_shortfall=[0.999]"};
  EXPECT_THAT(simulate("draws", settings + Settings{"run.samples=2e4"})["x"].doubts, testing::ElementsAre("thin_tail"));
}

TEST_P(Spread, TheShortestIntervalIsThatOfTheSortedSamples) {
  const Outcome outcome =
      simulate(many_shapes, {"output.shortest_interval=0.95", "run.samples=2e5", "output.keep_samples=2e5"});
  for (const mc::Output& output : outcome.outputs) {
    const std::vector<double> sorted = sorted_samples(output.elements[0]);
    constexpr std::size_t held = 190'000;
    double shortest = sorted.back() - sorted.front();
    for (std::size_t first = 0; first + held <= sorted.size(); ++first)
      shortest = std::min(shortest, sorted[first + held - 1] - sorted[first]);
    const auto [p, low, high] = output.elements[0].shortest_interval;
    const auto inside = std::ranges::upper_bound(sorted, high) - std::ranges::lower_bound(sorted, low);
    EXPECT_NEAR(high - low, shortest, 0.002 * shortest) << output.name;
    EXPECT_GT(inside, held - 40) << output.name;
  }
  // An exponential's starts at 0, where the symmetric one would not.
  EXPECT_NEAR(outcome["exponential"].shortest_interval.low, 0, 1e-3);
  EXPECT_NEAR(outcome["exponential"].shortest_interval.high, -std::log(0.05), 4.5 * 0.0098);
  EXPECT_THAT(outcome["exponential"].doubts, IsEmpty());
}

TEST_P(Spread, TailsTakeTheKernelOfQuantiles) {
  const Settings tails{"output.expected_shortfall=[0.975]", "output.shortest_interval=0.95"};
  EXPECT_EQ(simulate("european", tails).kernel, simulate("european", {"output.quantiles=[0.975]"}).kernel);
  EXPECT_THAT(refusal("european", {"output.shortest_interval=95"}), testing::HasSubstr("output.shortest_interval"));
  EXPECT_THAT(refusal("european", {"output.expected_shortfall=[1]"}), testing::HasSubstr("output.expected_shortfall"));
}

}  // namespace
}  // namespace test
