// Bumps, centres and levels are frozen and stored, so a run has the same bits however it is split or stopped.
#include <fmt/format.h>

#include "cases.hpp"

namespace test {
namespace {

using testing::AllOf, testing::HasSubstr;

/// Each method's name, and its table for the Asian option.
const std::map<std::string, std::string> method_keys{
    {"derivatives", "derivatives = { parameters = ['spot', 'rate'], second = 'spot' }"},
    {"sensitivity", "sensitivity = { outputs = 'price', groups = { early = 0, late = '1-' } }"},
    {"extrapolate", "extrapolate.parameter = 'steps'"}};

std::string asian_with(const std::string& method, const std::string& backend) {
  return fmt::format(R"(model = 'asian'
parameters.steps = 4
run = {{ samples = 20000, control = true, backend = '{}' }}
output = {{ quantiles = [0.5], keep_samples = 3 }}
sweep.strike = [90, 100]
{}
)",
                     backend, method_keys.at(method));
}

class DependenceFiles : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    if (std::string(GetParam()) == "cuda") require_gpu();
  }

  const std::string run = "mcsim run a.toml";
};
INSTANTIATE_TEST_SUITE_P(, DependenceFiles, testing::Values("cpu", "cuda"),
                         [](const auto& each) { return std::string(each.param); });

TEST_P(DependenceFiles, GiveTheSameBitsHoweverTheyAreSplit) {
  for (const auto& [method, keys] : method_keys) {
    SCOPED_TRACE(method);
    const Folder folder;
    folder.write("a.toml", asian_with(method, GetParam()));
    const std::string expected = bits_of(folder, run + " -o whole.h5 --set run.threads=1");
    EXPECT_EQ(bits_of(folder, "mcsim show whole.h5"), expected);
    EXPECT_EQ(bits_of(folder,
                      "MCSIM_ISA=portable " + run + " --set run.threads=3 --set run.block_size=64 --set run.blocks=7"),
              expected);
    EXPECT_EQ(bits_of(folder, "mcsim show whole.h5 --config > again.toml; mcsim run again.toml"), expected);

    ASSERT_TRUE(ends(folder.shell(run + " -o part.h5 --set run.time_limit=1e-9"), 4));
    ASSERT_TRUE(ends(folder.shell(run + " -o part.h5 --resume --set run.samples=18345"), 0));
    EXPECT_EQ(bits_of(folder, run + " -o part.h5 --resume"), expected);
    ASSERT_TRUE(ends(folder.shell("set -e; for i in 0 1; do " + run + " --shard $i/2 -o s$i.h5; done"), 0));
    EXPECT_EQ(bits_of(folder, "mcsim merge s1.h5 s0.h5 -o merged.h5"), expected);
    if (has_mpi()) {
      EXPECT_EQ(bits_of_two_ranks(folder, run), expected);
    }
    EXPECT_TRUE(ends(folder.shell("sed -i '$d' a.toml; " + run + " -o whole.h5 --resume"), 2,
                     "cannot resume whole.h5: " + method));
  }
}

TEST_P(DependenceFiles, ARunThatAddsLevelsHasTheSameBitsToo) {
  const Folder folder;
  folder.write("a.toml", fmt::format("model = 'asian'\nparameters = {{ steps = 2, average = 'geometric' "
                                     "}}\nextrapolate.parameter = 'steps'\nrng.generator = 'sobol'\n"
                                     "run = {{ samples = 1e7, abs_error = 2e-3, backend = '{}' }}\n",
                                     GetParam()));
  const Json whole = json_of(folder, run + " -o whole.h5")["points"];
  ASSERT_GT(whole[0]["results"]["price"]["levels"].size(), 3);
  // These end at the first check, after one more slice, and at the second check.
  const std::string resume = run + " -o part.h5 --resume";
  ASSERT_TRUE(ends(folder.shell(resume + " --set run.samples=16384"), 3));
  ASSERT_TRUE(ends(folder.shell(resume + " --set run.time_limit=1e-9"), 4));
  ASSERT_TRUE(ends(folder.shell(resume + " --set run.samples=32768"), 3));
  EXPECT_EQ(bits_of(folder, resume), whole.dump());
  if (has_mpi()) {
    EXPECT_EQ(bits_of_two_ranks(folder, run), whole.dump());
  }
  ASSERT_TRUE(ends(folder.shell(run + " -o few.h5 --set rng.seed=2 --set run.abs_error=1"), 0));
  EXPECT_TRUE(ends(folder.shell("mcsim merge whole.h5 few.h5 -o m.h5"), 2, "different bumps or levels"));
}

