// However a run is stopped, resumed or spread out, it gives the bits of one undisturbed run.
#include <csignal>
#include <random>
#include <thread>

#include "../support/command.hpp"

namespace test {
namespace {

using namespace std::chrono_literals;

/// Its parameter is the kind of model. a.toml is its config.
class LongRuns : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    const std::map<std::string, std::string> configs{
        {"sample", "model = 'asian'\nparameters.steps = 20\nrun.control = true\noutput.quantiles = [0.9]"},
        {"sobol", "model = 'asian'\nparameters.steps = 8\nrng.generator = 'sobol'\nsweep.strike = [95, 100]"},
        {"tally", "model = 'photon'\nparameters = { depth_bins = 3, radius_bins = 2, layers = [{ mu_s = 3 }] }"},
        {"chain", "model = 'ising'\nparameters.size = 3\nrun.chains = 100\nrun.warmup = 50\noutput.histogram = true"}};
    folder.write("a.toml", configs.at(GetParam()));
  }

  [[nodiscard]] std::string alone(const std::string& flags) const {
    return bits_of(folder, "mcsim run a.toml -o alone.h5 " + flags);
  }

  /// Starts a run that would never end, and waits for a checkpoint that replaces any earlier one.
  [[nodiscard]] pid_t start_endless(const std::string& launcher = "") const {
    const std::string before = read(folder / "a.h5");
    const pid_t child = folder.start("exec env " + launcher +
                                     " mcsim run a.toml --resume --set run.samples=1e11 "
                                     "--set run.checkpoint_every=1ms --set run.time_limit=5m");
    for (int tries = 0; tries < 20'000 && read(folder / "a.h5") == before; ++tries) std::this_thread::sleep_for(3ms);
    return child;
  }

  /// Takes a.h5 a little further, and compares it with a single run of that count.
  void expect_resumable() const {
    const double samples = json_of(folder, "mcsim show a.h5")["points"][0]["samples"];
    const std::string flags = "--set " + set("run.samples", samples + 10'000);
    EXPECT_TRUE(bits_of(folder, "mcsim run a.toml --resume " + flags) == alone(flags));
  }

  Folder folder;
};
INSTANTIATE_TEST_SUITE_P(, LongRuns, testing::Values("sample", "sobol", "tally", "chain"),
                         [](const auto& each) { return each.param; });

TEST_P(LongRuns, SurvivesTwentyKills) {
  std::mt19937 random(1);
  for (int kills = 0; kills < 20; ++kills) {
    const pid_t child = start_endless();
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 60'000));
    kill(child, SIGKILL);
    ASSERT_TRUE(ends(folder.wait(child), 128 + SIGKILL));
  }
  expect_resumable();
  EXPECT_THAT(folder.names(), testing::ElementsAre("a.h5", "a.toml", "alone.h5"));
}

TEST_P(LongRuns, StopsInOrderOnASignalOrAtItsTimeLimit) {
  for (const int signal : {SIGINT, SIGTERM}) {
    const pid_t child = start_endless();
    EXPECT_EQ(json_of(folder, "mcsim show a.h5")["points"][0]["stop_reason"], "interrupted");
    EXPECT_TRUE(ends(folder.shell("mcsim run a.toml"), 2, "another run is writing a.h5"));
    kill(child, signal);
    EXPECT_TRUE(ends(folder.wait(child), 128 + signal, "--resume"));
  }
  const Json timed = json_of(folder, "mcsim run a.toml --resume --set run.samples=1e11 --set run.time_limit=50ms", 4);
  EXPECT_EQ(timed["points"][0]["stop_reason"], "time_limit");
  expect_resumable();
}

TEST_P(LongRuns, AFinishedRunCanBeExtended) {
  EXPECT_TRUE(ends(folder.shell("mcsim run a.toml --resume --set run.samples=1000003"), 0, "wrote"));
  EXPECT_TRUE(ends(folder.shell("mcsim run a.toml --resume --set run.samples=1000003"), 0, "finished already"));
  EXPECT_TRUE(bits_of(folder, "mcsim run a.toml --resume --set run.samples=2e6") == alone("--set run.samples=2e6"));
}

TEST_P(LongRuns, ShardsMergeInAnyOrder) {
  // The smaller run has fewer streams than shards.
  for (const std::string flags : {"--set run.samples=200003", "--set run.samples=7"}) {
    ASSERT_TRUE(ends(folder.shell("set -e; for i in 0 1 2; do mcsim run a.toml --shard $i/3 " + flags + "; done"), 0));
    const std::string expected = alone(flags);
    for (const std::string order : {"0,1,2", "2,0,1", "1,2,0"})
      EXPECT_TRUE(bits_of(folder, "mcsim merge a.shard-{" + order + "}-of-3.h5 -o a.h5") == expected) << flags << order;
  }
  expect_resumable();
}

TEST_P(LongRuns, AGoalStopsAtTheSamePlaceOnAnyThreads) {
  const std::string flags = "--set run.samples=1e9 --set run.rel_error=0.003 --set run.threads=";
  const std::string expected = alone(flags + "1");
  EXPECT_THAT(expected, testing::HasSubstr(R"("stop_reason":"precision")"));
  EXPECT_TRUE(alone(flags + "5") == expected);
  EXPECT_TRUE(ends(folder.shell("mcsim run a.toml --set run.samples=2e4 --set run.rel_error=1e-9"), 3, "ran out"));
}

TEST_P(LongRuns, MpiRanksGiveTheBitsOfOneProcess) {
  if (!has_mpi()) GTEST_SKIP() << "built without MPI";
  const std::string expected = alone("--set run.samples=300007");
  for (const int ranks : {1, 2, 3}) {
    // From the file, since Open MPI 5.0 can garble what a rank prints.
    ASSERT_TRUE(ends(folder.shell(mpirun(ranks) + " mcsim run a.toml --set run.samples=300007"), 0, "wrote a.h5"));
    EXPECT_TRUE(bits_of(folder, "mcsim show a.h5") == expected) << ranks;
  }
}

TEST_P(LongRuns, ARankThatDiesLeavesTheCheckpointGood) {
  if (!has_mpi()) GTEST_SKIP() << "built without MPI";
  const pid_t child =
      start_endless(mpirun(2) + R"( bash -c 'echo $$ > rank${OMPI_COMM_WORLD_RANK:-$PMI_RANK}; exec "$@"' --)");
  kill(std::stoi(read(folder / "rank1")), SIGKILL);
  const Ended ended = folder.wait(child);
  EXPECT_NE(ended.status, 0);
  EXPECT_THAT(ended.out + ended.err, testing::ContainsRegex("rank 1|BAD TERMINATION"));
  expect_resumable();
}

}  // namespace
}  // namespace test
