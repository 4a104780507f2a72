// A proposal is frozen and stored, so a run has the same bits however it is split, stopped or replayed.
#include "cases.hpp"

namespace test {
namespace {

using testing::HasSubstr;

std::string sweep_on(const std::string& backend) {
  return "run.backend = '" + backend + R"('
run.control = true
output = { quantiles = [0.5], histogram = true, spread_of = ['z'], keep_samples = 3 }
sweep.b = [4, 6]
)" + tail_config();
}

class ImportanceFiles : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    if (std::string(GetParam()) == "cuda") require_gpu();
    folder.write("a.toml", sweep_on(GetParam()));
  }

  Folder folder;
  const std::string run = "mcsim run a.toml";
};
INSTANTIATE_TEST_SUITE_P(, ImportanceFiles, testing::Values("cpu", "cuda"),
                         [](const auto& each) { return std::string(each.param); });

TEST_P(ImportanceFiles, GiveTheSameBitsHoweverTheyAreSplit) {
  const std::string expected = bits_of(folder, run + " -o whole.h5 --set run.threads=1");
  EXPECT_EQ(bits_of(folder, "mcsim show whole.h5"), expected);
  EXPECT_EQ(bits_of(folder, run + " --set run.threads=3 --set run.block_size=64 --set run.blocks=7"), expected);
  EXPECT_EQ(bits_of(folder, "MCSIM_ISA=portable " + run), expected);
  EXPECT_EQ(bits_of(folder, "mcsim show whole.h5 --config > again.toml; mcsim run again.toml"), expected);

  ASSERT_TRUE(ends(folder.shell(run + " -o part.h5 --set run.samples=12345"), 0));
  EXPECT_EQ(bits_of(folder, run + " -o part.h5 --resume"), expected);
  ASSERT_TRUE(ends(folder.shell("set -e; for i in 0 1 2; do " + run + " --shard $i/3 -o s$i.h5; done"), 0));
  EXPECT_EQ(bits_of(folder, "mcsim merge s2.h5 s0.h5 s1.h5 -o merged.h5"), expected);
  if (has_mpi()) {
    EXPECT_EQ(bits_of_two_ranks(folder, run), expected);
  }
}

TEST_P(ImportanceFiles, ARunThatStopsInItsPilotCarriesOn) {
  const Ended stopped = folder.shell(run + " -o stopped.h5 --set run.time_limit=1e-9");
  EXPECT_THAT(stopped.err, HasSubstr("has done 1 of 2 points"));
  EXPECT_TRUE(ends(folder.shell("mcsim show stopped.h5 --json && mcsim report stopped.h5"), 0));
  EXPECT_TRUE(ends(folder.shell("mcsim merge stopped.h5 stopped.h5 -o m.h5"), 2, "stopped in its pilot"));
  EXPECT_EQ(bits_of(folder, run + " -o stopped.h5 --resume"), bits_of(folder, run));
}

TEST_P(ImportanceFiles, UnlikeProposalsDoNotMix) {
  ASSERT_TRUE(ends(folder.shell(run + " -o one.h5 && " + run + " -o two.h5 --set rng.seed=2"), 0));
  EXPECT_TRUE(ends(folder.shell("mcsim merge one.h5 two.h5 -o m.h5"), 2, "found different proposals"));
  EXPECT_TRUE(ends(folder.shell(run + " -o one.h5 --resume --set importance.pilot=5e4"), 2, "importance.pilot was"));
  EXPECT_TRUE(ends(folder.shell(run + " -o one.h5 --resume --set importance.score= --set importance.output="), 2,
                   "cannot resume one.h5: importance"));
}

TEST(ImportanceFormats, EachSaysWhatDrivesTheEvent) {
  const Folder folder;
  folder.write("a.toml", sweep_on("cpu"));
  const Json point = json_of(folder, "mcsim run a.toml -o a.h5")["points"][1];
  EXPECT_EQ(point["drivers"][0]["input"], "x2");
  EXPECT_GT(point["evaluations"], point["samples"]);
  EXPECT_EQ(point["sample_weights"].size(), 3);
  EXPECT_THAT(folder.shell("mcsim show a.h5 --csv").out, HasSubstr(",effective_samples\n"));
  EXPECT_THAT(folder.shell("h5dump -d /importance/input -a /format_version a.h5").out,
              testing::AllOf(HasSubstr("x2"), HasSubstr("(0): 2")));
  ASSERT_TRUE(ends(folder.shell("mcsim report a.h5 -o a.html"), 0));
  EXPECT_THAT(read(folder / "a.html"), HasSubstr("what drives failed"));
  EXPECT_THAT(folder.shell("mcsim show a.h5").out, testing::AllOf(HasSubstr("after a pilot of"), HasSubstr("x2 ")));
}

TEST(ImportanceReplay, ShowsTheSteeredDrawsAndTheWeight) {
  const Folder folder;
  folder.write("a.toml", "run.backend = 'cpu'\noutput.keep_samples = 3\n" + tail_config());
  const Json point = json_of(folder, "mcsim run a.toml")["points"][0];
  const std::string replayed = folder.shell("mcsim replay a.toml --sample 2").out;
  const double z = point["results"]["z"]["samples"][2], weight = point["sample_weights"][2];
  EXPECT_THAT(replayed, testing::AllOf(HasSubstr(fmt::format("{}", z)), HasSubstr(fmt::format("{}", weight))));
  const std::size_t first = replayed.find("normal"), second = replayed.rfind("normal");
  EXPECT_NEAR(0.6 * std::stod(replayed.substr(first + 6)) + 0.8 * std::stod(replayed.substr(second + 6)), z, 1e-12);
}

TEST(ImportanceFixture, OpensResumesAndMerges) {
  const Folder folder;
  const std::filesystem::path fixtures = source_folder() / "tests/fixtures";
  for (const char* shard : {"v2_importance_0.h5", "v2_importance_1.h5"})
    std::filesystem::copy(fixtures / shard, folder / shard);
  const Json expected = Json::parse(read(fixtures / "v2_importance.json"))["points"];
  expect_alike(json_of(folder, "mcsim merge v2_*.h5 -o both.h5")["points"], expected, {1e-9}, "points");
  ASSERT_TRUE(ends(folder.shell("mcsim show both.h5 --config > a.toml"), 0));
  const Json longer = json_of(folder, "mcsim run a.toml -o both.h5 --resume --set run.samples=1e5")["points"][0];
  const Json& failed = longer["results"]["failed"];
  EXPECT_EQ(longer["samples"], 100'000);
  EXPECT_NEAR(failed["mean"], normal_above(6), 4.5 * failed["stderr"].get<double>());
}

}  // namespace
}  // namespace test
