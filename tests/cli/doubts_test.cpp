// Doubts and tails in every form of output, and through files.
#include "../support/command.hpp"

namespace test {
namespace {

using testing::HasSubstr;

class Outputs : public testing::Test {
 protected:
  Folder folder;
};

const char* const far_strike = R"(model = "european"
sweep.strike = [100, 230]
run = { samples = 2e5, backend = "cpu" }
output = { expected_shortfall = [0.975], shortest_interval = 0.9 })";

TEST_F(Outputs, AllShowEachResultsDoubtsAndTails) {
  folder.write("a.toml", far_strike);
  const Json points = json_of(folder, "mcsim run a.toml").at("points");
  const Json &sound = points[0]["results"]["price"], &rare = points[1]["results"]["price"];
  EXPECT_EQ(sound.at("doubts"), Json::array());
  EXPECT_EQ(rare.at("doubts"), Json::array({"few_hits", "thin_tail"}));
  EXPECT_EQ(sound.at("shortest_interval").at("low"), 0);
  EXPECT_EQ(sound.at("expected_shortfall")[0].at("p"), 0.975);

  const std::string csv = folder.shell("mcsim show a.h5 --csv").out;
  EXPECT_THAT(csv, HasSubstr(",samples,expected_shortfall_0.975,expected_shortfall_0.975_stderr,shortest_interval_low,"
                             "shortest_interval_high,doubts\n"));
  EXPECT_THAT(csv, testing::ContainsRegex("\n230,price,[^\n]*,few_hits thin_tail\n"));
  EXPECT_THAT(folder.shell("mcsim show a.h5").out, testing::ContainsRegex("\n  230 [^\n]*price: few_hits thin_tail"));
  ASSERT_TRUE(ends(folder.shell("mcsim report a.h5"), 0));
  EXPECT_THAT(read(folder / "a.html"), HasSubstr("price: few_hits thin_tail"));

  folder.write("read.py", R"py(import h5py, json
price = h5py.File("a.h5")["results/price"]
print(json.dumps([list(price["doubts"].asstr()), price["expected_shortfall/stderr"][0, 0], price["shortest_interval/high"][0]])))py");
  const Ended python = folder.shell("/usr/bin/python3 read.py");
  ASSERT_TRUE(ends(python, 0));
  EXPECT_EQ(Json::parse(python.out),
            Json::array({Json::array({"", "few_hits thin_tail"}), sound["expected_shortfall"][0]["stderr"],
                         sound["shortest_interval"]["high"]}));
}

TEST_F(Outputs, OfATallyHaveDoubtsBinByBin) {
  folder.write("a.toml", "model = 'photon'\nrun = { samples = 2000, backend = 'cpu' }");
  const Json tally = json_of(folder, "mcsim run a.toml")["points"][0]["results"].back();
  EXPECT_THAT(tally.at("doubts").dump(), HasSubstr("few_hits"));
  EXPECT_EQ(tally.at("element_doubts").size(), tally.at("mean").size());
  EXPECT_THAT(folder.shell("mcsim show a.h5").out, HasSubstr("few_hits in "));
}

TEST_F(Outputs, OfShardsAndOfResumedRunsAreThoseOfOneRun) {
  folder.write("tails.toml", far_strike);
  folder.write("sobol.toml", "model = 'european'\nrng.generator = 'sobol'\nrun = { samples = 32768, backend = 'cpu' }");
  folder.write("chains.toml",
               "model = 'ising'\nparameters.size = 4\noutput.expected_shortfall = [0.9]\n"
               "run = { samples = 6000, chains = 3, backend = 'cpu' }");
  for (const std::string name : {"tails", "sobol", "chains"}) {
    const std::string run = "mcsim run " + name + ".toml --overwrite ", whole = bits_of(folder, run);
    EXPECT_EQ(bits_of(folder, run + "-q --shard 0/2 -o 0.h5; " + run +
                                  "-q --shard 1/2 -o 1.h5; mcsim merge 0.h5 1.h5 --overwrite -o m.h5"),
              whole)
        << name;
    EXPECT_EQ(bits_of(folder, run + "-q --set run.samples=2048; mcsim run " + name + ".toml --resume"), whole) << name;
  }
}

TEST_F(Outputs, OfAReleasedFileShowWhatItsSumsGive) {
  copy(source_folder() / "tests/fixtures/v1_chain.h5", folder / "chain.h5");
  const Json first = json_of(folder, "mcsim show chain.h5")["points"][0]["results"].front();
  EXPECT_NEAR(first.at("r_hat"), 1, 0.1);
  EXPECT_EQ(first.at("doubts"), Json::array());
}

TEST_F(Outputs, SayThatColumnsAreDrawnApartAndWhatSkippingDoes) {
  folder.write("pairs.csv", "x,y\n1,1\n2,2\n3,3\n");
  folder.write("a.toml", R"toml(model = "formula"
      run = { samples = 1e4, backend = "cpu" }
      inputs.x = { distribution = "data", values = { file = "pairs.csv", column = "x" } }
      inputs.y = { distribution = "data", values = { file = "./pairs.csv", column = "y" } }
      formulas = { xy = "x * y", root = "sqrt(x)" })toml");
  EXPECT_TRUE(ends(folder.shell("mcsim run a.toml"), 0, "x, y are columns of pairs.csv, and are drawn apart"));
  EXPECT_TRUE(
      ends(folder.shell("mcsim run a.toml --set 'formulas.root=sqrt(x - 2)'"), 1, "leaves them out of every output"));
}

TEST_F(Outputs, AreRightUnderACompilerThatAddsFastMath) {
  folder.write("m.hpp",
               "struct Model { MC_HD double operator()(auto& s) const { return mc::exp(s.uniform()) + mc::sin(3 * "
               "s.uniform()) + s.exponential(); } };");
  folder.write("a.toml", "model = 'm.hpp'\nrun = { samples = 1e5, backend = 'cpu' }");
  const auto run_with = [&](const std::string& name, const std::string& flags) {
    folder.write(name, "#!/bin/sh\nexec g++ \"$@\" " + flags + "\n");
    return folder.shell("chmod +x " + name + "; MCSIM_CACHE=$PWD/cache MCSIM_CXX=$PWD/" + name +
                        " mcsim run a.toml --json");
  };
  const auto mean_in = [](const Ended& ended) -> double {
    return Json::parse(ended.out)["points"][0]["results"]["value"]["mean"];
  };
  EXPECT_NEAR(mean_in(run_with("fast", "-ffast-math")), mean_in(run_with("plain", "")), 1e-12);
  // This one regroups sums without saying so.
  EXPECT_TRUE(ends(run_with("secret", "-ffast-math -U__FAST_MATH__ -U__ASSOCIATIVE_MATH__"), 2, "-fno-fast-math"));
}

}  // namespace
}  // namespace test
