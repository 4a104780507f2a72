// Each result has its own doubts, and each rule speaks where it should. tests/honesty measures how often.
#include <regex>

#include "../support/folder.hpp"
#include "../support/simulate.hpp"

namespace test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

ON_EACH_BACKEND(Doubts);

const std::string of_a_uniform = "model = 'formula'\ninputs.u.distribution = 'uniform'\n";

TEST(DoubtCodes, EachHasAnEntryInTheManual) {
  const std::string header = read(source_folder() / "mc/plan/warning.hpp"),
                    manual = read(source_folder() / "docs/doubts.md");
  const std::regex code("= \"([a-z_]+)\"");
  int seen = 0;
  for (std::sregex_iterator found(header.begin(), header.end(), code), end; found != end; ++found, ++seen) {
    if (found->str(1) == "unknown") continue;
    EXPECT_THAT(manual, HasSubstr("| `" + found->str(1) + "` |"));
  }
  EXPECT_GT(seen, 30);
}

TEST_P(Doubts, BelongToOneOutputAtOnePoint) {
  const Outcome outcome = simulate("scripted", {"sweep.rarity=[0.1, 1e-4]", "run.samples=1e5"});
  EXPECT_THAT(outcome.points[0]["x"].doubts, IsEmpty());
  EXPECT_THAT(outcome.points[1]["x"].doubts, ElementsAre("few_hits"));
  EXPECT_THAT(outcome.points[1]["y"].doubts, IsEmpty());
}

TEST_P(Doubts, TellLightTailsFromHeavyOnes) {
  const auto doubts = [](const Settings& settings) { return simulate("draws", settings)["x"].doubts; };
  EXPECT_THAT(doubts({"parameters.what=normal", "run.samples=300"}), IsEmpty());
  EXPECT_THAT(doubts({"parameters.what=exponential", "run.samples=1000"}), IsEmpty());
  EXPECT_THAT(doubts({"parameters.what=lognormal", "parameters.b=2", "run.samples=1e4"}), ElementsAre("heavy_tails"));
  EXPECT_THAT(doubts({"parameters.what=normal", "run.samples=30"}), ElementsAre("few_samples"));
}

TEST_P(Doubts, AnIndicatorWithoutAHitIsStillBounded) {
  const Outcome outcome = simulate(
      of_a_uniform + "formulas = { never = 'u < 1e-15', always = 'if(u > 1e-15, 1, 0)', size = '5 * (u < 1e-15)' }",
      {"run.samples=1e7"});
  // The chance that gives no hit in 2.5% of runs.
  const double bound = 1 - std::pow(0.025, 1e-7);
  EXPECT_EQ(outcome["never"].low, 0);
  EXPECT_NEAR(outcome["never"].high, bound, 1e-15);
  EXPECT_THAT(outcome["never"].doubts, ElementsAre("no_hits"));
  EXPECT_NEAR(outcome["always"].low, 1 - bound, 1e-15);
  EXPECT_EQ(outcome["always"].high, 1);
  EXPECT_THAT(outcome["size"].doubts, ElementsAre("constant"));
}

TEST_P(Doubts, AFewHitsGetTheBinomialInterval) {
  const mc::Estimate x = simulate("scripted", {"parameters.rarity=5e-4", "run.samples=1e4"})["x"];
  const int hits = static_cast<int>(std::lround(x.mean * 1e4));
  ASSERT_GT(hits, 0);
  const auto at_most = [](int count, double p) {
    double term = std::pow(1 - p, 1e4), sum = term;
    for (int k = 1; k <= count; ++k) sum += term *= (1e4 - k + 1) / k * p / (1 - p);
    return sum;
  };
  EXPECT_NEAR(at_most(hits, x.high), 0.025, 1e-9);
  EXPECT_NEAR(at_most(hits - 1, x.low), 0.975, 1e-9);
}

TEST_P(Doubts, AControlThatExplainsEverythingStopsNoGoal) {
  const Settings deep{"parameters.strike=30", "run.control=true", "run.abs_error=1e-5", "run.watch=price",
                      "run.samples=1e5"};
  for (const std::string precision : {"double", "single"}) {
    const Outcome outcome = simulate("european", deep + Settings{"run.precision=" + precision});
    EXPECT_EQ(outcome.stop_reason, mc::StopReason::samples) << precision;
    EXPECT_THAT(outcome["price"].doubts, ElementsAre("exact_control")) << precision;
  }
}

