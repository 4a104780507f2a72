// Reaction networks that depend on time, have events, stop, or run both ways.
#include <random>

#include "../../mc/expression/bounds.hpp"
#include "../../mc/expression/parser.hpp"
#include "../support/command.hpp"

namespace test {
namespace {

using testing::HasSubstr;

ON_EACH_BACKEND(TimedNetworks);

TEST(Bounds, HoldEveryValueOfAFormulaAndCloseInOnIt) {
  using mc::detail::Bounds;
  std::vector<std::string> formulas{"-x",
                                    "not x > 1",
                                    "x^2",
                                    "x^3",
                                    "x^-2",
                                    "x^0.5",
                                    "2^x",
                                    "(-1)^floor(x)",
                                    "abs(x)^x",
                                    "1 / x",
                                    "x * (1 - x)",
                                    "x == 1",
                                    "x != 1",
                                    "x > 0 and x < 1",
                                    "x < 0 or x >= 2",
                                    "if(x < 1, x, 5)",
                                    "min(x, 1 - x)",
                                    "max(x, 1)",
                                    "mod(x, 1.5)",
                                    "mod(7, x)",
                                    "mod(x, -2)",
                                    "hypot(x, x - 1)",
                                    "atan2(x, x - 1)"};
  for (const std::string name :
       {"abs",  "sqrt", "exp",  "log",  "log2", "log10", "log1p", "expm1", "sin",  "cos",   "tan", "asin",
        "acos", "atan", "sinh", "cosh", "tanh", "erf",   "erfc",  "floor", "ceil", "round", "sign"})
    formulas.push_back(name + "(x)");
  std::mt19937 random(1);  // NOLINT(cert-msc32-c, cert-msc51-cpp)
  std::uniform_real_distribution<double> unit;
  for (const std::string& text : formulas) {
    const mc::detail::ParsedFormula parsed = mc::detail::parse_formula(text, "f", {"x"});
    const auto over = [&](double low, double high) {
      return bounds_of_program({parsed.program.data(), parsed.program.size()}, std::vector{Bounds(low, high)});
    };
    for (int trial = 0; trial < 300; ++trial) {
      const double low = 10 * unit(random) - 5, high = low + 8 * std::pow(unit(random), 3),
                   x = std::lerp(low, high, unit(random));
      const double value = parsed.evaluate({x}), rounding = 1e-14 * std::abs(value);
      if (std::isnan(value)) continue;
      ASSERT_TRUE(over(low, high).low <= value + rounding && value - rounding <= over(low, high).high)
          << text << " at " << x;
      ASSERT_NEAR(over(x, x + 1e-12).high, value, 1e-6 * (1 + std::abs(value))) << text << " at " << x;
    }
  }
}

TEST_P(TimedNetworks, PropensitiesFollowTimeEvenThroughABriefPulse) {
  const std::string config = R"toml(model = "reactions"
      run.samples = 20000
      [parameters]
      species = { X = 0, P = 0, W = 0, D = 50 }
      constants = { k = 2 }
      times = [1, 10]
      reactions = [{ equation = "-> X", propensity = "k * time" },
                   { equation = "-> P", propensity = "if(time > 5 and time < 5.000001, 3e6, 0)" },
                   { equation = "-> W", propensity = "1 + sin(3 * time)" },
                   { equation = "D ->", propensity = "D / (1 + time)" }])toml";
  for (const Way way : {Way::usual, Way::interpreted}) {
    const Outcome outcome = simulate(config, {way == Way::usual ? "run.samples=1e5" : "run.samples=5000"}, way);
    ASSERT_EQ(outcome.why_interpreted, "");
    EXPECT_TRUE(agrees(outcome.output("X").elements[0], 1));
    EXPECT_TRUE(agrees(outcome.output("X").elements[1], 100));
    EXPECT_NEAR(outcome.output("X").elements[1].variance, 100,
                4.5 * 100 * std::sqrt(2.0 / static_cast<double>(outcome.samples)));
    EXPECT_TRUE(agrees(outcome.output("P").elements[1], 3));
    EXPECT_TRUE(agrees(outcome.output("W").elements[1], 10 + (1 - std::cos(30)) / 3));
    EXPECT_TRUE(agrees(outcome.output("D").elements[1], 50.0 / 11));
  }
}

TEST_P(TimedNetworks, EventsOnTimeSetSpeciesAndConstants) {
  // X is the immigration and death of the SBML test suite's cases 002-09 and 002-10, in turn.
  const std::string config = R"toml(model = "reactions"
      run.samples = 20000
      sweep."constants.reset" = [25, 22.5]
      [parameters]
      species = { X = 0, Y = 0, doses = 0, A = 1, B = 2 }
      constants = { reset = 0, flow = 2 }
      times = [22, 25, 50]
      reactions = [{ equation = "<-> X", rate = 1, reverse_rate = 0.1 }, { equation = "-> Y", propensity = "flow" }]
      events = [{ when = "time >= reset", set = { X = "if(reset == 25, 50, 20)" } },
                { when = "mod(time, 10) < 1e-3", set = { doses = "doses + 1" } },
                { when = "doses == 3", set = { A = "B", B = "A", flow = 0.5 } }])toml";
  const Outcome outcome = simulate(config);
  ASSERT_EQ(outcome.why_interpreted, "");
  const auto at = [&](std::size_t point, const char* name, std::size_t time) {
    return outcome.points[point].output(name).elements[time];
  };
  EXPECT_TRUE(agrees(at(0, "X", 0), 10 * (1 - std::exp(-2.2))));
  EXPECT_EQ(at(0, "X", 1).mean, 50);
  EXPECT_TRUE(agrees(at(0, "X", 2), 10 + 40 * std::exp(-2.5)));
  EXPECT_TRUE(agrees(at(1, "X", 1), 10 + 10 * std::exp(-0.25)));
  EXPECT_EQ(at(0, "doses", 2).mean, 6);
  EXPECT_EQ(at(0, "A", 0).mean * 10 + at(0, "B", 0).mean, 21);
  EXPECT_TRUE(agrees(at(0, "Y", 2), 2 * 20 + 0.5 * 30));
  EXPECT_EQ(outcome.outputs.size(), 5);
  EXPECT_TRUE(simulate(config, {"run.samples=200"}).bits ==
              simulate(config, {"run.samples=200"}, Way::interpreted).bits);
}

