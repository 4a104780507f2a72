// thin and keep_chains; and that every way of running chains resumes and merges.
#include <fmt/format.h>

#include <numeric>

#include "files.hpp"

namespace test {
namespace {

using testing::HasSubstr;

ON_EACH_BACKEND(Thinning);

TEST_P(Thinning, MeasuresTheLastOfEverySoManySteps) {
  const Settings three{"run.chains=3", "run.warmup=5", "output.keep_chains=3"};
  const mc::Estimate all =
      simulate("autoregressive", three + Settings{"run.samples=8400", "output.keep_samples=2800"})["x"];
  const Outcome thinned =
      simulate("autoregressive", three + Settings{"run.samples=1200", "output.keep_samples=400", "run.thin=7"});
  std::vector<double> expected;
  for (std::size_t i = 6; i < all.samples.size(); i += 7) expected.push_back(all.samples[i]);
  EXPECT_EQ(thinned["x"].samples, expected);
  EXPECT_NEAR(thinned["x"].mean, std::accumulate(expected.begin(), expected.end(), 0.0) / 1200, 1e-12);
  // Steps that are not measured score nothing.
  const auto negative = std::ranges::count_if(expected, [](double x) { return x < 0; });
  EXPECT_NEAR(thinned.output("sign").elements[0].mean, static_cast<double>(negative) / 1200, 1e-12);
  EXPECT_EQ(thinned.samples, 1200);
  EXPECT_EQ(thinned.evaluations, 3 * (5 + 2800));
}

TEST_P(Thinning, ShortensTheAutocorrelationTime) {
  const mc::Estimate x = simulate("autoregressive", {"parameters.rho=0.9", "run.thin=10", "run.chains=1024",
                                                     "run.warmup=100", "run.samples=204800"})["x"];
  const double rho = std::pow(0.9, 10), time = (1 + rho) / (1 - rho);
  EXPECT_NEAR(x.autocorrelation_time, time, time * 3 * std::sqrt(2.0 / 63));
}

TEST_P(Thinning, RefusesWhatCannotBe) {
  EXPECT_THAT(refusal("autoregressive", {"run.thin=0"}), HasSubstr("run.thin"));
  EXPECT_THAT(refusal("autoregressive", {"run.thin=1e9", "run.samples=1e15"}), HasSubstr("1e18 steps"));
  EXPECT_THAT(refusal("autoregressive", {"output.keep_chains=4"}), HasSubstr("needs keep_samples"));
  EXPECT_THAT(refusal("autoregressive", {"output.keep_chains=256", "output.keep_samples=1e6"}),
              HasSubstr("1e8 values"));
}

TEST_P(Thinning, EveryWayOfRunningChainsResumesAndMerges) {
  const std::string options = std::string(" --set run.backend=") + GetParam() +
                              " --set run.chains=12 --set run.warmup=30 --set run.thin=3 --set run.samples=2400"
                              " --set output.quantiles=[0.5] --set output.keep_samples=6 --set output.keep_chains=4";
  for (const std::string& config :
       {std::string("model = 'ising'\nparameters.update = 'metropolis'\ntempering.beta = [0.3, 0.33]"),
        chain_example("two_wells"), chain_example("regression")}) {
    const Folder folder;
    folder.write("a.toml", config);
    const std::string run = "mcsim run a.toml" + options, whole = bits_of(folder, run + " -o whole.h5");
    EXPECT_EQ(bits_of(folder, "mcsim show whole.h5"), whole);
    ASSERT_TRUE(ends(
        folder.shell(run + " -o part.h5 --set run.samples=600 --set output.keep_samples=12 --set output.keep_chains=2"),
        0));
    EXPECT_EQ(bits_of(folder, run + " -o part.h5 --resume"), whole);
    for (const std::string shard : {"0", "1"})
      ASSERT_TRUE(ends(folder.shell(fmt::format("{} --shard {}/2 -o {}.h5", run, shard, shard)), 0));
    ASSERT_TRUE(ends(folder.shell("mcsim merge 1.h5 0.h5 -o merged.h5"), 0));
    EXPECT_EQ(bits_of(folder, "mcsim show merged.h5"), whole);
    EXPECT_TRUE(ends(folder.shell(run + " -o part.h5 --resume --set run.thin=2"), 2, "run.thin"));
  }
}

// The GPU sums up to 1024 chains with a block for each, and more with a thread for each.
TEST_P(Thinning, ShardsOfFewChainsMergeIntoTheBitsOfMany) {
  const Folder folder;
  folder.write("roots.hpp", R"(struct Model {
    double shift = 9;
    void describe(mc::Description& d) { d.parameter("shift", shift, ""); d.output("root"); d.output("square"); }
    Model prepare(mc::Setup& setup) const { setup.control("x", 0); return *this; }
    MC_HD double init(auto& s) const { return s.normal(); }
    MC_HD void step(double& x, auto& s) const { x = 0.6 * x + 0.8 * s.normal(); }
    MC_HD auto measure(const double& x, auto&) const { return mc::values(mc::sqrt(shift + x), x * x).with_controls(x); }
  };)");
  folder.write("a.toml",
               fmt::format("model = 'roots.hpp'\noutput = {{ quantiles = [0.5], covariance = true }}\n"
                           "run = {{ backend = '{}', chains = 1100, samples = 330000, warmup = 5, control = true }}",
                           GetParam()));
  for (const std::string shard : {"0", "1"})
    ASSERT_TRUE(ends(folder.shell(fmt::format("mcsim run a.toml --shard {0}/2 -o {0}.h5", shard)), 0));
  EXPECT_EQ(bits_of(folder, "mcsim merge 0.h5 1.h5 -o merged.h5"), bits_of(folder, "mcsim run a.toml"));
  // A value that is NaN is found either way.
  for (const std::string chains : {"1000", "1100"}) {
    const Ended ended = folder.shell(
        "mcsim run a.toml --set run.control=false --set output={} --set parameters.shift=3.5 --set run.chains=" +
        chains);
    EXPECT_TRUE(ends(ended, 1, "NaN"));
    EXPECT_THAT(ended.err, testing::Not(HasSubstr("skip")));
  }
}

TEST(ChainFixtures, OfFormatFourMergeAndResume) {
  const std::filesystem::path fixtures = source_folder() / "tests/fixtures";
  for (const std::string method : {"tempering", "posterior"}) {
    const Folder folder;
    for (const char* shard : {"_0.h5", "_1.h5"})
      std::filesystem::copy(fixtures / fmt::format("v4_{}{}", method, shard), folder / shard);
    std::filesystem::copy(fixtures / "v4_posterior.hpp", folder / "v4_posterior.hpp");
    const Json expected = Json::parse(read(fixtures / fmt::format("v4_{}.json", method)))["points"];
    expect_alike(json_of(folder, "mcsim merge _0.h5 _1.h5 -o both.h5")["points"], expected, {1e-9}, method);
    const std::string mixed =
        "mcsim show both.h5 --config > a.toml; mcsim run a.toml --shard 1/2 -o new.h5 --quiet --set run.backend=cpu; "
        "mcsim merge _0.h5 new.h5 -o mixed.h5";
    expect_alike(json_of(folder, mixed)["points"], expected, {1e-9}, method);
    const std::string longer = "mcsim show both.h5 --config > a.toml; mcsim run a.toml --set run.samples=4800";
    const Json afresh = json_of(folder, longer)["points"];
    expect_alike(json_of(folder, longer + " -o both.h5 --resume")["points"], afresh, {1e-6}, method);
  }
}

TEST(ThinnedReplay, GivesTheSampleThatWasKept) {
  const Folder folder;
  folder.write("a.toml",
               "model = 'ising'\nparameters = { update = 'metropolis', size = 8 }\ntempering.beta = [0.2, 0.25]\n"
               "run = { chains = 4, warmup = 3, thin = 5, samples = 40, backend = 'cpu' }\n"
               "output = { keep_samples = 10, keep_chains = 4 }");
  const double kept = json_of(folder, "mcsim run a.toml")["points"][0]["results"]["energy"]["samples"][1][2][6];
  const std::string text = folder.shell("mcsim replay a.toml --sample 26").out;
  EXPECT_THAT(text, HasSubstr("chain 2, step 37"));
  EXPECT_THAT(text, testing::ContainsRegex(fmt::format("energy\\[1\\] +{}\n", kept)));
}

}  // namespace
}  // namespace test
