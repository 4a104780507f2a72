// Replica exchange, against exact answers.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <random>

#include "files.hpp"

namespace test {
namespace {

using testing::Contains;
using testing::HasSubstr;

ON_EACH_BACKEND(Tempering);

TEST_P(Tempering, FindsTheWeightsOfTwoFarWells) {
  const Outcome outcome = simulate(chain_example("two_wells"), {"run.samples=256000"});
  const mc::Output& left = outcome.output("left");
  ASSERT_EQ(left.axes.size(), 1);
  EXPECT_EQ(left.axes[0].name, "beta");
  for (std::size_t rung = 0; rung < 5; ++rung) {
    const double beta = left.axes[0].values[rung];
    double weights[2]{};
    for (int i = -40000; i < 40000; ++i) {
      const double x = (i + 0.5) / 400;
      weights[x < 0 ? 0 : 1] +=
          std::pow(std::max(0.2 * std::exp(-(x + 8) * (x + 8) / 2), 0.8 * std::exp(-(x - 8) * (x - 8) / 2)), beta);
    }
    EXPECT_TRUE(sound(left.elements[rung], weights[0] / (weights[0] + weights[1]))) << beta;
  }
  EXPECT_TRUE(sound(outcome.output("x").elements[0], 4.8));
  EXPECT_LT(left.elements[0].error, 0.005);
  EXPECT_EQ(outcome.evaluations, 5 * 256 * 2000);
}

// In one well the energies are halves of chi-squares, and rungs whose betas differ r-fold swap with the probability
// 4 / pi * atan(1 / sqrt(r)).
TEST_P(Tempering, CountsItsSwapsAndRoundTrips) {
  const Settings one_well{"parameters.distance=1e-9", "run.chains=64", "run.warmup=101", "run.samples=128000"};
  const Outcome outcome = simulate(chain_example("two_wells"), one_well + Settings{"tempering.beta=[1, 0.5, 0.1]"});
  EXPECT_THAT(outcome.swap_rates,
              testing::Pointwise(testing::DoubleNear(0.015),
                                 {4 / M_PI * std::atan(std::sqrt(0.5)), 4 / M_PI * std::atan(std::sqrt(0.2))}));
  // Every swap of these is accepted, so one of the replicas comes home in every second step.
  const Outcome open = simulate(chain_example("two_wells"),
                                one_well + Settings{"tempering={ distance = [1e-20, 2e-20, 3e-20, 4e-20] }"});
  EXPECT_THAT(open.swap_rates, testing::Each(1));
  EXPECT_EQ(open.round_trips, 128000 / 2);
}

TEST_P(Tempering, DoubtsALadderThatIsBroken) {
  const Outcome gap = simulate("ising", {"parameters.update=metropolis", "tempering.beta=[0.6, 0.58, 0.2]",
                                         "run.chains=16", "run.warmup=100", "run.samples=16000", "run.rel_error=0.5"});
  EXPECT_THAT(gap.said, HasSubstr("swaps between beta = 0.58 and 0.2"));
  for (const mc::Output& output : gap.outputs)
    EXPECT_THAT(output.elements[0].doubts, Contains("broken_ladder")) << output.name;
  EXPECT_EQ(gap.stop_reason, mc::StopReason::samples);

  const Outcome brief = simulate(chain_example("two_wells"), {"run.warmup=0", "run.samples=2048"});
  EXPECT_THAT(brief.said, HasSubstr("under one round trip"));
}

/// Of twelve spins with couplings of either sign.
struct Glass {
  static constexpr int spins = 12;
  std::vector<std::vector<double>> couplings{spins, std::vector<double>(spins)};

  Glass() {
    std::mt19937 random(7);
    for (int i = 0; i < spins; ++i) {
      for (int j = 0; j < i; ++j) couplings[i][j] = couplings[j][i] = random() % 2 == 0 ? 1 : -1;
    }
  }

  /// Of value(energy, state), over all the states.
  double mean(double beta, const std::function<double(double, unsigned)>& value) const {
    double weights = 0, sum = 0;
    for (unsigned state = 0; state < 1U << spins; ++state) {
      double energy = 0;
      for (int i = 0; i < spins; ++i) {
        for (int j = 0; j < i; ++j) energy -= couplings[i][j] * (((state >> i ^ state >> j) & 1) == 0 ? 1 : -1);
      }
      weights += std::exp(-beta * energy);
      sum += std::exp(-beta * energy) * value(energy, state);
    }
    return sum / weights;
  }