/// The mean of P2 at time 50 in the suite's case 003-04, from the master equation by Euler's steps of this length.
double dimers_with_reset(double step) {
  std::vector<double> chance(31);
  chance[0] = 1;
  for (int i = 0; i < std::lround(50 / step); ++i) {
    std::vector<double> next = chance;
    for (int dimers = 0; dimers <= 30; ++dimers) {
      const double free = 100 - 2 * dimers, up = 0.001 * free * (free - 1) / 2 * step * chance[dimers];
      const double down = 0.01 * dimers * step * chance[dimers];
      next[dimers] -= up + down;
      next[(dimers + 1) % 31] += up;
      next[std::max(dimers - 1, 0)] += down;
    }
    chance = next;
  }
  double mean = 0;
  for (int dimers = 0; dimers <= 30; ++dimers) mean += dimers * chance[dimers];
  return mean;
}

TEST_P(TimedNetworks, AnEventOnCountsFiresEachTimeThatItComesToHold) {
  const Outcome outcome = simulate(R"toml(model = "reactions"
      run.samples = 2e5
      [parameters]
      species = { P = 100, P2 = 0 }
      reactions = [{ equation = "2 P <-> P2", rate = 0.001, reverse_rate = 0.01 }]
      events = [{ when = "P2 > 30", set = { P = 100, P2 = 0 } }]
      times = [50])toml");
  EXPECT_TRUE(agrees(outcome.output("P2").elements[0], 2 * dimers_with_reset(0.005) - dimers_with_reset(0.01)));
}

const std::string decay = R"toml(model = "reactions"
    run.samples = 5000
    parameters = { species = { X = 5 }, reactions = [{ equation = "X ->", rate = 1 }], times = [1, 100] })toml";

