// Sweeping an embedded model, and saving, loading and merging what comes of it.
#include "models.hpp"

namespace test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Sweeps, GiveEachPointTheBitsOfARunOfItsOwn) {
  mc::Session session;
  const mc::ResultSet scan = session.sweep(UniformPower{.doubled = true}, {{"q", {1, 3, 12}}}, {.samples = 50'001});
  ASSERT_EQ(scan.size(), 3);
  EXPECT_EQ(scan.model, "uniform_power");
  for (std::size_t i = 0; i < scan.size(); ++i) {
    const double q = scan.parameter(i, "q");
    EXPECT_EQ(q, (std::vector{1, 3, 12}[i]));
    EXPECT_TRUE(agrees(scan[i]["power"], 2 / (q + 1)));
    const mc::Result alone = session.run(UniformPower{.q = q, .doubled = true}, {.samples = 50'001});
    EXPECT_EQ(std::pair(scan[i].mean(), scan[i].error()), std::pair(alone.mean(), alone.error()));
  }
}

TEST(Sweeps, TakeNumbersTextsAndFlagsWithTheLastKeyFastest) {
  const std::vector<double> powers{0.5, 2};
  const mc::ResultSet scan = mc::Session().sweep(
      UniformPower{}, {{"q", powers}, {"side", {"low", "high"}}, {"doubled", {true}}}, {.samples = 20'000});
  EXPECT_EQ(scan.label(2), R"(q = 2.0, side = "low", doubled = true)");
  EXPECT_TRUE(agrees(scan[2]["power"], 4.0 / 3));
  EXPECT_TRUE(agrees(scan[3]["power"], 2.0 / 3));
  EXPECT_EQ(mc::Session().sweep(UniformPower{}, {{"q", {1, 2.5}}}, {.samples = 1}).parameter(1, "q"), 2.5);
}

TEST(Sweeps, PairTheirDifferencesUnlessThePointsHaveStreamsOfTheirOwn) {
  const auto difference = [](bool common) {
    const mc::Options options{.samples = 100'000, .common = common, .differences = true};
    return mc::Session().sweep(UniformPower{}, {{"q", {1, 1.01}}}, options)[1]["power"];
  };
  const mc::Estimate paired = difference(true), apart = difference(false);
  EXPECT_NEAR(paired.difference.mean, 1 / 2.01 - 0.5, 4.5 * paired.difference.error);
  EXPECT_GT(apart.difference.error, 100 * paired.difference.error);
}

TEST(Sweeps, PassTheirWarningsToEveryPoint) {
  const mc::ResultSet scan = mc::Session().sweep(UniformPower{}, {{"q", {1, 0}}}, {.samples = 10'000});
  EXPECT_THAT(scan.warnings, ElementsAre(HasSubstr("power at q = 0: every sample gave the same value")));
  EXPECT_EQ(scan[1].warnings, scan.warnings);
}

TEST(Sweeps, NameWhatIsWrong) {
  const auto refusal = [](const std::vector<mc::SweepKey>& keys, const mc::Options& options = {.samples = 1}) {
    return refusal_of([&] { mc::Session().sweep(UniformPower{}, keys, options); });
  };
  EXPECT_THAT(refusal({{"sied", {"low"}}}), HasSubstr("did you mean \"side\"?"));
  EXPECT_THAT(refusal({{"q", {1, -1}}}), HasSubstr("parameters.q: must be a number of at least 0"));
  EXPECT_THAT(refusal({{"q", std::vector<double>()}}), HasSubstr("sweep.q: must be a list of values"));
  EXPECT_THAT(refusal({{"q", {1}}, {"q", {2}}}), HasSubstr("is swept twice"));
  EXPECT_THAT(refusal({{"q", std::vector(100'001, 1)}}), HasSubstr("the limit is 100000"));
  EXPECT_THAT(refusal({}, {.differences = true}), HasSubstr("output.differences"));

  const mc::ResultSet lone = mc::Session().sweep(UniformPower{}, {}, {.samples = 1});
  EXPECT_THAT(refusal_of([&] { std::ignore = lone.parameter(1, "q"); }), HasSubstr("no point 1"));
  EXPECT_THAT(refusal_of([&] { std::ignore = lone.parameter(0, "side"); }), HasSubstr("not a number"));
  EXPECT_THAT(refusal_of([&] { mc::save(mc::ResultSet(), "never.h5"); }), HasSubstr("no run"));
}

/// Neither `density` nor `score` is a parameter.
struct Stack {
  struct Layer {
    double depth = 1, density = 1;
    void describe(mc::Description& d) { d.parameter("depth", depth, ""); }
  };
  std::vector<Layer> layers{{}};
  double score = 0.25;

  void describe(mc::Description& d) { d.parameter("layers", layers, ""); }

  struct Sampler {
    double mass, score;
    mc::Tally<1> bins;
    MC_HD double operator()(auto& s) const {
      s.score(bins, mass > 2 ? score : 0.25, 1);
      return mass;
    }
  };
  Sampler prepare(mc::Setup& setup) const {
    return {layers[0].depth * layers[0].density, score, setup.tally("bins", "", mc::Axis::bins("x", 0, 1, 2))};
  }
};

TEST(Sweeps, IntoAListKeepWhatItsItemsDoNotDescribe) {
  const Stack dense{.layers = {{.density = 5}}};
  EXPECT_EQ(mc::Session().sweep(dense, {{"layers[0].depth", {1, 3}}}, {.samples = 2})[1].mean(), 15);
  EXPECT_EQ(mc::Campaign::from_model(dense, {.samples = 2}).set("parameters.layers[0].depth", 2).run()[0].mean(), 10);
}

class SavedSweeps : public testing::Test {
 protected:
  [[nodiscard]] mc::ResultSet save(const std::string& name, const UniformPower& model, std::uint64_t seed = 1) const {
    mc::ResultSet scan =
        mc::Session().sweep(model, {{"q", {1, 3}}}, {.samples = 20'001, .seed = seed, .quantiles = {0.5}});
    mc::save(scan, folder / name);
    return scan;
  }
  Folder folder;
};

TEST_F(SavedSweeps, AreReadByTheLibraryAndTheCommands) {
  const mc::ResultSet scan = save("a.h5", {}), other = save("b.h5", {}, 2), loaded = mc::load(folder / "a.h5");
  EXPECT_EQ(bits_of(loaded), bits_of(scan));
  EXPECT_EQ(loaded[1]["power"].quantiles.at(0).value, scan[1]["power"].quantiles.at(0).value);
  EXPECT_EQ(bits_in(json_of(folder, "mcsim show a.h5"), "power"), bits_of(scan));
  EXPECT_TRUE(ends(folder.shell("mcsim report a.h5"), 0, "wrote a.html"));

  const mc::ResultSet both = mc::merge({folder / "a.h5", folder / "b.h5"});
  EXPECT_EQ(both[0].samples, 40'002);
  EXPECT_DOUBLE_EQ(both[1].mean(), (scan[1].mean() + other[1].mean()) / 2);
  EXPECT_EQ(bits_in(json_of(folder, "mcsim merge a.h5 b.h5 -o c.h5"), "power"), bits_of(both));
}

TEST_F(SavedSweeps, CanBeExtended) {
  std::ignore = save("a.h5", {});
  const mc::Options longer{.samples = 30'000, .quantiles = {0.5}};
  const mc::ResultSet resumed = mc::Campaign::from_model(UniformPower{}, longer)
                                    .set("sweep.q", {1, 3})
                                    .run({.file = folder / "a.h5", .resume = true});
  EXPECT_EQ(bits_of(resumed), bits_of(mc::Session().sweep(UniformPower{}, {{"q", {1, 3}}}, longer)));
}

TEST_F(SavedSweeps, DoNotMergeWhenAMemberThatIsNoParameterDiffers) {
  std::ignore = save("a.h5", {});
  std::ignore = save("b.h5", {.scale = 1.000001}, 2);
  EXPECT_TRUE(ends(folder.shell("mcsim merge a.h5 b.h5 -o c.h5"), 2, "gives other values for the same draws"));
}

TEST_F(SavedSweeps, DoNotMergeWhenOnlyATallyOfALaterPointDiffers) {
  const auto save_stack = [&](double score, std::uint64_t seed) {
    std::filesystem::path path = folder / (std::to_string(seed) + ".h5");
    mc::save(mc::Session().sweep(Stack{.score = score}, {{"layers[0].depth", {1, 3}}}, {.samples = 2, .seed = seed}),
             path);
    return path;
  };
  EXPECT_EQ(mc::merge({save_stack(0.25, 1), save_stack(0.25, 2)})[0].samples, 4);
  EXPECT_THROW(mc::merge({save_stack(0.25, 3), save_stack(0.75, 4)}), mc::InputError);
}

TEST_F(SavedSweeps, KeepAnOlderFileUnlessToldNotTo) {
  const mc::ResultSet first = save("a.h5", {}), second = save("a.h5", {}, 2);
  EXPECT_EQ(bits_of(mc::load(folder / "a.h5.1")), bits_of(first));
  mc::save(second, folder / "a.h5", true);
  EXPECT_THAT(folder.names(), ElementsAre("a.h5", "a.h5.1"));
}

TEST_F(SavedSweeps, OfTheReleaseLoadAndSaveWhole) {
  for (const std::string name : {"v1_sample", "v1_walk", "v1_chain", "v1_formula", "v1_shard"}) {
    const std::string fixture = source_folder() / "tests/fixtures" / (name + ".h5");
    mc::save(mc::load(fixture), folder / "a.h5", true);
    EXPECT_EQ(json_of(folder, "mcsim show a.h5"), json_of(folder, "mcsim show '" + fixture + "'")) << name;
  }
}

}  // namespace
}  // namespace test