TEST(DependenceFormats, EachCarriesTheResults) {
  struct Expected {
    std::string method, in_json, in_file, in_csv, in_summary, chart;
  };
  for (const auto& [method, in_json, in_file, in_csv, in_summary, chart] :
       std::vector<Expected>{{"derivatives", "/second_derivatives/spot/mean", "second_derivatives/mean -s 1,0",
                              "derivative_rate_stderr", "twice by spot", "price by rate"},
                             {"sensitivity", "/sensitivity/late/total/stderr", "sensitivity/total/stderr -s 1,1",
                              "first_order_early", "the greatest totals", "sensitivity indices of price"},
                             {"extrapolate", "/bias", "bias -s 1", ",bias\n", "4 to 16", "price by level"}}) {
    const Folder folder;
    folder.write("a.toml", asian_with(method, "cpu"));
    const double value =
        json_of(folder, "mcsim run a.toml -o a.h5")["points"][1]["results"]["price"].at(Json::json_pointer(in_json));
    EXPECT_THAT(folder.shell("h5dump -m %.10e -a /format_version -d /results/price/" + in_file + " a.h5").out,
                AllOf(HasSubstr(fmt::format("{:.10e}", value)), HasSubstr("(0): 3")));
    EXPECT_THAT(folder.shell("mcsim show a.h5 --csv").out,
                AllOf(HasSubstr(in_csv), HasSubstr(fmt::format(",{}", value))));
    EXPECT_THAT(folder.shell("mcsim show a.h5").out, HasSubstr(in_summary));
    ASSERT_TRUE(ends(folder.shell("mcsim report a.h5 -o a.html"), 0));
    EXPECT_THAT(read(folder / "a.html"), HasSubstr("<figcaption>" + chart + "</figcaption>\n<svg"));
  }
}

TEST(DependenceFormats, ABudgetShowsAnIndexThatIsNegativeByChanceAsZero) {
  const Folder folder;
  folder.write("a.toml", "run = { backend = 'cpu', samples = 1e4 }\n" + ishigami_config());
  // Half of all seeds give such an index.
  int seed = 1;
  while (json_of(folder, fmt::format("mcsim run a.toml --set rng.seed={}",
                                     seed))["points"][0]["results"]["f"]["sensitivity"]["x3"]["first"]["mean"] > 0)
    ASSERT_LT(++seed, 20);
  EXPECT_THAT(folder.shell("mcsim show a.h5").out,
              AllOf(HasSubstr("the uncertainty budget of f"), testing::ContainsRegex("x3 +1.814 +0 +0 ± ")));
  EXPECT_TRUE(ends(folder.shell("mcsim replay a.toml --sample 0"), 2, "cannot be replayed"));
}

TEST(DependenceReplay, ShowsASampleThatFailsOnlyInALeg) {
  const Folder folder;
  folder.write("a.toml",
               "model = 'formula'\nparameters.a = 1\ninputs.u.distribution = 'uniform'\nrun.backend = 'cpu'\n"
               "formulas.y = 'sqrt(u + (1 - a) / 1000)'\nderivatives.second = 'a'\n");
  const Ended failed = folder.shell("mcsim run a.toml");
  ASSERT_TRUE(ends(failed, 1, "with a moved to 1.0"));
  const std::size_t line = failed.err.find("mcsim replay");
  EXPECT_THAT(folder.shell(failed.err.substr(line, failed.err.find('\n', line) - line)).out, HasSubstr("nan"));
}

TEST(DependenceFixtures, OpenResumeAndMerge) {
  const std::filesystem::path fixtures = source_folder() / "tests/fixtures";
  for (const auto& [method, keys] : method_keys) {
    const Folder folder;
    for (const char* shard : {"_0.h5", "_1.h5"})
      std::filesystem::copy(fixtures / fmt::format("v3_{}{}", method, shard), folder / shard);
    const Json expected = Json::parse(read(fixtures / fmt::format("v3_{}.json", method)))["points"];
    expect_alike(json_of(folder, "mcsim merge _0.h5 _1.h5 -o both.h5")["points"], expected, {1e-9}, method);
    const std::string longer = "mcsim show both.h5 --config > a.toml; mcsim run a.toml --set run.samples=30000";
    const Json afresh = json_of(folder, longer)["points"];
    expect_alike(json_of(folder, longer + " -o both.h5 --resume")["points"], afresh, {1e-6}, method);
  }
}

}  // namespace
}  // namespace test
