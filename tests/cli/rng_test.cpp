// mcsim rng test and mcsim rng dump.
#include "../support/command.hpp"

namespace test {
namespace {

using testing::HasSubstr;

TEST(RngCommand, DumpGivesCurandsWordsAndEndsQuietly) {
  const Folder folder;
  const std::string line = "mcsim rng dump --seed 1234 --first-stream 5 --streams 1 --draws 2 ";
  EXPECT_EQ(folder.shell(line + "--format hex").out, "f942741c b7a11b7a\n");
  EXPECT_EQ(folder.shell(line + "--generator xorwow").out, "\x3f\x66\x75\xde\x17\xa4\x51\x80");
  const Ended piped = folder.shell("set -o pipefail; mcsim rng dump | head -c 10 | wc -c");
  EXPECT_EQ(std::tie(piped.status, piped.out, piped.err), std::tuple(0, "10\n", ""));
  EXPECT_THAT(folder.shell("script -qc 'mcsim rng dump --streams 1 --draws 1' /dev/null").out,
              HasSubstr("not for a terminal"));
}

TEST(RngCommand, TestsOutsideWordsAndLoggedSeeds) {
  const Folder folder;
  const std::string dump = "mcsim rng dump --streams 4096 --draws 8 ",
                    input = " > w; mcsim rng test --input w --draws 8";
  EXPECT_EQ(json_of(folder, dump + input)["passed"], true);
  EXPECT_EQ(json_of(folder, dump + "--generator xorwow --seeding seed" + input, 3)["passed"], false);
  EXPECT_TRUE(ends(folder.shell("echo >> w; mcsim rng test --input w --draws 8"), 2, "wrong length"));
  EXPECT_THAT(json_of(folder, "(seq 1000; seq 3) > s; mcsim rng test --seeds s", 3)["verdict"].get<std::string>(),
              HasSubstr("3 of 1003 seeds repeat"));
  const Json written = json_of(folder, "mcsim rng test --streams 1024 -o a.h5");
  EXPECT_EQ(json_of(folder, "mcsim show a.h5"), written);
}

TEST(RngCommand, MeasuresWhatASeedingDoesToAModel) {
  const Folder folder;
  folder.write("pi.toml", "model = 'pi'\nrun.precision = 'single'");
  folder.write("walk.toml", "model = 'asian'\nparameters = { steps = 64, strike = 0 }\nrun.precision = 'single'");
  const auto effect = [&](const std::string& flags, int status) {
    return json_of(folder, "mcsim rng test --streams 4096 --model " + flags, status)["effects"][0];
  };
  const Json biased = effect("pi.toml --generator xorwow --seeding seed", 3);
  EXPECT_NEAR(biased["bias"], 3.162029 - M_PI, 4.5 * biased["bias_stderr"].get<double>());
  EXPECT_LT(effect("pi.toml --generator mrg32k3a --seeding seed", 3)["suspect"]["scatter_over_error"], 0.5);
  EXPECT_GT(effect("walk.toml --seeding offset", 3)["suspect"]["scatter_over_error"], 3);
  EXPECT_NEAR(effect("pi.toml --seeding clock", 3)["suspect"]["scatter_over_error"], std::sqrt(2), 0.3);
  EXPECT_NEAR(effect("pi.toml --seeding seed", 0)["suspect"]["scatter_over_error"], 1, 0.2);
}

}  // namespace
}  // namespace test