TEST_P(Doubts, SobolPointsAreDoubtedAtAJumpAndNotElsewhere) {
  const Settings sobol{"rng.generator=sobol", "run.samples=32768"};
  const std::string config =
      of_a_uniform + "formulas = { jump = 'u * (u < 0.30076)', smooth = 'exp(u)', root = 'sqrt(u)^3 / (1 + u)' }";
  const Outcome outcome = simulate(config, sobol);
  EXPECT_THAT(outcome["jump"].doubts, ElementsAre("sobol_jump"));
  EXPECT_THAT(outcome["smooth"].doubts, IsEmpty());
  EXPECT_THAT(outcome["root"].doubts, IsEmpty());
  EXPECT_THAT(simulate("european", sobol)["delta"].doubts, ElementsAre("sobol_jump"));

  const Outcome stopped = simulate(config, sobol + Settings{"run.abs_error=1e-4", "run.watch=jump"});
  EXPECT_EQ(stopped.stop_reason, mc::StopReason::precision);
  EXPECT_TRUE(agrees(stopped["jump"], 0.30076 * 0.30076 / 2));
}

TEST_P(Doubts, AFormulaHasThoseOfItsInputsAndItsOwn) {
  const Settings ratio{"parameters.weight=1", "parameters.offset=2"};
  EXPECT_THAT(simulate("scripted", ratio)["ratio"].doubts, IsEmpty());
  // y has a mean of 1/2 and an sd of 1.04, so 200 samples put it 7 errors from the pole.
  EXPECT_THAT(simulate("scripted", ratio + Settings{"run.samples=200", "rng.samples_per_stream=4",
                                                    "parameters.offset=100"})["ratio"]
                  .doubts,
              ElementsAre("bent_formula"));
  EXPECT_THAT(simulate("scripted", ratio + Settings{"parameters.rarity=1e-5"})["ratio"].doubts, Contains("few_hits"));
}

TEST_P(Doubts, ATallyInOneStreamSaysSo) {
  const Settings settings{"parameters.weight=1", "run.samples=1000", "rng.samples_per_stream=1024"};
  const Outcome outcome = simulate("scripted", settings);
  EXPECT_THAT(outcome.output("line").elements[2].doubts, ElementsAre("one_stream"));
  EXPECT_THAT(outcome.output("line").elements[0].doubts, ElementsAre("no_hits"));
  EXPECT_THAT(outcome.said, HasSubstr("samples_per_stream"));
  EXPECT_THAT(outcome.said, testing::Not(HasSubstr("few hits")));
  EXPECT_THAT(simulate("scripted", settings + Settings{"rng.samples_per_stream=16"}).output("line").elements[2].doubts,
              IsEmpty());
}

TEST_P(Doubts, OfTheWholeRunReachEveryResultAndStopNoGoal) {
  const Outcome outcome = simulate("geometric", {"run.max_steps=3", "run.rel_error=0.1", "run.samples=1e5"});
  EXPECT_THAT(outcome["length"].doubts, ElementsAre("capped_walks"));
  EXPECT_THAT(outcome.output("visits").elements[0].doubts, Contains("capped_walks"));
  EXPECT_EQ(outcome.stop_reason, mc::StopReason::samples);
}

TEST_P(Doubts, SinglePrecisionKeepsItsTailsOrSaysSo) {
  // Steps of 2^-23 would give 0 for the first two. Near 1 a float has no finer steps.
  const Outcome outcome = simulate(of_a_uniform + R"(inputs.life = { distribution = 'exponential', rate = 1e-7 }
      formulas = { rare = 'u < 5.9e-8', early = 'life < 0.5', high = 'u > 1 - 2.4e-7' })",
                                   {"run.precision=single", "run.samples=4e8"});
  EXPECT_NEAR(outcome["rare"].mean, 5.9e-8, 4 * std::sqrt(5.9e-8 / 4e8));
  EXPECT_NEAR(outcome["early"].mean, 5e-8, 4 * std::sqrt(5e-8 / 4e8));
  EXPECT_THAT(outcome["rare"].doubts, testing::Not(Contains("rounding")));
  EXPECT_THAT(outcome["high"].doubts, Contains("rounding"));
}

TEST_P(Doubts, OddParametersAreNamed) {
  const Settings few{"run.samples=2000", "parameters.steps=4"};
  EXPECT_THAT(simulate("barrier", few + Settings{"parameters.spot=89"}).said,
              HasSubstr("parameters.barrier: the spot is already"));
  EXPECT_THAT(simulate("barrier", few + Settings{"parameters.kind=up-and-in", "sweep.barrier=[110, 100, 90]"}).said,
              HasSubstr("(first at barrier = 100)"));
  EXPECT_THAT(simulate(R"(model = "reactions"
      parameters.species = { A = 50, B = 0 }
      parameters.reactions = [{ equation = "A -> B", rate = 1 }, { equation = "B -> A" }]
      parameters.times = [1])",
                       {"run.samples=2000"})
                  .said,
              HasSubstr("reactions[1].rate"));
}

