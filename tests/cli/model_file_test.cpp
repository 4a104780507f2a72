// Model files: compiling, the cache, and the two examples.
#include <csignal>

#include "../support/command.hpp"

namespace test {
namespace {

using testing::HasSubstr;

ON_EACH_BACKEND(ExampleFiles);

TEST_P(ExampleFiles, GiveTheirExactAnswers) {
  const std::string configs = source_folder() / "configs";
  EXPECT_TRUE(agrees(simulate(configs + "/shuffle.hpp", {"run.samples=2e5"})["cycles"], 4.538043950697447));
  // Perfectly correlated assets of one volatility are a single asset, which Black and Scholes price.
  const Settings alike{"parameters.weights={file = '" + configs + "/basket.csv', column = 'weight'}",
                       "parameters.spots=[100, 100, 100, 100]", "parameters.volatilities=[0.2, 0.2, 0.2, 0.2]",
                       "parameters.correlation=1", "run.control=true"};
  EXPECT_TRUE(agrees(simulate(configs + "/basket.hpp", alike)["price"], 10.450583572185568));
}

class ModelFile : public testing::Test {
 protected:
  void SetUp() override {
    folder.write("a.toml", "model = 'my $(model).hpp'\nrun = { samples = 100, backend = 'cpu' }");
    folder.write("my $(model).hpp",
                 "#include \"level.hpp\"\n"
                 "struct Model { MC_HD double operator()(auto&) const { return level; } };\n");
    folder.write("level.hpp", "constexpr int level = 3;");
    folder.write("counting", "#!/bin/sh\necho >> \"$(dirname \"$0\")/count\"; exec g++ \"$@\"");
    folder.shell("chmod +x counting");
  }
  const std::string own = "export MCSIM_CACHE=$PWD/cache MCSIM_CXX=$PWD/counting; ";
  Folder folder;
};

TEST_F(ModelFile, IsCompiledOnceForAHundredJobsAndAgainWhenAHeaderChanges) {
  EXPECT_EQ(folder.shell(own + "for i in {1..100}; do mcsim run a.toml -o $i.h5 & done | grep -c 'value  *3 '").out,
            "100\n");
  EXPECT_EQ(read(folder / "count"), "\n");
  EXPECT_EQ(std::filesystem::status(folder / "cache").permissions(), std::filesystem::perms::owner_all);
  folder.write("level.hpp", "constexpr int level = 4;");
  EXPECT_EQ(json_of(folder, own + "mcsim run a.toml")["points"][0]["results"]["value"]["mean"], 4);
  EXPECT_TRUE(ends(folder.shell(own + "mcsim run a.toml -o 1.h5 --resume"), 2, "source has changed"));
  EXPECT_TRUE(ends(folder.shell(own + "rm -r cache *.hpp; mcsim show 1.h5 && test ! -e cache"), 0))
      << "reading runs no code";
}

TEST_F(ModelFile, ADamagedLibraryInTheCacheIsBuiltAgain) {
  for (const std::string damage : {"truncate -s 3000 cache/*.so", "truncate -s 0 cache/*.so"})
    EXPECT_TRUE(ends(folder.shell(own + "mcsim run a.toml && " + damage + " && mcsim run a.toml"), 0));
  EXPECT_EQ(read(folder / "count"), "\n\n\n");
}

TEST_F(ModelFile, AKilledCompileLeavesNoProcessAndNoFolder) {
  // The stand-in kills mcsim, and would then live on. Its child holds a lock for as long as it does.
  folder.write("counting", "#!/bin/sh\nflock ../../held sh -c \"kill -KILL $PPID; sleep 600\"");
  EXPECT_TRUE(ends(folder.shell(own + "mcsim run a.toml"), 128 + SIGKILL));
  EXPECT_TRUE(ends(folder.shell("test -e held && flock -w 60 held true && "
                                "timeout 60 sh -c 'while ls -d cache/mcsim-*; do sleep 0.1; done'"),
                   0));
}

TEST_F(ModelFile, ACompilerThatHitsALimitIsNotTheModelsFault) {
  for (const auto& [limit, cause] :
       {std::pair{"ulimit -v 100000", "memory"}, {"ulimit -f 1", "File"}, {"kill -KILL $$", "Killed"}}) {
    folder.write("counting", std::string("#!/bin/sh\n") + limit + "; exec g++ \"$@\"");
    const Ended ended = folder.shell(own + "mcsim run a.toml");
    EXPECT_TRUE(ends(ended, 1, "the compiler was stopped"));
    EXPECT_THAT(ended.err, HasSubstr(cause));
  }
}

TEST_F(ModelFile, ItsConfigRunsWhateverItsHelpSaysAndItsResultNamesItAsWritten) {
  folder.write("m.hpp", R"(struct Model {
      double x = 2;
      void describe(mc::Description& d) { d.summary("one\ntwo"); d.parameter("x", x, "three\r\nfour = 4"); }
      MC_HD double operator()(auto&) const { return x; } };)");
  const Json result = json_of(folder, own + "mcsim models m.hpp > b.toml && mcsim run b.toml --set run.backend=cpu");
  EXPECT_EQ(result["points"][0]["results"]["value"]["mean"], 2);
  EXPECT_EQ(result["model"], "m.hpp");
}

TEST_F(ModelFile, FaultsAreNamed) {
  EXPECT_TRUE(ends(folder.shell(own + "MCSIM_CXX=no-such-c++ mcsim run a.toml"), 1, "no-such-c++"));
  EXPECT_TRUE(
      ends(folder.shell(own + "mkdir -m 777 open; MCSIM_CACHE=open mcsim run a.toml"), 1, "others cannot write"));
  folder.write("level.hpp", "");
  EXPECT_TRUE(ends(folder.shell(own + "mcsim run a.toml"), 2, "my $(model).hpp:2:"));
  folder.write("my $(model).hpp", "struct Model {};");
  EXPECT_TRUE(ends(folder.shell(own + "mcsim run a.toml"), 2, "this type is not a model"));
}

TEST_F(ModelFile, SlipsThatWouldGiveAWrongNumberDoNot) {
  const auto run = [&](const std::string& members, const std::string& line = "run a.toml") {
    folder.write("my $(model).hpp", "struct Model { " + members + " };");
    return folder.shell(own + "mcsim " + line);
  };
  EXPECT_TRUE(ends(run("double operator()(auto s) const { return s.uniform(); }"), 2, "with the &"));
  EXPECT_TRUE(ends(run("double operator()(auto& s) const { if (s.uniform() < 0.5) return 1; }"), 2, "return-type"));
  EXPECT_TRUE(ends(run("int init(auto&) const { return 0; } void step(int n, auto&) const { ++n; } int measure(int n, "
                       "auto&) const { return n; }"),
                   2, "State&"));
  EXPECT_THAT(run("double x = -0.25; double operator()(auto&) const { return abs(x); }").out, HasSubstr(" 0.25 "));
  EXPECT_TRUE(
      ends(run("struct Sampler { mc::Scratch<int> m; int operator()(auto& s) const { return s.scratch(m)[2]; } };"
               "Sampler prepare(mc::Setup& setup) const { return {setup.scratch<int>(2)}; }",
               "replay a.toml --sample 0"),
           1, "item 2 of its scratch memory"));
  EXPECT_TRUE(ends(run("", "run a.toml --overwrite -o my*.hpp"), 2, "would replace"));
}

TEST_F(ModelFile, NeedsNoSymbolOfTheProgramAndNoHeaderBesideIt) {
  // It calls all that is not in the headers, and includes a second copy of those by its path.
  folder.write("my $(model).hpp", "#include \"" + (source_folder() / "mc/mc.hpp").string() + R"("
struct Layer {
  double depth = 1;
  void describe(mc::Description d) { d.parameter("depth", depth, ""); }
};
struct Three { double operator()(auto&) const { return 3; } };
struct Inner : Layer { double operator()(auto&) const { return depth; } };
const double three = mc::run(Three{}, {.samples = 2})["value"].mean;
const mc::Axis axis = mc::Axis::bins("x", 0, 1, 2);
struct Model {
  bool flag = true;
  int whole = 1;
  enum { one, other } choice = one;
  std::string law = "2 * t";
  std::vector<double> weights{0, 1};
  mc::NamedNumbers constants;
  std::vector<Layer> layers{{}};
  void describe(mc::Description& d) {
    d.summary("");
    d.parameter("flag", flag, "");
    d.parameter("whole", whole, "");
    d.choice("choice", choice, "", {"one", "other"});
    d.parameter("law", law, "");
    d.parameter("weights", weights, "");
    d.parameter("constants", constants, "");
    d.parameter("layers", layers, "");
    d.output("value");
  }
  struct Sampler {
    double three;
    mc::Formula law;
    mc::Discrete second;
    double operator()(auto& s) const { return law(&three) + s.discrete(second) + 0 * s.exponential(); }
  };
  Sampler prepare(mc::Setup setup) const {
    setup.require(flag, "flag", "must be set");
    setup.scratch<int>(1);
    setup.output("y", "", axis);
    setup.tally("line", "", axis);
    setup.tally("plane", "", axis, mc::Axis::bins("y", 0, 1, whole));
    setup.derived("twice", "", "2 * value");
    setup.brownian<double>(4);
    setup.draws_per_sample(2);
    const mc::ResultSet nested = mc::Session().sweep(Inner{}, {{"depth", {3}}}, {.samples = 2});
    setup.require(nested.label(0) == "depth = 3" && nested.parameter(0, "depth") == three, "law", "");
    return {nested[0]["value"].mean, setup.formula("law", law, {"t"}), setup.discrete(weights)};
  }
};)");
  ASSERT_TRUE(ends(folder.shell("cp \"$(command -v mcsim)\" alone"), 0));
  EXPECT_EQ(json_of(folder, own + "./alone run a.toml")["points"][0]["results"]["value"]["mean"], 7);
  EXPECT_EQ(folder.shell("nm -DC alone | grep -c ' mc::'; nm -DuC cache/*.so | grep -c 'mc::'").out, "0\n0\n");
  EXPECT_THAT(folder.shell("h5dump -d /sources/model a.h5").out, testing::Not(HasSubstr("MC_MC_HPP")));
  // One error is thrown by the library through the model, and one by the model's own copy of a header.
  EXPECT_TRUE(ends(folder.shell(own + "./alone run a.toml --set parameters.flag=false"), 2, "flag: must be set"));
  EXPECT_TRUE(ends(folder.shell(own + "./alone run a.toml --set parameters.whole=0"), 2, "the axis y needs"));
}

TEST_F(ModelFile, AHostFunctionInDeviceCodeDoesNotCompile) {
  if (folder.shell("nvcc --version").status != 0) GTEST_SKIP() << "needs nvcc";
  folder.write("a.cu",
               "#include <mc/mc.hpp>\ninline double helper(double x) { return x; }\n"
               "struct M { MC_HD double operator()(auto& s) const { return helper(s.uniform()); } };\n"
               "int main() { mc::run(M{}); }");
  const Ended ended = folder.shell("nvcc -std=c++20 -arch=sm_75 -c a.cu -I'" + source_folder().string() + "'");
  EXPECT_NE(ended.status, 0);
  EXPECT_THAT(ended.err, testing::ContainsRegex("a.cu\\(3\\): error.*(helper|calling a __host__ function)"));
}

}  // namespace
}  // namespace test
