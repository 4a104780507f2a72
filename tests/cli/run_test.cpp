// Running a config from the command line, and what bad ones are told.
#include "../support/command.hpp"

namespace test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(RunCommand, PrintsARoundedPriceAndWritesItsFile) {
  const Folder folder;
  folder.write("a.toml", "model = 'european'");
  const Ended ended = folder.shell("mcsim run a.toml");
  EXPECT_TRUE(ends(ended, 0, "wrote a.h5"));
  EXPECT_THAT(ended.out, testing::ContainsRegex("price +10\\.4[0-9][0-9] ± 0\\.015 "));
  EXPECT_THAT(ended.err, testing::Not(HasSubstr("\r"))) << "a progress bar is for a terminal";
  EXPECT_THAT(folder.names(), ElementsAre("a.h5", "a.toml"));
  EXPECT_EQ(folder.shell("mcsim show a.h5").out, ended.out);
  EXPECT_EQ(bits_of(folder, "mcsim show a.h5 --config > b.toml; mcsim run b.toml"), bits_of(folder, "mcsim show a.h5"));
}

TEST(RunCommand, WithoutAGpuAutoSaysSoAndCudaIsAnError) {
  const Folder folder;
  folder.write("a.toml", "model = 'pi'");
  EXPECT_TRUE(ends(folder.shell("CUDA_VISIBLE_DEVICES= mcsim run a.toml"), 0, "running on the CPU"));
  EXPECT_TRUE(ends(folder.shell("CUDA_VISIBLE_DEVICES= mcsim run a.toml --set run.backend=cuda"), 2, "cannot be used"));
}

TEST(RunCommand, ADryRunShowsThePlanAndWritesNothing) {
  const Folder folder;
  folder.write("a.toml", "model = 'asian'\nrun.samples = 1e12");
  const Json plan = json_of(folder, "mcsim run a.toml --dry-run");
  for (const char* fact : {"kernel", "chosen because", "time", "host memory", "checkpoint",
                           plan["backend"] == "cuda" ? "limited by" : "threads"})
    EXPECT_TRUE(plan.contains(fact)) << fact;
  EXPECT_THAT(folder.names(), ElementsAre("a.toml"));
}

TEST(RunCommand, EveryExampleAndEveryModelsOwnConfigRuns) {
  const Folder folder;
  for (const auto& entry : std::filesystem::directory_iterator(source_folder() / "configs")) {
    if (entry.path().extension() != ".toml") continue;
    // A step of the fluid is 500 moves.
    const std::string size = entry.path().stem() == "lennard_jones" ? "64 --set run.warmup=0" : "6400";
    const bool has_goal = entry.path().stem() == "asian_sobol" || entry.path().stem() == "continuous_barrier";
    EXPECT_TRUE(
        ends(folder.shell("mcsim run '" + entry.path().string() + "' --set run.samples=" + size), has_goal ? 3 : 0))
        << entry;
  }
  EXPECT_TRUE(ends(folder.shell("set -e; for name in $(mcsim models | awk '/^  /{print $1}'); do mcsim models $name "
                                "> own.toml; mcsim run own.toml --set run.samples=256 -o $name.own; done"),
                   0, "formula.own"));
  EXPECT_THAT(folder.shell("mcsim devices").out, HasSubstr("usable cores"));
  EXPECT_THAT(folder.shell("mcsim --help").out, HasSubstr("rng test"));
  EXPECT_THAT(folder.shell("mcsim --version").out, testing::MatchesRegex("mcsim [0-9.]+\n"));
}

TEST(RunCommand, AConfigSavedAnyWayGivesTheSameBits) {
  const Folder folder;
  folder.write("a.toml", "model = 'european'\n[parameters]\nspot = 100.0\n[run]\nsamples = 10000\nbackend = 'cpu'\n");
  const std::string expected = bits_of(folder, "mcsim run a.toml");
  for (const std::string change :
       {"sed s/10000/1e4/", "sed s/10000/10_000/", "sed s/10000/1.0e4/", "sed s/[.]0//", "sed s/cpu/CPU/",
        "sed s/european/European/", R"(sed 's/$/\r/; 1s/^/\xef\xbb\xbf/')", "iconv -t UTF-16", R"(tr '\n' '\r')"}) {
    EXPECT_EQ(bits_of(folder, change + " < a.toml > b.toml; mcsim run b.toml"), expected) << change;
  }
}

