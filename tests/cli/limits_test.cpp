// Limits are checked before memory is taken, and a large sweep is worked through in groups of points.
#include "../../kernels/work/executor.hpp"
#include "../support/command.hpp"

namespace test {
namespace {

class Limits : public testing::Test {
 protected:
  /// With half a gigabyte of data at most. A sanitizer needs far more for itself, and so does a GPU's driver.
  [[nodiscard]] Ended capped(const std::string& config, const std::string& flags = "") const {
    folder.write("a.toml", config);
    const std::string cap = "ulimit -d 500000; ", line = "mcsim run a.toml --set run.backend=cpu --set run.threads=2 ";
    return folder.shell((folder.shell(cap + "mcsim --version").status == 0 ? cap : "") + line + flags);
  }

  const std::string meshes =
      "model = 'photon'\nparameters = { depth_bins = 100, radius_bins = 100 }\nrun.samples = 100\n";
  Folder folder;
};

TEST_F(Limits, WhatIsPastOneIsRefusedInLittleMemory) {
  EXPECT_TRUE(ends(capped(meshes + "sweep.n_above = { from = 1, to = 2, points = 100000 }"), 2, "the limit is 8 GiB"));
  EXPECT_TRUE(
      ends(capped("model = 'european'\noutput.keep_samples = 1e5\nsweep.strike = { from = 1, to = 2, points = 1e4 }"),
           2, "more than 1e8 values"));
  EXPECT_TRUE(ends(capped("model = 'european'\n[sweep]\nspot = { from = 1, to = 2, points = 1e5 }\n"
                          "strike = { from = 1, to = 2, points = 1e5 }"),
                   2, "10000000000 points"));
  std::string keys;
  for (int key = 0; key < 17; ++key) keys += "k" + std::to_string(key) + " = 1\n";
  EXPECT_TRUE(ends(capped("model = 'european'\n[[sweep.points]]\n" + keys), 2, "16 keys at most"));
}

TEST_F(Limits, ADryRunOfGigabytesTakesLittleMemory) {
  const Ended ended = capped(meshes + "sweep.n_above = { from = 1, to = 2, points = 350 }", "--dry-run");
  EXPECT_TRUE(ends(ended, 0));
  EXPECT_THAT(ended.out, testing::ContainsRegex("host memory .* GB"));
}

TEST_F(Limits, PointsThatGoInGroupsGiveWhatEachGivesAlone) {
  // Each point's tallies are a group by themselves. The count leaves a short last stream.
  folder.write("a.toml", meshes);
  const std::string line = "mcsim run a.toml --set rng.samples_per_stream=8 --set run.samples=",
                    sweep = " --set sweep.n_above=[1,1.2,1.4]";
  ASSERT_TRUE(ends(folder.shell(line + "1003" + sweep), 0));
  const Json together = json_of(folder, line + "3003 --resume" + sweep)["points"];
  EXPECT_TRUE(together[2]["results"] ==
              json_of(folder, line + "3003 --set parameters.n_above=1.4")["points"][0]["results"]);
  EXPECT_TRUE(together[0]["results"] == json_of(folder, line + "3003")["points"][0]["results"]);
}

TEST_F(Limits, TheLeastCpuQuotaOfAnyAncestorHolds) {
  const auto quota = [&](const std::string& groups, const std::string& files) {
    const Folder root;
    root.shell("put() { mkdir -p $(dirname $1); echo -e \"$2\" > $1; }; put proc/self/cgroup '" + groups +
               "'; mkdir -p sys/fs/cgroup; cd sys/fs/cgroup; " + files);
    return mc::detail::cpu_quota(root / "");
  };
  EXPECT_EQ(quota("0::/job/step", "put job/cpu.max '250000 100000'; put job/step/cpu.max 'max 100000'"), 2.5);
  EXPECT_EQ(quota("0::/elsewhere", "put cpu.max '50000 100000'"), 0.5);
  EXPECT_EQ(quota("5:cpuset:/b\\n4:cpu,cpuacct:/a/b",
                  "put cpu,cpuacct/a/cpu.cfs_quota_us 300; put cpu,cpuacct/a/cpu.cfs_period_us 100; "
                  "put cpu,cpuacct/a/b/cpu.cfs_quota_us -1; put cpu,cpuacct/a/b/cpu.cfs_period_us 100"),
            3);
  EXPECT_EQ(quota("0::/job", "put job/cpu.max 'max 100000'"), HUGE_VAL);
}

}  // namespace
}  // namespace test
