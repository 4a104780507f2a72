// Every kind of result honours the samples' weights, whether they are the model's own or a proposal's.
#include <numeric>

#include "cases.hpp"

namespace test {
namespace {

using testing::Contains, testing::HasSubstr, testing::IsEmpty;

ON_EACH_BACKEND(Weights);

TEST_P(Weights, AModelsOwnReachEveryResult) {
  const Settings all{"parameters.shift=1",
                     "run.samples=4e5",
                     "output.quantiles=[0.5, 0.999]",
                     "output.expected_shortfall=0.999",
                     "output.histogram=true",
                     "output.keep_samples=5",
                     "output.shortest_interval=0.9"};
  for (const Settings& settings : std::vector<Settings>{
           {}, {"run.control=true", "run.antithetic=true", "run.precision=single"}, {"rng.generator=sobol"}}) {
    SCOPED_TRACE(testing::PrintToString(settings));
    const Outcome outcome = simulate(model_in("tilted.hpp"), all + settings);
    const mc::Estimate& z = outcome["z"];
    EXPECT_TRUE(agrees(z, 0));
    EXPECT_NEAR(z.variance, 1, 0.04);
    EXPECT_TRUE(agrees(outcome["over_three"], normal_above(3)));
    EXPECT_TRUE(agrees(outcome["scaled"], 1000 * normal_above(3)));
    EXPECT_TRUE(agrees(outcome.output("powers").elements[0], 1));
    EXPECT_TRUE(agrees(outcome.output("powers").elements[1], 3));
    EXPECT_TRUE(agrees(outcome.output("bins").elements[0], 0.5));
    EXPECT_TRUE(agrees(outcome.output("bins").elements[2], normal_above(3)));

    constexpr double z_999 = 3.090232306167813, z_95 = 1.6448536269514722;
    EXPECT_NEAR(z.quantiles[0].value, 0, 0.02);
    EXPECT_NEAR(z.quantiles[1].value, z_999, 0.015);
    EXPECT_TRUE(holds(z.quantiles[1], z_999));
    const auto [p, shortfall, error] = z.expected_shortfall[0];
    EXPECT_NEAR(shortfall, normal_height(z_999) / 0.001, 4.5 * error);
    EXPECT_LT(error, 0.01);
    EXPECT_NEAR(z.shortest_interval.high - z.shortest_interval.low, 2 * z_95, 0.04);
    // Both values of an indicator are atoms.
    EXPECT_EQ(outcome["over_three"].quantiles[0].value, 0);
    EXPECT_EQ(outcome["over_three"].quantiles[1].value, 1);

    const mc::Histogram& histogram = z.histogram;
    const double values = static_cast<double>(outcome.samples) * (settings.size() > 1 ? 2 : 1);
    const double above = std::accumulate(&histogram.weights[40], &histogram.weights.back() + 1, histogram.weight_above);
    EXPECT_NEAR(above / values / normal_above(histogram.edges[40]), 1, 0.02);

    ASSERT_EQ(outcome.sample_weights.size(), 5);
    for (int i = 0; i < 5; ++i) EXPECT_NEAR(outcome.sample_weights[i] / std::exp(0.5 - z.samples[i]), 1, 1e-5);
  }
}

TEST_P(Weights, TheEffectiveSizeIsKishs) {
  // The mean square of the weights is exp(shift^2).
  const Outcome outcome = simulate(model_in("tilted.hpp"), {"parameters.shift=0.7"});
  EXPECT_NEAR(outcome["z"].effective_samples / 1e6, std::exp(-0.49), 0.01);
  EXPECT_EQ(simulate(model_in("tilted.hpp"), {"parameters.shift=0", "run.samples=1000"})["z"].effective_samples, 1000);
  EXPECT_THAT(simulate(model_in("tilted.hpp"), {"parameters.shift=4"})["z"].doubts, testing::Not(IsEmpty()));
}

TEST_P(Weights, AModelsOwnCombineWithAProposals) {
  const Outcome outcome = simulate(model_in("tilted.hpp"), {"parameters.shift=1", "importance.output=over_three"});
  EXPECT_TRUE(agrees(outcome["over_three"], normal_above(3)));
  EXPECT_TRUE(agrees(outcome.output("bins").elements[0], 0.5));
  EXPECT_LT(relative_variance(outcome, "over_three", normal_above(3)), 1);
}

TEST_P(Weights, QuantilesAreDoubtedUnlessTheyAverageOne) {
  const Settings median{"parameters.shift=1", "run.samples=1e5", "output.quantiles=0.5"};
  EXPECT_THAT(simulate(model_in("tilted.hpp"), median)["z"].doubts, testing::Not(Contains("unnormalised")));
  const Outcome doubled = simulate(model_in("tilted.hpp"), median + Settings{"parameters.mistake=3"});
  EXPECT_THAT(doubled["z"].doubts, Contains("unnormalised"));
}

TEST_P(Weights, SamplesFromFarOutSpoilNothing) {
  // The proposal's widest part gives a few losses past every edge, and weights that a tally cannot keep.
  const Outcome outcome = simulate(R"toml(model = "formula"
      inputs.x = { distribution = "pareto", shape = 3 }
      formulas = { loss = "x", g = "20 - x", f = "g <= 0" }
      tallies.far = { value = "x", bins = [20, 1e300] }
      importance = { output = "f", score = "g" }
      output = { expected_shortfall = [0.9999], spread_of = ["loss"] })toml");
  const auto [p, shortfall, error] = outcome["loss"].expected_shortfall[0];
  EXPECT_NEAR(shortfall, 1.5 * std::cbrt(1e4), 4.5 * error);
  const mc::Estimate& far = outcome.output("far").elements[0];
  EXPECT_TRUE(agrees(far, 1.0 / 8000));
  EXPECT_THAT(far.doubts, IsEmpty());
  EXPECT_THAT(outcome.said, HasSubstr("1 of 1 bins rest on samples that were drawn for f"));
}

TEST_P(Weights, OneThatIsNegativeOrTooLateStopsTheRun) {
  for (const char* mistake : {"parameters.mistake=1", "parameters.mistake=2"})
    EXPECT_THAT(refusal(model_in("tilted.hpp"), {mistake}), HasSubstr("its weight, which must be")) << mistake;
}

TEST_P(Weights, AProposalsReachEveryResult) {
  const Settings all{"run.samples=4e5", "output.quantiles=[1e-9, 0.5, 0.999999999]", "output.spread_of=['z', 'g']",
                     "output.expected_shortfall=0.999999999"};
  for (const Settings& settings : std::vector<Settings>{
           {}, {"run.control=true", "run.antithetic=true", "run.precision=single"}, {"rng.generator=sobol"}}) {
    SCOPED_TRACE(testing::PrintToString(settings));
    const Outcome outcome = simulate(tail_config(), all + settings);
    EXPECT_TRUE(agrees(outcome["failed"], normal_above(6)));
    EXPECT_NEAR(outcome["failed"].variance / normal_above(6), 1, 0.02);
    EXPECT_TRUE(agrees(outcome["mean_excess"], normal_height(6) / normal_above(6) - 6));
    EXPECT_TRUE(agrees(outcome.output("sides").elements[0], 0.5));
    const mc::Estimate& z = outcome["z"];
    EXPECT_TRUE(agrees(z, 0));
    EXPECT_NEAR(z.variance, 1, 0.05);

    constexpr double far = 5.997807015007687;
    EXPECT_NEAR(z.quantiles[1].value, 0, 0.05);
    EXPECT_NEAR(z.quantiles[2].value, far, 0.003);
    EXPECT_NEAR(outcome["g"].quantiles[0].value, 6 - far, 0.003);
    EXPECT_NEAR(z.expected_shortfall[0].value, normal_height(far) / 1e-9, 4.5 * z.expected_shortfall[0].error);
    EXPECT_LT(z.expected_shortfall[0].error, 0.003);
    // The proposal goes to one tail of each, and says nothing of the other.
    EXPECT_THAT(outcome.said, HasSubstr("z: its 1e-09 quantile rests on"));
    EXPECT_THAT(outcome.said, testing::Not(HasSubstr("z: its 0.999999999 quantile")));
    EXPECT_THAT(outcome["g"].doubts, Contains("untrained"));
  }
}

TEST_P(Weights, SummedAndRecordedSamplesAgree) {
  const Settings settings{"run.control=true", "output.quantiles=0.5"};
  const Outcome summed = simulate(tail_config(), settings), recorded = simulate(tail_config(), settings, Way::recorded);
  EXPECT_EQ(summed.kernel == "summing", on_gpu());
  expect_alike(points_of(summed)[0]["results"]["z"], points_of(recorded)[0]["results"]["z"], {1e-9}, "z");
  EXPECT_NEAR(summed["failed"].mean / recorded["failed"].mean, 1, 1e-9);
}

}  // namespace
}  // namespace test