TEST(RunCommand, BadInputIsNamedAndNothingIsWritten) {
  std::string dotted = "a";
  for (int i = 0; i < 40'000; ++i) dotted += ".a";
  std::vector<std::pair<std::string, std::string>> cases{
      {"[run]\nsampels = 1", "a.toml:3: run.sampels: unknown key \"sampels\"; did you mean \"samples\"?"},
      {"[paramters]", "did you mean \"parameters\"?"},
      {"[parameters]\ntype = 'cal'", "a.toml:3: parameters.type: unknown choice \"cal\"; did you mean \"call\"?"},
      {"parameters.volatility = 0,2", "decimal point"},
      {"parameters.volatility = -1", "a.toml:2: parameters.volatility"},
      {R"(parameters.spot = { file = "data\table.csv" })", "write / between folders"},
      {"rng.seed = 18446744073709551615", "in quotes"},
      {"sweep.strike = { from = 1, to = 2, points = 1e6 }", "at most 100000"},
      {"sweep.strik = [1]", "did you mean \"strike\"?"},
      {"output.file = 'nowhere/a.h5'", "cannot write nowhere/a.h5"},
      {dotted + " = 1", "nested 16 deep"},
      {std::string(17 << 20, ' '), "limit of 16 MiB"}};
  for (const std::string count : {"1.5", "-1", "0", "1e30", "inf", "nan", "true"})
    cases.emplace_back("[run]\nsamples = " + count, "a.toml:3: run.samples: must be a whole number");
  const Folder folder;
  for (const auto& [text, message] : cases) {
    folder.write("a.toml", "model = 'european'\n" + text);
    EXPECT_TRUE(ends(folder.shell("mcsim run a.toml"), 2, message)) << message;
  }
  EXPECT_TRUE(ends(folder.shell("echo 'model = \"asain\"' > a.toml; mcsim run a.toml"), 2, "did you mean \"asian\"?"));
  EXPECT_TRUE(ends(folder.shell("mcsim run ."), 2, "is a folder"));
  EXPECT_TRUE(ends(folder.shell("mcsim run a.toml --jsno"), 2, "--json"));
  EXPECT_THAT(folder.names(), ElementsAre("a.toml"));
}

TEST(RunCommand, SweepsRunInTheOrderWritten) {
  const Folder folder;
  const auto values = [&](const std::string& config, const std::string& key) {
    folder.write("a.toml", "run.samples = 100\n" + config);
    std::vector<double> found;
    const Json result = json_of(folder, "mcsim run a.toml");
    for (const Json& point : result["points"]) found.push_back(point["parameters"][key]);
    return found;
  };
  EXPECT_THAT(values("model = 'european'\n[sweep]\nstrike = [1, 2]\nrate = [0, 0.1]", "strike"),
              ElementsAre(1, 1, 2, 2));
  EXPECT_THAT(values("model = 'european'\nsweep.spot = { from = 1, to = 100, points = 3, log = true }", "spot"),
              ElementsAre(1, 10, 100));
  EXPECT_THAT(values("model = 'european'\nsweep.points = [{ spot = 3, rate = 0 }, { spot = 2, rate = 1 }]", "spot"),
              ElementsAre(3, 2));
  EXPECT_THAT(values("model = 'photon'\nsweep.'layers[0].g' = { from = 0, to = 0.3, points = 4 }", "layers[0].g"),
              ElementsAre(0, 0.1, 0.2, 0.3));
}

TEST(RunCommand, SetTakesPaths) {
  const Folder folder;
  folder.write("a.toml", "model = 'photon'\nrun.samples = 10");
  const Json result =
      json_of(folder, "mcsim run a.toml --set 'sweep.layers[0].g=[0.1, 0.2]' --set 'parameters.layers[0].n=1.25'");
  EXPECT_EQ(result["points"][1]["parameters"]["layers"][0]["g"], 0.2);
  EXPECT_EQ(result["points"][1]["parameters"]["layers"][0]["n"], 1.25);
  EXPECT_TRUE(ends(folder.shell("mcsim run a.toml --set 'sweep.n_above=[1, -1]'"), 2, "--set sweep.n_above: must"));
}

TEST(RunCommand, RandomSeedsDifferAndAreRecorded) {
  const Folder folder;
  folder.write("a.toml", "model = 'pi'\nrun = { samples = 100, backend = 'cpu' }\nrng.seed = 'random'");
  EXPECT_EQ(folder
                .shell("for i in {1..100}; do (mcsim run a.toml -q -o $i.h5; mcsim show $i.h5 --config) & done | "
                       "grep '^seed =' | sort -u | wc -l")
                .out,
            "100\n");
}

TEST(RunCommand, ANonfiniteSampleCanBeReplayed) {
  const Folder folder;
  folder.write("a.toml", "model = 'formula'\ninputs.z.distribution = 'normal'\nformulas.y = 'log(z + 3.5)'");
  const Ended ended = folder.shell("mcsim run a.toml");
  ASSERT_TRUE(ends(ended, 1, "mcsim replay a.toml --sample"));
  const std::size_t start = ended.err.find("mcsim replay");
  const std::string replay = folder.shell(ended.err.substr(start, ended.err.find('\n', start) - start)).out;
  EXPECT_THAT(replay, testing::ContainsRegex("normal +-(3\\.[5-9]|4)[^y]*y +-?nan"));
}

}  // namespace
}  // namespace test