TEST_P(Doubts, PointsThatFallOutOfStepGetAHint) {
  const Settings steps{"sweep.steps=[12, 20]", "output.differences=true", "run.samples=2e4"};
  EXPECT_THAT(simulate("asian", steps).said, HasSubstr("rng.samples_per_stream = 1"));
  EXPECT_EQ(simulate("asian", steps + Settings{"rng.samples_per_stream=1"}).said, "");
}

TEST_P(Doubts, AnOutputThatIgnoresTheSweepLetsAGoalStop) {
  const Outcome outcome = simulate(of_a_uniform + "parameters.k = 1\nformulas = { x = '10 + u', y = '10 + k * u' }",
                                   {"sweep.k=[1, 2]", "output.differences=true", "run.rel_error=0.01"});
  EXPECT_EQ(outcome.stop_reason, mc::StopReason::precision);
  EXPECT_THAT(outcome.said, HasSubstr("x at k = 2: few samples or none differ"));
}

TEST_P(Doubts, ANonfiniteSampleNamesItsOutput) {
  EXPECT_THAT(refusal(of_a_uniform + "formulas = { m = 'sqrt(u - 0.5)', a = 'if(u > 0.5, m, 0)' }"),
              testing::EndsWith("NaN or infinity in m"));
}

TEST_P(Doubts, SkippingUnderPairsIsDoubted) {
  const std::string root = R"(model = 'formula'
inputs.x = { distribution = 'normal', mean = 1, sd = 1 }
formulas.y = 'sqrt(x)'
derived.twice = '2 * y'
tallies.t = { value = 'x', low = 0, high = 2, bins = 1 }
run = { samples = 16384, on_nonfinite = 'skip', antithetic = true })";
  const Outcome paired = simulate(root);
  EXPECT_THAT(paired["y"].doubts, ElementsAre("skip_bias"));
  EXPECT_THAT(paired["twice"].doubts, ElementsAre("skip_bias"));
  EXPECT_THAT(paired.output("t").elements[0].doubts, testing::Not(Contains("skip_bias")));
  EXPECT_THAT(paired.said, HasSubstr("run without run.antithetic"));
  EXPECT_THAT(simulate(root, {"run.antithetic=false"})["y"].doubts, IsEmpty());
  EXPECT_THAT(simulate(root, {"inputs.x.mean=9"})["y"].doubts, testing::Not(Contains("skip_bias")));
}

TEST_P(Doubts, SkippingUnderAControlIsDoubted) {
  const std::string holes = of_a_uniform + R"(inputs.v.distribution = 'uniform'
parameters.cut = 0.2
formulas = { y = 'if(u < cut, log(-u), u)', c = 'u + 0.1 * v' }
controls.c = 0.55
run = { samples = 16384, on_nonfinite = 'skip', control = true })";
  const Outcome controlled = simulate(holes);
  EXPECT_THAT(controlled["y"].doubts, ElementsAre("skip_bias"));
  EXPECT_THAT(controlled.said, HasSubstr("run without run.control"));
  EXPECT_THAT(simulate(holes, {"parameters.cut=0"})["y"].doubts, IsEmpty());
  const mc::Estimate plain = simulate(holes, {"run.control=false"})["y"];
  EXPECT_TRUE(agrees(plain, 0.6));
  EXPECT_THAT(plain.doubts, IsEmpty());
}

TEST_P(Doubts, ATruncatedNormalMayBeNearlyFlatOrFarOut) {
  const auto input = [](const std::string& numbers) {
    return "model = 'formula'\nformulas.y = 'x'\ninputs.x = { distribution = 'truncated_normal', " + numbers + " }";
  };
  for (const std::string precision : {"double", "single"}) {
    for (const std::string numbers : {"sd = 1e15", "sd = 1e9, mean = 1e8", "sd = 5000, mean = 0.5"}) {
      const mc::Estimate y = simulate(input("low = 0, high = 1, " + numbers), {"run.precision=" + precision})["y"];
      EXPECT_TRUE(agrees(y, 0.5)) << numbers;
      EXPECT_NEAR(y.variance, 1. / 12, 4.5 * std::sqrt(1. / 180 / 1e6)) << numbers;
    }
  }
  // Its density falls as exp(-0.002 x), whose mean on [0, 1] is 1/2 - 0.002 / 12.
  EXPECT_TRUE(agrees(simulate(input("low = 0, high = 1, sd = 15000, mean = -450000"), {"rng.generator=sobol"})["y"],
                     0.5 - 0.002 / 12, 1e-8));
}

}  // namespace
}  // namespace test
