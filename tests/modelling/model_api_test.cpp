// What a sampler has beside draws: structs in scratch, containers, secondaries, meshes and correlated paths.
#include "../support/command.hpp"

namespace test {
namespace {

using testing::Contains, testing::HasSubstr, testing::Not;

ON_EACH_BACKEND(ModelApi);

std::string model_at(const std::string& name) { return source_folder() / "tests/modelling" / name; }

Outcome run_part(const std::string& part, const Settings& settings) {
  return OnBackend::simulate(model_at("toolbox.hpp"),
                             Settings{"parameters.part=" + part, "run.samples=20000"} + settings);
}

TEST_P(ModelApi, StructsInScratchStartAsZerosAndKeepApart) {
  // The points have their structs in different places, and a thread takes several streams.
  const Outcome outcome =
      run_part("structs", {"sweep.count=[2, 7, 33]", "rng.samples_per_stream=8", "run.blocks=6", "run.block_size=64"});
  for (const mc::Result& point : outcome.points) {
    EXPECT_EQ(point["value0"].mean, 0);
    EXPECT_EQ(point["value1"].mean, 4.5);
  }
  EXPECT_TRUE(!on_gpu() || outcome.kernel == "summing") << outcome.kernel;
}

TEST_P(ModelApi, AHeapGivesItsLeastFirstAndSaysWhenItIsFull) {
  const Outcome outcome = run_part("heap", {"parameters.count=40"});
  EXPECT_EQ(outcome["value0"].mean, 0);
  EXPECT_TRUE(agrees(outcome["value1"], 3.0 / 41));
  EXPECT_EQ(outcome["value2"].mean, 40 * 39 / 2);
  EXPECT_THAT(outcome["value1"].doubts, testing::IsEmpty());
  EXPECT_THAT(run_part("heap", {"parameters.count=40", "parameters.room=39"})["value1"].doubts, Contains("lost_items"));
}

TEST_P(ModelApi, SortingAndSelectionAgree) {
  const std::vector<double> counts{1, 2, 24, 25, 101};
  const Outcome outcome = run_part("sort", {set("sweep.count", counts)});
  for (std::size_t i = 0; i < counts.size(); ++i) {
    EXPECT_EQ(outcome.points[i]["value0"].mean, 0) << counts[i];
    EXPECT_TRUE(agrees(outcome.points[i]["value1"], counts[i] / (counts[i] + 1)));
  }
}

TEST_P(ModelApi, AMeshOfThreeAxesGivesDensitiesAndCountsWhatIsOutside) {
  const mc::Output mesh = run_part("mesh", {"run.samples=4e5"}).output("mesh");
  ASSERT_EQ(mesh.elements.size(), 2 * 3 * 4);
  for (std::size_t bin = 0; bin < mesh.elements.size(); ++bin) {
    EXPECT_TRUE(agrees(mesh.elements[bin], (1.125 + 0.25 * static_cast<double>(bin % 4)) / 60)) << bin;
    EXPECT_EQ(mesh.bin_sizes[bin], bin < 12 ? 0.25 : 0.5);
  }
  // Under, over and NaN on each axis. The mean weight is 1.5; 3/4 of it is within x, and 3/5 of that within y.
  const std::vector<double> outside{0, 0.375, 0, 0.225, 0.225, 0, 0.45 * 0.5 / 3, 0.45 * 2.5 / 3, 0};
  ASSERT_EQ(mesh.outside.size(), outside.size());
  for (std::size_t i = 0; i < outside.size(); ++i) EXPECT_TRUE(agrees(mesh.outside[i], outside[i])) << i;
}

TEST_P(ModelApi, PathsHaveTheirCorrelationsOverUnevenDates) {
  const std::string matrix =
      "parameters.correlations=[[1, 0.5, 0, 0.2], [0.5, 1, 0.1, -0.4], [0, 0.1, 1, 0.3], [0.2, -0.4, 0.3, 1]]";
  double plain_error = 0;
  for (const std::string generator : {"philox", "sobol"}) {
    const Outcome outcome = run_part("paths", {matrix, "run.samples=262144", "rng.generator=" + generator});
    EXPECT_TRUE(agrees(outcome["value0"], 3)) << generator;
    EXPECT_TRUE(agrees(outcome["value1"], -0.4 * 0.15)) << generator;
    EXPECT_TRUE(agrees(outcome["value2"], 0.3 * 3)) << generator;
    if (plain_error > 0) {
      EXPECT_LT(10 * outcome["value0"].error, plain_error);
    }
    plain_error = outcome["value0"].error;
  }
  const auto refused = [](const std::string& setting) { return refusal(model_at("toolbox.hpp"), {setting}); };
  EXPECT_THAT(refused("parameters.correlations=[[1]]"), HasSubstr("4 rows of 4"));
  EXPECT_THAT(refused("parameters.correlations=[[1,1,0,0], [1,1,1,0], [0,1,1,0], [0,0,0,1]]"),
              HasSubstr("semidefinite"));
  EXPECT_THAT(refused("parameters.correlations=[[1,0.5,0,0], [0,1,0,0], [0,0,1,0], [0,0,0,1]]"),
              HasSubstr("symmetric"));
  EXPECT_THAT(refused("parameters.dates=[2, 1]"), HasSubstr("rise from 0"));
}

TEST_P(ModelApi, AFaultIsNamedWhenItStopsARunOrIsSkipped) {
  EXPECT_EQ(refusal(model_at("toolbox.hpp"), {"parameters.part=fault", "run.samples=100"}),
            "sample 13 gave NaN or infinity in value0. The model says that some failed because it is unlucky");
  EXPECT_THAT(run_part("fault", {"run.on_nonfinite=skip"}).said, HasSubstr("it is unlucky"));
}

TEST_P(ModelApi, SecondariesAreFollowedAndTheirValuesAdded) {
  const Outcome outcome = simulate(model_at("cascade.hpp"), {"run.samples=2e5"});
  EXPECT_TRUE(agrees(outcome["particles"], 1 / (1 - 0.8)));
  EXPECT_TRUE(agrees(outcome["is_grandchild"], 0.64));
  EXPECT_THAT(outcome.said, Not(HasSubstr("full")));
  const mc::Output& born = outcome.output("born");
  EXPECT_THAT(born.axes[0].values, testing::ElementsAre(0, 1, 2, 3));
  for (int generation = 0; generation < 4; ++generation)
    EXPECT_TRUE(agrees(born.elements[generation], std::pow(0.8, generation)));
  EXPECT_TRUE(outcome.bits ==
              simulate(model_at("cascade.hpp"), {"run.samples=2e5", "run.threads=1", "run.blocks=3"}).bits);
}

TEST_P(ModelApi, ACascadeThatIsCutShortIsDoubted) {
  const auto doubts = [](const Settings& settings) {
    return simulate(model_at("cascade.hpp"), settings + Settings{"run.samples=2000"})["particles"].doubts;
  };
  EXPECT_THAT(doubts({"parameters.room=3"}), Contains("lost_items"));
  EXPECT_THAT(doubts({"parameters.chance=1", "run.max_steps=50"}),
              testing::AllOf(Contains("capped_walks"), Not(Contains("lost_items"))));
}

TEST_P(ModelApi, AQueueOfCallersHasErlangsWaits) {
  // With probability 9/14 a caller waits, for an exponential time of mean 2.
  const Settings size{on_gpu() ? "run.samples=1e8" : "run.samples=4e6", on_gpu() ? "run.chains=8192" : "run.chains=64"};
  const Outcome outcome = simulate(model_at("call_centre.hpp"), size);
  const double waits = 9.0 / 14, scored = 1 - waits * std::exp(-5);
  EXPECT_TRUE(agrees(outcome["waiting"], 3 * waits));
  EXPECT_TRUE(agrees(outcome["per_scored"], 3 * waits / scored));
  EXPECT_TRUE(agrees(outcome["long_wait"], 2 * std::log(waits / 0.05)));
  EXPECT_LT(outcome["long_wait"].error, 0.06);
  EXPECT_THAT(outcome["long_wait"].doubts, testing::IsEmpty());
  EXPECT_THAT(simulate(model_at("call_centre.hpp"), {"parameters.p=0.9999", "run.samples=1e5"})["long_wait"].doubts,
              Contains("coarse_quantile"));
  EXPECT_THAT(refusal(model_at("call_centre.hpp"), {"run.chains=4"}), HasSubstr("must be at least 32"));
}

TEST_P(ModelApi, ContainersAndTheirLossesLastThroughAResultFile) {
  const Folder folder;
  folder.write("a.toml", "model = '" + model_at("call_centre.hpp") +
                             "'\nparameters.room = 9\nrun.chains = 40\nrun.backend = '" + GetParam() + "'");
  ASSERT_TRUE(ends(folder.shell("mcsim run a.toml --set run.samples=4000"), 0));
  EXPECT_EQ(json_of(folder, "mcsim show a.h5")["points"][0]["results"]["waiting"]["doubts"].back(), "lost_items");
  EXPECT_EQ(bits_of(folder, "mcsim run a.toml --set run.samples=12000 --resume"),
            bits_of(folder, "mcsim run a.toml --set run.samples=12000 -o whole.h5"));
}

}  // namespace
}  // namespace test