TEST_P(TimedNetworks, AHistoryStopsWhenItsConditionHolds) {
  for (const Way way : {Way::usual, Way::interpreted}) {
    const Outcome outcome = simulate(decay, {"parameters.stop_when=X <= 2", "run.samples=50000"}, way);
    EXPECT_TRUE(agrees(outcome["stop_time"], 1.0 / 5 + 1.0 / 4 + 1.0 / 3));
    EXPECT_EQ(outcome["stopped"].mean, 1);
    EXPECT_EQ(outcome.output("X").elements[1].mean, 2);
  }
  const Outcome cut = simulate(decay, {"parameters.stop_when=X < 5", "parameters.times=[0.2]"}, Way::interpreted);
  EXPECT_TRUE(agrees(cut["stopped"], 1 - std::exp(-1)));
  EXPECT_TRUE(agrees(cut["stop_time"], (1 - std::exp(-1)) / 5));
}

TEST_P(TimedNetworks, RoundingNeitherRepeatsAnEventNorHidesOne) {
  const auto fired = [](const std::string& condition) {
    const Settings counting{"run.samples=50", "parameters.species.N=0",
                            "parameters.events=[{when = '" + condition + "', set = {N = 'N + 1'}}]"};
    return simulate(decay, counting, Way::interpreted).output("N").elements[1].mean;
  };
  EXPECT_EQ(fired("time / (10 + time) >= 0.7"), 1);
  EXPECT_EQ(fired("time / (1 + time) > 0.75"), 1);
  EXPECT_EQ(fired("time == 0.3 or mod(time, 24) == 8"), 5);
  EXPECT_EQ(fired("mod(time, 0.7) < 0.35"), 143);
  EXPECT_THAT(refusal(decay, {"parameters.stop_when=mod(time, 0.7) == 0"}), HasSubstr("compare with < or >"));
}

TEST_P(TimedNetworks, ANegativePropensityIsRoundingOrNamesItsReaction) {
  const std::string sites = R"toml(model = "reactions"
      run.samples = 20000
      [parameters]
      species = { A = 0 }
      constants = { room = 0.3 }
      reactions = [{ equation = "A -> A", rate = 0.01 }, { equation = "-> A", propensity = "room - 0.1 * A" }]
      times = [10, 200])toml";
  for (const Way way : {Way::usual, Way::interpreted}) {
    const Outcome outcome = simulate(sites, {}, way);
    EXPECT_TRUE(agrees(outcome.output("A").elements[0], 3 * (1 - std::exp(-1))));
    EXPECT_EQ(outcome.output("A").elements[1].mean, 3);
  }
  EXPECT_THAT(refusal(sites, {"parameters.constants.room=0.25"}),
              HasSubstr("reactions[1].propensity made a propensity that is negative"));
}

TEST_P(TimedNetworks, WhatCannotBeSimulatedSaysWhy) {
  const std::vector<std::pair<std::string, std::string>> failing{
      {"reactions=[{equation = '-> X', propensity = '2 - time'}]", "reactions[0].propensity"},
      {"reactions=[{equation = '-> X', propensity = '1 / time'}]", "reactions[0].propensity"},
      {"reactions=[{equation = '-> X', propensity = 'sqrt(2 - time)'}]", "reactions[0].propensity"},
      {"events=[{when = 'time > 0.5', set = {X = -1}}]", "an event set a species below 0"},
      {"events=[{when = 'X == 5', set = {X = 6}}, {when = 'X == 6', set = {X = 5}}]", "without end"},
      {"stop_when=log(-X) > 1", "is NaN"}};
  for (const auto& [setting, reason] : failing) {
    EXPECT_THAT(
        simulate(decay, {"parameters." + setting, "run.samples=20", "run.on_nonfinite=skip"}, Way::interpreted).said,
        HasSubstr(reason));
  }
  EXPECT_THAT(refusal(decay, {"parameters.events=[{when = 'X > 1', set = {Y = 1}}]"}),
              HasSubstr("events[0].set: \"Y\" is neither"));
  EXPECT_THAT(refusal(decay, {"parameters.events=[{when = 'tim > 1', set = {X = 1}}]"}),
              HasSubstr("events[0].when: unknown name"));
  EXPECT_THAT(refusal(decay, {"parameters.reactions[0].reverse_rate=1"}), HasSubstr("an arrow both ways"));
  const Settings own_time{"parameters.constants.time=2",
                          "parameters.reactions=[{equation = '-> X', propensity = 'time'}]"};
  EXPECT_TRUE(agrees(simulate(decay, own_time, Way::interpreted).output("X").elements[1], 205));
}

}  // namespace
}  // namespace test
