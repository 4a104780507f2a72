// What the pilots reach on peaks and rare events with exact answers, and what they refuse.
#include <numbers>

#include "cases.hpp"

namespace test {
namespace {

using testing::Contains, testing::HasSubstr, testing::IsEmpty;

ON_EACH_BACKEND(Training);

std::string bump(int dimensions, double centre, int sharpness) {
  return fmt::format("exp(-{} * {})", sharpness, summed(fmt::format("(x{{0}} - {})^2", centre), dimensions));
}

std::string peak_config(int dimensions, const std::string& formula) {
  return with_inputs(dimensions, "uniform", "importance.output = 'f'\nformulas.f = '" + formula + "'");
}

std::string event_config(int dimensions, const std::string& score) {
  return with_inputs(dimensions, "normal",
                     "importance = { output = 'f', score = 'g' }\nformulas = { g = '" + score + "', f = 'g <= 0' }");
}

TEST_P(Training, PeaksReachTheirVarianceAndTheirSobolError) {
  struct Peak {
    std::string config;
    double exact, sobol_error;
  };
  const std::vector<Peak> peaks{
      {peak_config(4, bump(4, 0.5, 100)), 9.869604401028663e-4, 5.8e-5},
      {peak_config(8, bump(8, 0.5, 625)), 6.383802190004383e-10, 7.6e-5},
      {peak_config(8, "(1 + " + summed("{0} * x{0}", 8) + ")^(-9)"), 2.2751965817917756e-10, 1.8e-4},
      {peak_config(4, bump(4, 0.23, 400) + " + " + bump(4, 0.39, 400) + " + " + bump(4, 0.74, 400)),
       1.8505508251084104e-4, 6.6e-5}};
  for (const auto& [config, exact, sobol_error] : peaks) {
    const Outcome plain = simulate(config, {"run.samples=1e5"});
    EXPECT_TRUE(agrees(plain["f"], exact)) << config;
    EXPECT_LT(relative_variance(plain, "f", exact), 0.25) << config;
    EXPECT_LT(plain.evaluations, plain.samples + 200'000);
    EXPECT_GT(plain["f"].effective_samples, 1e5 / 1.25);
    EXPECT_EQ(plain.said, "");
    const Outcome sobol = simulate(config, {"run.samples=1048576", "rng.generator=sobol"});
    EXPECT_TRUE(agrees(sobol["f"], exact)) << config;
    EXPECT_LT(sobol["f"].error / exact, sobol_error) << config;
  }
}

TEST_P(Training, ANarrowPeakIsFoundBesideAWideOne) {
  // Each has half of the answer, and one plain sample in a thousand lands on the slopes of the second.
  const Outcome outcome = simulate(peak_config(4, bump(4, 0.35, 200) + " + 1296 * " + bump(4, 0.7, 7200)));
  EXPECT_TRUE(agrees(outcome["f"], 2 * std::pow(std::numbers::pi / 200, 2)));
  EXPECT_EQ(outcome.said, "");
}

TEST_P(Training, ASecondPeakIsFoundInManyDimensions) {
  const Outcome outcome = simulate(peak_config(12, bump(12, 0.65, 200) + " + 4096 * " + bump(12, 0.35, 800)));
  EXPECT_TRUE(agrees(outcome["f"], 2 * std::pow(std::numbers::pi / 200, 6)));
}

TEST_P(Training, MarginsMayHaveUnlikeUnits) {
  const std::string score = "min(5 - x1, 1000 * (4.8 - " + summed("x{0}", 26, 2) + " / 5))";
  const Outcome outcome = simulate(event_config(26, score), {"run.samples=1e5"});
  EXPECT_TRUE(agrees(outcome["f"], normal_above(5) + normal_above(4.8)));
  EXPECT_EQ(outcome.said, "");
}

TEST_P(Training, RareEventsReachOnePercentInAMillionEvaluations) {
  const std::string barrier = "(2.32634787404084 - sqrt(0.2) * x101) / sqrt(0.8)";
  const std::vector<std::pair<std::string, double>> events{
      {event_config(100, "6 - " + summed("x{0}", 100) + " / 10"), normal_above(6)},
      {event_config(2, "min(6 + 0.1 * (x1 - x2)^2 - abs(x1 + x2) / sqrt(2), 6.5 * sqrt(2) - abs(x1 - x2))"),
       1.1355465592433114e-9},
      {event_config(2, "12.5 - abs(x1 * x2)"), 8.035085964959799e-7},
      {event_config(100, "0.1 * " + summed("x{0}^2", 100, 2) + " - 1.5 - x1"), 2.1228797891693106e-8},
      {event_config(101, "69.5 - " + summed("(x{0} > t)", 100)) + "\nhelpers.t = '" + barrier + "'",
       8.770981810512237e-10},
      {event_config(2, "min(if(x1 <= 4.5, 0.95 - 0.1 * x1, 5 - x1), if(x2 <= 2, 2.4 - x2, 0.6 - 0.1 * x2))"),
       2.876381592414247e-7},
      {event_config(1, "8 - abs(sum_of(1000, x1)) / sqrt(1000)") + "\ninputs.x1.repeated = true", 2 * normal_above(8)}};
  for (const auto& [config, exact] : events) {
    const Outcome outcome = simulate(config, {"run.samples=1e7", "run.rel_error=0.01"});
    EXPECT_TRUE(agrees(outcome["f"], exact)) << exact;
    EXPECT_EQ(outcome.stop_reason, mc::StopReason::precision) << exact;
    EXPECT_LT(outcome.evaluations, 1'000'000) << exact;
    EXPECT_LT(relative_variance(outcome, "f", exact), 40) << exact;
  }
}

TEST_P(Training, TheDriversAreThoseOfTheDesignPoint) {
  const Outcome outcome = simulate(tail_config());
  ASSERT_EQ(outcome.drivers.size(), 2);
  EXPECT_EQ(outcome.drivers[0].input, "x2");
  EXPECT_NEAR(outcome.drivers[0].share, 0.64, 0.04);
  // The mean of z beyond 6.
  const double mean = normal_height(6) / normal_above(6);
  EXPECT_NEAR(outcome.drivers[0].shift, 0.8 * mean, 0.15);
  EXPECT_NEAR(outcome.drivers[1].shift, 0.6 * mean, 0.15);
}

TEST_P(Training, InputsKeepTheirDistributionsFarOutInBothPrecisions) {
  const std::string config = R"toml(model = "formula"
      importance = { output = "f", score = "g" }
      run.samples = 1e5
      parameters = { of_u = 0, of_e = 0, b = 0 }
      inputs.unused = { distribution = "data", values = [1, 2], row = "a" }
      inputs.u.distribution = "uniform"
      inputs.e.distribution = "exponential"
      formulas = { g = "of_u * log(u) + of_e * log(e) - b", f = "g <= 0" })toml";
  struct Tail {
    double of_u, of_e, b, exact;
    const char* driver;
  };
  for (const char* precision : {"run.precision=single", "run.precision=double"}) {
    for (const Tail& tail : {Tail{1, 0, -34, std::exp(-34.0), "u"}, Tail{0, 1, -30, std::exp(-30.0), "e"},
                             Tail{0, -1, -3.5, std::exp(-std::exp(3.5)), "e"}}) {
      const Outcome outcome = simulate(config, {precision, set("parameters.of_u", tail.of_u),
                                                set("parameters.of_e", tail.of_e), set("parameters.b", tail.b)});
      EXPECT_TRUE(agrees(outcome["f"], tail.exact)) << precision;
      EXPECT_THAT(outcome["f"].doubts, IsEmpty()) << precision << " " << tail.b;
      EXPECT_EQ(outcome.drivers.front().input, tail.driver);
    }
  }
  // Single precision has 17 values for a uniform within 1e-6 of 1.
  const Settings near_one{"parameters.of_u=-1", "parameters.b=1e-6"};
  EXPECT_THAT(simulate(config, near_one + Settings{"run.precision=single"})["f"].doubts, Contains("rounding"));
  EXPECT_TRUE(agrees(simulate(config, near_one)["f"], -std::expm1(-1e-6)));
}

TEST_P(Training, EveryKindOfDrawKeepsItsMean) {
  for (const Settings& settings : std::vector<Settings>{{}, {"run.precision=single", "rng.generator=sobol"}}) {
    const Outcome outcome = simulate(model_in("every_draw.hpp") + "importance = { output = 'rare', score = 'g' }",
                                     settings + Settings{"run.samples=1048576"});
    const std::vector<std::pair<const char*, double>> means{{"rare", normal_above(5)},
                                                            {"uniform", 0.5},
                                                            {"exponential", 1},
                                                            {"coin", 0.3},
                                                            {"die", 2.5},
                                                            {"large", 1.5},
                                                            {"picked", 1},
                                                            {"count", 3},
                                                            {"gamma", 2},
                                                            {"height", 1. / 3},
                                                            {"odd", 0.5},
                                                            {"path", 6},
                                                            {"many", 40},
                                                            {"trials", 80}};
    for (const auto& [name, mean] : means) EXPECT_TRUE(agrees(outcome[name], mean)) << name;
    EXPECT_LT(relative_variance(outcome, "rare", normal_above(5)), 10);
    EXPECT_EQ(outcome.drivers.front().input, "draw 0");
  }
}

TEST_P(Training, BuiltInModelsAreServed) {
  // Black and Scholes, at a strike that one sample in 700 reaches.
  const auto d = [](double drift) { return (std::log(100.0 / 187) + drift) / 0.2; };
  const double price = 100 * normal_above(-d(0.07)) - 187 * std::exp(-0.05) * normal_above(-d(0.03));
  for (const char* generator : {"rng.generator=philox", "rng.generator=sobol"}) {
    const Outcome call = simulate("european", {"parameters.strike=187", "importance.output=price", generator});
    EXPECT_TRUE(agrees(call["price"], price)) << generator;
    EXPECT_GT(call["price"].variance_reduction, 1000) << generator;
  }
  const Settings deep{"parameters.strike=140", "parameters.steps=32", "rng.generator=sobol", "run.samples=1048576"};
  const mc::Estimate plain = simulate("asian", deep)["price"];
  const mc::Estimate steered = simulate("asian", deep + Settings{"importance.output=price"})["price"];
  EXPECT_TRUE(agrees(steered, plain.mean, 4.5 * plain.error));
  EXPECT_LT(steered.error, plain.error / 2);
}

TEST_P(Training, EachPointOfASweepGetsItsOwnProposal) {
  const Outcome outcome = simulate(tail_config(), {"sweep.b=[-1, 3, 7]", "run.rel_error=0.01", "run.samples=1e7"});
  EXPECT_EQ(outcome.stop_reason, mc::StopReason::precision);
  EXPECT_LT(outcome.samples, 100'000);
  EXPECT_TRUE(agrees(outcome.points[0]["failed"], normal_above(-1)));
  EXPECT_TRUE(agrees(outcome.points[1]["failed"], normal_above(3)));
  EXPECT_TRUE(agrees(outcome.points[2]["failed"], normal_above(7)));
}

TEST_P(Training, AFlatOutputIsLeftToPlainSampling) {
  const Outcome outcome = simulate(peak_config(1, "1000 + x1"), {"run.samples=1e5"});
  EXPECT_TRUE(agrees(outcome["f"], 1000.5));
  EXPECT_NEAR(outcome["f"].variance_reduction, 1, 0.01);
  EXPECT_THAT(outcome.drivers, IsEmpty());
}

TEST_P(Training, ThePilotKeepsToItsBudget) {
  const Outcome outcome = simulate(tail_config(), {"importance.pilot=2e4"});
  EXPECT_LE(outcome.evaluations, outcome.samples + 20'000);
  EXPECT_GT(outcome.evaluations, outcome.samples + 2000);
  EXPECT_TRUE(agrees(outcome["failed"], normal_above(6)));
}

TEST_P(Training, WhatTheProposalMayMissIsDoubted) {
  const Outcome outcome = simulate(tail_config());
  EXPECT_THAT(outcome["elsewhere"].doubts, Contains("untrained"));
  for (const char* sound : {"failed", "excess", "mean_excess", "g"})
    EXPECT_THAT(outcome[sound].doubts, IsEmpty()) << sound;

  // There are 200 design points, and a mixture has room for a third of them.
  const std::string many = event_config(1, "1 - sum_of(200, exp(4 * (x1 - 5.5)))") + "\ninputs.x1.repeated = true";
  const Outcome doubted = simulate(many, {"run.samples=1e4"});
  EXPECT_THAT(doubted["f"].doubts, Contains("poor_proposal"));
  EXPECT_THAT(doubted.said, HasSubstr("may miss a part"));
}

TEST_P(Training, WhatCannotBeServedIsRefusedWithTheReason) {
  const std::vector<std::pair<Settings, std::string>> refused{
      {{"importance.output=faild"}, "did you mean \"failed\""},
      {{"importance.output=sides"}, "one number in each sample"},
      {{"importance.score=mean_excess"}, "one number in each sample"},
      {{"importance.score=failed"}, "must be another output"},
      {{"importance.output=''"}, "importance.output: is missing"},
      {{"importance.pilot=100"}, "at least 10000"},
      {{"importance.score=''"}, "for a rare event give a `score`"},
      {{"importance.score=z", "parameters.b=40"}, "though the score reached 0"},
      {{"importance.score=z", "parameters.b=1"}, "must be 0 or less wherever the output is not 0"},
      {{"importance.score=elsewhere", "formulas.elsewhere=1 - failed", "parameters.b=40"}, "fell no lower than 1"},
      {{"output.covariance=true"}, "is not kept for samples with weights"},
      {{"run.on_nonfinite=skip"}, "would bias the others"}};
  for (const auto& [settings, reason] : refused) EXPECT_THAT(refusal(tail_config(), settings), HasSubstr(reason));
  EXPECT_THAT(refusal("model = 'pi'\n[importance]"), HasSubstr("importance.output"));
  EXPECT_THAT(refusal("ising", {"importance.output=energy"}), HasSubstr("a Markov chain's steps depend"));
  EXPECT_THAT(refusal("geometric", {"importance.output=steps"}), HasSubstr("MC_NO_IMPORTANCE"));
  EXPECT_THAT(refusal("model = 'formula'\nformulas.f = '1'\nimportance.output = 'f'"), HasSubstr("no draw"));
}

}  // namespace
}  // namespace test