  [[nodiscard]] std::string config() const {
    return fmt::format("model = '{}'\nparameters.couplings = {}\ntempering.beta = [2, 1, 0.6, 0.4, 0.2]\n",
                       chain_file("spin_glass"), couplings);
  }
};

TEST_P(Tempering, GivesEveryKindOfOutputOfASpinGlass) {
  const Glass glass;
  const Outcome outcome = simulate(glass.config(), {"run.chains=64", "run.warmup=200", "run.samples=128000"});
  for (std::size_t rung = 0; const double beta : {2.0, 1.0, 0.6, 0.4, 0.2}) {
    SCOPED_TRACE(beta);
    const auto at = [&](const char* name, std::size_t i) {
      const std::vector<mc::Estimate>& all = outcome.output(name).elements;
      return all.at(all.size() / 5 * rung + i);
    };
    const double energy = glass.mean(beta, [](double e, unsigned /*state*/) { return e; });
    EXPECT_TRUE(agrees(at("energy", 0), energy));
    EXPECT_TRUE(agrees(at("heat", 0), glass.mean(beta, [&](double e, unsigned /*state*/) {
      return std::pow(beta * (e - energy), 2);
    })));
    for (int other = 1; other <= 3; ++other) {
      EXPECT_TRUE(agrees(at("with_first", other - 1),
                         glass.mean(beta, [&](double /*energy*/,
                                              unsigned state) { return ((state ^ state >> other) & 1) == 0 ? 1 : -1; }),
                         1e-4));
    }
    const double low = glass.mean(beta, [](double e, unsigned /*state*/) { return e < -20.5; });
    const double above = glass.mean(beta, [](double e, unsigned /*state*/) { return e > -10.5; });
    EXPECT_TRUE(agrees(at("levels", 0), low / beta, 1e-4));
    EXPECT_TRUE(agrees(at("levels", 1), (1 - low - above) / (2 * beta), 1e-4));
    EXPECT_TRUE(agrees(at("shares", 0), low / beta / (1 - above), 1e-4));
    EXPECT_TRUE(agrees(outcome.output("levels").outside.at(3 * rung + 1), above, 1e-4));
    ++rung;
  }
}

TEST_P(Tempering, ServesBothOfIsingsUpdates) {
  for (const std::string update : {"cluster", "metropolis"}) {
    const Outcome outcome =
        simulate("ising", {"parameters.update=" + update, "parameters.size=4", "run.chains=32", "run.warmup=100",
                           "run.samples=64000", "tempering.beta=[0.4406867935097715, 0.3]"});
    EXPECT_TRUE(agrees(outcome.output("energy").elements[0], -1.5656237876383186));
    EXPECT_TRUE(agrees(outcome.output("energy").elements[1], -0.8440540736238566));
    EXPECT_TRUE(agrees(outcome.output("specific_heat").elements[0], 0.7832668259289094));
    EXPECT_TRUE(agrees(outcome.output("specific_heat").elements[1], 0.440992653576557));
  }
}

TEST_P(Tempering, SweepsAnotherParameter) {
  const Outcome outcome =
      simulate(chain_example("two_wells"), {"sweep.share=[0.2, 0.7]", "output.differences=true", "run.samples=128000"});
  const mc::Estimate left = outcome.points[1].output("left").elements[0];
  EXPECT_NEAR(left.difference.mean, 0.5, 4.5 * left.difference.error);
  EXPECT_LT(left.difference.error, 0.01);
}

TEST_P(Tempering, RefusesWhatItCannotDo) {
  for (const auto& [settings, message] : std::vector<std::pair<Settings, std::string>>{
           {{"tempering={}"}, "a parameter's values"},
           {{"tempering.beta=[1]"}, "from 2 to 256 values"},
           {{"tempering.beta=0.5"}, "tempering.beta: must be a list"},
           {{"tempering.beta=[1, 0.5, 1]"}, "twice"},
           {{"tempering.beta=[1, -1]"}, "tempering.beta: must be"},
           {{"tempering.beta=[1, 'hot']"}, "tempering.beta"},
           {{"tempering.beta={ from = 1, to = 2 }"}, "tempering.beta.points"},
           {{"tempering.bet=[1, 0.5]"}, "tempering.bet: "},
           {{"tempering.size=[4, 8]"}, "could not exchange their replicas"},
           {{"tempering={ beta = [1, 2], size = [4, 8] }"}, "must name one parameter"},
           {{"tempering.beta=[1, 2]", "sweep.beta=[1, 2]"}, "is swept too"},
           {{"tempering.beta=[1, 2]", "derivatives.parameters=beta"}, "cannot be used with [derivatives]"},
           {{"tempering.beta={ from = 1, to = 2, points = 99 }", "parameters.size=1024"}, "more than 256 MiB"}})
    EXPECT_THAT(refusal("ising", settings), HasSubstr(message));
  EXPECT_THAT(refusal("autoregressive", {"tempering.rho=[0.1, 0.2]"}), HasSubstr("with a log_weight"));
  EXPECT_THAT(refusal("european", {"tempering.spot=[1, 2]"}), HasSubstr("with a log_weight"));
}

TEST(TemperedFiles, ShowTheLadderInEveryFormat) {
  const Folder folder;
  folder.write(
      "a.toml",
      Glass().config() +
          "run = { chains = 16, samples = 16000 }\noutput = { quantiles = [0.5], keep_samples = 7, keep_chains = 2 }");
  const Json point = json_of(folder, "mcsim run a.toml -o a.h5")["points"][0];
  const Json& levels = point["results"]["levels"];
  EXPECT_EQ(levels["axes"]["beta"], Json({2, 1, 0.6, 0.4, 0.2}));
  EXPECT_EQ(levels["edges"]["level"].size(), 3);
  EXPECT_EQ(levels["bin_size"][1], Json({1, 2}));
  EXPECT_EQ(point["results"]["with_first"]["samples"][4][2][1].size(), 7);
  EXPECT_EQ(point["swap_rates"].size(), 4);

  const double over = levels["outside"]["level_over"]["mean"][4], share = point["results"]["shares"]["mean"][3][1];
  const std::string csv = folder.shell("mcsim show a.h5 --csv").out;
  EXPECT_THAT(csv, HasSubstr(fmt::format("\nlevels.level_over,0.2,,{},", over)));
  EXPECT_THAT(csv, HasSubstr(fmt::format("\nshares,0.4,-15.5,{},", share)));
  ASSERT_TRUE(ends(folder.shell("mcsim report a.h5 -o a.html"), 0));
  for (const std::string& text : {folder.shell("mcsim show a.h5").out, folder.shell("cat a.html").out}) {
    for (const char* part :
         {"energy at beta = 0.6", "with_first at beta = 2 at other = 3", "levels at beta = 0.2", "round trips"})
      EXPECT_THAT(text, HasSubstr(part));
  }
}

}  // namespace
}  // namespace test
