// What mcsim makes of being started several times by a launcher.
#include "../support/command.hpp"

namespace test {
namespace {

using testing::ElementsAre;

class Launchers : public testing::Test {
 protected:
  void SetUp() override {
    folder.write("a.toml", "model = 'european'\nrun.samples = 200003\noutput.quantiles = [0.9]");
  }

  /// So many ranks of a line of bash, in which $R is the rank.
  [[nodiscard]] Ended ranks(int count, const std::string& line) const {
    return folder.shell(mpirun(count) + " bash -c 'R=${OMPI_COMM_WORLD_RANK:-$PMI_RANK}; " + line + "'");
  }

  Folder folder;
};

class MpiLaunchers : public Launchers {
 protected:
  void SetUp() override {
    if (!has_mpi()) GTEST_SKIP() << "built without MPI";
    Launchers::SetUp();
  }
};

TEST_F(MpiLaunchers, RanksWithOneShardShareItAndOthersWriteTheirOwn) {
  ASSERT_TRUE(ends(ranks(3, "mcsim run a.toml --shard $((R % 2))/2 --set run.threads=$((R + 1))"), 0));
  EXPECT_THAT(folder.names(), ElementsAre("a.shard-0-of-2.h5", "a.shard-1-of-2.h5", "a.toml"));
  EXPECT_TRUE(bits_of(folder, "mcsim merge a.shard-* -o merged.h5") == bits_of(folder, "mcsim run a.toml"));
}

TEST_F(MpiLaunchers, OtherDifferencesAreRefused) {
  EXPECT_TRUE(ends(ranks(2, "mcsim run a.toml --set rng.seed=$R -o $R.h5"), 1, "rng.seed was 0 and is now 1"));
  EXPECT_TRUE(ends(ranks(2, "mcsim run a.toml -o $R.h5"), 1, "output.file was"));
  EXPECT_TRUE(ends(ranks(2, "mcsim run a.toml --set run.samples=100$R"), 1, "run.samples was"));
  EXPECT_TRUE(ends(ranks(2, "mcsim run a.toml --shard $R/2 -o one.h5"), 2, "would both write"));
  EXPECT_TRUE(ends(ranks(2, "mcsim run a.toml $([ $R = 0 ] || echo --shard 1/2)"), 2, "only one was given a shard"));
  EXPECT_THAT(folder.names(), ElementsAre("a.toml"));
  EXPECT_TRUE(ends(ranks(2, "mcsim run a.toml --set rng.seed=random"), 0));
}

/// glibc then takes the code that it has for processors without fused multiply-add.
constexpr const char* older_processor = "GLIBC_TUNABLES=glibc.cpu.hwcaps=-FMA,-FMA4,-AVX2,-FMA_Usable,-AVX2_Usable";

bool can_mimic_another_processor(const Folder& folder) {
  const std::string line = " mcsim run a.toml --dry-run";
  return json_of(folder, line)["C mathematics"] != json_of(folder, older_processor + line)["C mathematics"];
}

TEST_F(MpiLaunchers, UnlikeProcessorsInATeamAreWarnedOf) {
  if (!can_mimic_another_processor(folder)) GTEST_SKIP() << "needs glibc, and a processor with FMA";
  EXPECT_THAT(ranks(2, "mcsim run a.toml").err, testing::Not(testing::HasSubstr("round")));
  EXPECT_TRUE(ends(ranks(2, std::string("[ $R = 0 ] || export ") + older_processor + "; mcsim run a.toml"), 0,
                   "round their mathematics differently"));
}

TEST_F(Launchers, ResumingOrMergingOnAnUnlikeProcessorIsWarnedOf) {
  if (!can_mimic_another_processor(folder)) GTEST_SKIP() << "needs glibc, and a processor with FMA";
  const std::string elsewhere = std::string(older_processor) + " mcsim run a.toml ";
  EXPECT_TRUE(ends(folder.shell("mcsim run a.toml; " + elsewhere + "--resume --set run.samples=3e5"), 0,
                   "began on a processor or C library"));
  EXPECT_TRUE(
      ends(folder.shell("mcsim run a.toml --shard 0/2; " + elsewhere + "--shard 1/2; mcsim merge a.shard-* -o m.h5"), 0,
           "builds or processors"));
}

TEST_F(Launchers, TasksThatCannotReachEachOtherAreToldTheRemedy) {
  EXPECT_TRUE(ends(folder.shell("SLURM_STEP_NUM_TASKS=2 mcsim run a.toml"), 0, "srun --mpi=pmix"));
  // Each MPI ignores the other's variable, and starts alone.
  const std::string foreign = has_open_mpi() ? "PMI_SIZE=2" : "OMPI_COMM_WORLD_SIZE=2";
  EXPECT_TRUE(ends(folder.shell(foreign + " mcsim run a.toml"), 1, "give each rank its own --shard"));
  EXPECT_TRUE(ends(folder.shell(foreign + " mcsim run a.toml --shard 1/2"), 0, "wrote a.shard-1-of-2.h5"));
}

}  // namespace
}  // namespace test
