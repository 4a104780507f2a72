// Sums, counts and tallies at the edges of what numbers can hold.
#include <numeric>

#include "../support/simulate.hpp"

namespace test {
namespace {

using testing::HasSubstr;

ON_EACH_BACKEND(Numbers);

const Settings constant_one{"parameters.offset=1", "parameters.scale=0"};

TEST_P(Numbers, CountsPassTwoToThe32) {
  const Outcome outcome =
      on_gpu() ? simulate("scripted", constant_one + Settings{"run.samples=5e9", "parameters.weight=1"})
               : simulate("model = 'formula'\nformulas.x = '1'", {"run.samples=5e9", "run.precision=single"});
  EXPECT_EQ(outcome.samples, 5'000'000'000);
  EXPECT_EQ(outcome.mean(), 1);
  if (on_gpu()) {
    EXPECT_EQ(outcome.output("line").elements[2].mean, 1);
  }
}

TEST_P(Numbers, ASinglePrecisionSumDoesNotStall) {
  const Outcome outcome = simulate("scripted", constant_one + Settings{"run.precision=single", "run.samples=33554432",
                                                                       "rng.samples_per_stream=33554432"});
  EXPECT_EQ(outcome["x"].mean, 1);
  EXPECT_EQ(outcome["x"].error, 0);
  EXPECT_TRUE(agrees(outcome["y"], 0.5));
}

TEST_P(Numbers, AHugeOffsetLeavesTheVariance) {
  const Outcome outcome = simulate("scripted", {"parameters.offset=1e12", "run.samples=1e6"});
  EXPECT_NEAR(outcome["x"].variance, 1, 0.007);
  EXPECT_TRUE(agrees(outcome["x"], 1e12));
  const Outcome finer = simulate("scripted", {"parameters.offset=1e14", "run.samples=1e6"});
  EXPECT_EQ(finer["x"].error, 0x1p-6);
  EXPECT_THAT(finer.said, HasSubstr("below the rounding of the mean"));
}

TEST_P(Numbers, OutputsOfVeryDifferentSizeAreEachRight) {
  for (const auto& [precision, scale] :
       {std::pair{"double", 1e-100}, {"double", 1e100}, {"single", 1e-30}, {"single", 1e30}}) {
    const Outcome outcome = simulate(
        "scripted", {set("parameters.scale", scale), "run.samples=1e5", std::string("run.precision=") + precision});
    EXPECT_NEAR(outcome["x"].variance / scale / scale, 1, 0.02) << scale;
    EXPECT_TRUE(agrees(outcome["x"], 0));
    EXPECT_NEAR(outcome["y"].variance, 13.0 / 12, 0.022);
  }
  EXPECT_THAT(simulate("scripted", {"parameters.scale=1e200", "run.samples=1e4"}).said, HasSubstr("rescale"));
}

TEST_P(Numbers, TallyWeightsAreRightOrRefused) {
  for (const double weight : {1.234567e-11, 1.234567e11, -0.1}) {
    const Outcome outcome = simulate("scripted", {set("parameters.weight", weight), "run.samples=1e5"});
    EXPECT_DOUBLE_EQ(outcome.output("line").elements[2].mean, weight);
  }
  EXPECT_THAT(refusal("scripted", {"parameters.weight=1e30", "run.samples=10"}), HasSubstr("rescale the weights"));
  EXPECT_THAT(refusal("scripted", {"parameters.weight=inf", "run.samples=10"}), HasSubstr("rescale the weights"));
  EXPECT_THAT(simulate("scripted", {"parameters.weight=1e-50", "run.samples=10"}).said,
              HasSubstr("rescale the weights"));
}

TEST_P(Numbers, AScoreLandsWhereTheEdgesSay) {
  const auto landing = [](double position) {
    mc::Output line = simulate("scripted", {set("parameters.position", position), "parameters.weight=1",
                                            "parameters.bins=10", "run.samples=100"})
                          .output("line");
    line.elements.insert(line.elements.end(), line.outside.begin(), line.outside.end());
    return std::ranges::find(line.elements, 1, &mc::Estimate::mean) - line.elements.begin();
  };
  const mc::Axis axis = mc::Axis::bins("u", 0, 1, 10);
  for (int bin = 1; bin < 10; ++bin) {
    EXPECT_EQ(landing(axis.values[bin]), bin);
    EXPECT_EQ(landing(std::nextafter(axis.values[bin], 0)), bin - 1);
  }
  EXPECT_EQ(landing(0), 0);
  EXPECT_EQ(landing(-1e-300), 10);
  EXPECT_EQ(landing(1), 11);
  EXPECT_EQ(landing(HUGE_VAL), 12) << "NaN";
}

TEST_P(Numbers, ATwoAxisTallyHasItsProbabilities) {
  const mc::Output plane =
      simulate("scripted", {"parameters.weight=1", "parameters.position=0", "parameters.spread=1"}).output("plane");
  for (std::size_t i = 0; i < 8; ++i)
    EXPECT_TRUE(agrees(plane.elements[i], (i % 2 == 0 ? 0.3413447461 : 0.4772498681) / 4));
  EXPECT_TRUE(agrees(plane.outside[3], 0.1586552539));
  EXPECT_TRUE(agrees(plane.outside[4], 0.0227501319));
}

TEST_P(Numbers, TheLowestNonfiniteSampleIsNamedOrAllAreSkipped) {
  const Settings bad{"parameters.bad=[900001, 77777, 77778]", "parameters.offset=1", "parameters.scale=0"};
  EXPECT_THAT(refusal("scripted", bad), HasSubstr("sample 77777 gave NaN"));
  const Outcome outcome = simulate("scripted", bad + Settings{"run.on_nonfinite=skip"});
  EXPECT_EQ(outcome.skipped, 3);
  EXPECT_EQ(outcome.samples, 999'997);
  EXPECT_EQ(outcome.mean(), 1);
}

TEST_P(Numbers, FewSamplesHaveTheirCountMeanAndStudentsInterval) {
  for (const int count : {1, 2, 3, 5, 1025}) {
    const Outcome outcome =
        simulate("scripted", {set("run.samples", count), set("output.keep_samples", count), "parameters.weight=1"});
    const mc::Estimate& x = outcome["x"];
    EXPECT_EQ(outcome.samples, count);
    EXPECT_NEAR(x.mean, std::accumulate(x.samples.begin(), x.samples.end(), 0.0) / count, 1e-14);
    EXPECT_EQ(std::isnan(x.error), count == 1);
    EXPECT_EQ(std::isnan(outcome.output("line").elements[2].error), count < 1000)
        << "a tally's error needs two streams";
    if (count == 3) {
      EXPECT_NEAR((x.high - x.mean) / x.error, 4.302653, 1e-6);
    }
  }
}

TEST_P(Numbers, AWalkThatNeverEndsIsCutOffAndReported) {
  const Outcome outcome = simulate("geometric", {"parameters.stop=0", "run.max_steps=1001", "run.samples=77"});
  EXPECT_EQ(outcome.mean(), 1001);
  EXPECT_THAT(outcome.said, HasSubstr("77 walks were cut off"));
}

TEST_P(Numbers, CovarianceAndHistogramAreThoseOfTheSamples) {
  const Outcome outcome = simulate(
      "scripted", {"output.covariance=true", "output.histogram=true", "output.keep_samples=5000", "run.samples=5000"});
  const mc::Estimate& x = outcome["x"];
  double product = 0;
  for (int i = 0; i < 5000; ++i)
    product += (x.samples[i] - x.mean) * (outcome["y"].samples[i] - outcome["y"].mean) / 4999;
  EXPECT_NEAR(outcome.covariance[1], product, 1e-12);
  for (std::size_t bin = 0; bin < x.histogram.counts.size(); ++bin) {
    const auto inside = [&](double value) {
      return x.histogram.edges[bin] <= value && value < x.histogram.edges[bin + 1];
    };
    EXPECT_EQ(x.histogram.counts[bin], std::ranges::count_if(x.samples, inside));
  }
}

}  // namespace
}  // namespace test
