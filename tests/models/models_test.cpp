// The built-in models against exact answers, none of which is a Monte Carlo estimate.
#include "../support/command.hpp"

namespace test {
namespace {

using testing::HasSubstr;

ON_EACH_BACKEND(Models);

/// A variance's own error, from the scatter of the squared deviations.
double variance_error(const mc::Estimate& e, double samples) {
  double fourth = 0;
  for (const double x : e.samples) fourth += std::pow(x - e.mean, 4) / static_cast<double>(e.samples.size());
  return std::sqrt((fourth - e.variance * e.variance) / samples);
}

void check(const Outcome& outcome, const Json& expected, bool single) {
  const mc::Output& output = outcome.output(expected["output"]);
  const std::size_t index = expected.value("index", 0);
  const double value = expected["value"],
               slack = expected["slack"].get<double>() + (single ? 1e-5 * std::abs(value) : 0);
  if (expected["field"] == "mean") {
    EXPECT_TRUE(agrees(output.elements[index], value, slack)) << output.name;
  } else if (expected["field"] == "variance") {
    const mc::Estimate& e = output.elements[index];
    EXPECT_NEAR(e.variance, value, 4.5 * variance_error(e, static_cast<double>(outcome.samples)) + slack)
        << output.name;
  } else {
    EXPECT_NEAR(output.elements[0].quantiles[index].value, value, slack);
  }
}

class ExactAnswers : public OnBackend {
 protected:
  /// The cases whose config has this model. A GPU takes a hundred times the samples.
  static void check_all(const std::string& model, double samples, const Settings& more = {}, bool also_single = true) {
    int found = 0;
    for (const Json& one : Json::parse(read(source_folder() / "tests/models/exact_answers.json"))) {
      const std::string config = one["config"];
      if (!config.starts_with("model = \"" + model)) continue;
      ++found;
      for (const bool single : {false, true}) {
        if (single && !also_single) continue;
        SCOPED_TRACE(one["id"].get<std::string>() + (single ? " in single precision" : ""));
        const Outcome outcome =
            simulate(config, more + Settings{set("run.samples", samples * (on_gpu() ? 100 : 1)),
                                             single ? "run.precision=single" : "run.precision=double"});
        for (const Json& expected : one["expect"]) check(outcome, expected, single);
      }
    }
    EXPECT_GT(found, 0);
  }
};
INSTANTIATE_TEST_SUITE_P(, ExactAnswers, testing::Values("cpu", "cuda"),
                         [](const auto& each) { return std::string(each.param); });

TEST_P(ExactAnswers, European) { check_all("european", 1e7); }
TEST_P(ExactAnswers, Asian) { check_all("asian", 5e5); }
TEST_P(ExactAnswers, Barrier) { check_all("barrier", 5e5); }
TEST_P(ExactAnswers, Heston) { check_all("heston", 1e5); }
TEST_P(ExactAnswers, Photon) { check_all("photon", 2e5); }
TEST_P(ExactAnswers, Reactions) { check_all("reactions", 1e4, {"output.keep_samples=10000"}); }
TEST_P(ExactAnswers, Ising) {
  check_all("ising", 2e4, {on_gpu() ? "run.chains=8192" : "run.chains=32", "run.warmup=100"});
}
TEST_P(ExactAnswers, IsingByMetropolis) {
  check_all("ising", 1e5,
            {"parameters.update=metropolis", on_gpu() ? "run.chains=512" : "run.chains=16", "run.warmup=4000"});
}
TEST_P(ExactAnswers, Formula) { check_all("formula", 2e6, {"output.keep_samples=100000"}, false); }

TEST_P(Models, PiIsPiWithEveryGenerator) {
  for (const std::string generator : {"philox", "xorwow", "mrg32k3a", "sobol"}) {
    EXPECT_TRUE(agrees(
        simulate("pi", {"rng.generator=" + generator, on_gpu() ? "run.samples=1e9" : "run.samples=1e7"})["pi"], M_PI))
        << generator;
  }
}

TEST_P(Models, KnockInAndKnockOutMakeAPlainOption) {
  for (const std::string side : {"down", "up"}) {
    const Settings common{"parameters.steps=8", side == "up" ? "parameters.barrier=120" : "parameters.barrier=90"};
    const mc::Estimate out = simulate("barrier", common + Settings{"parameters.kind=" + side + "-and-out"})["price"];
    const mc::Estimate in = simulate("barrier", common + Settings{"parameters.kind=" + side + "-and-in"})["price"];
    EXPECT_NEAR(out.mean + in.mean, 10.450583572185568, 4.5 * 14.72 / 1000);
    EXPECT_GT(std::min(out.mean, in.mean), 0.1);
  }
}

double black_scholes_call(double spot, double variance) {
  const auto below = [](double z) { return std::erfc(-z / std::sqrt(2.0)) / 2; };
  const double d = (std::log(spot / 100) + 0.05 + variance / 2) / std::sqrt(variance);
  return spot * below(d) - 100 * std::exp(-0.05) * below(d - std::sqrt(variance));
}

TEST_P(Models, ABarrierThatIsWatchedAllTheTimeHasMertonsPriceAtAnySteps) {
  // By reflection in the barrier at 90.
  const double in = std::pow(0.9, 2 * 0.05 / 0.04 - 1) * black_scholes_call(81, 0.04),
               plain = black_scholes_call(100, 0.04);
  for (const std::string precision : {"single", "double"}) {
    const Outcome outcome =
        simulate("barrier", {"parameters.monitoring=continuous", "run.precision=" + precision,
                             "sweep.kind=['down-and-in', 'down-and-out', 'up-and-in']", "sweep.steps=[1, 12]"});
    for (std::size_t point = 0; point < 6; ++point)
      EXPECT_TRUE(agrees(outcome.points[point]["price"], std::vector{in, plain - in, plain}[point / 2])) << point;
  }
}

TEST_P(Models, AnAsianOptionMayHaveItsOwnFixings) {
  // With one fixing today and one at maturity, it is half a plain call.
  EXPECT_TRUE(agrees(simulate("asian", {"parameters.fixings=[0, 1]"})["price"], black_scholes_call(100, 0.04) / 2));
  // The geometric mean's log has the variance 0.04 * (sum of min(t_i, t_j)) / 9, and the mean 0.03 * (mean of t_i).
  const double variance = 0.04 * (5 * 0.1 + 3 * 0.7 + 0.8) / 9;
  const double geometric = black_scholes_call(100 * std::exp(0.03 * 1.6 / 3 + variance / 2 - 0.05), variance);
  const Settings uneven{"parameters.fixings=[0.1, 0.7, 0.8]", "parameters.average=geometric"};
  EXPECT_TRUE(agrees(simulate("asian", uneven + Settings{"rng.generator=sobol"})["price"], geometric));
  EXPECT_NEAR(simulate("asian", uneven + Settings{"run.control=true"})["price"].mean, geometric, 1e-10);
  EXPECT_THAT(refusal("asian", {"parameters.fixings=[0.5, 2]"}), HasSubstr("after the maturity"));
}

TEST_P(Models, HestonsVarianceNeedNotMoveOrRevert) {
  for (const std::string precision : {"single", "double"}) {
    const auto price = [&](const Settings& settings) {
      return simulate("heston", settings + Settings{"run.samples=2e5", "run.precision=" + precision})["price"];
    };
    EXPECT_TRUE(agrees(price({"parameters.xi=0", "parameters.v0=0.09"}),
                       black_scholes_call(100, 0.04 + 0.025 * -std::expm1(-2))));
    EXPECT_TRUE(agrees(price({"parameters.xi=0", "parameters.kappa=0"}), black_scholes_call(100, 0.04)));
    // A tiny rate of reversion takes the other branch of each formula, on the same draws.
    EXPECT_NEAR(price({"parameters.kappa=0"}).mean, price({"parameters.kappa=1e-5"}).mean, 0.01);
    EXPECT_TRUE(agrees(price({"parameters.kappa=0", "parameters.strike=0"}), 100));
  }
}

TEST_P(Models, LightIsConservedAndTheTalliesHoldIt) {
  const Outcome outcome = simulate(read(source_folder() / "configs/photon.toml"), {"run.samples=50000"});
  const auto total = [&](const char* name) {
    double sum = 0;
    for (const auto* part : {&outcome.output(name).elements, &outcome.output(name).outside}) {
      for (const mc::Estimate& bin : *part) sum += bin.mean;
    }
    return sum;
  };
  EXPECT_NEAR(outcome["reflectance"].mean + outcome["transmittance"].mean + outcome["absorbance"].mean, 1, 1e-12);
  EXPECT_NEAR(total("absorption"), outcome["absorbance"].mean, 1e-5);
  EXPECT_NEAR(total("absorption_by_depth"), total("absorption"), 1e-12);
  EXPECT_NEAR(total("reflectance_by_radius") + std::pow(0.45 / 2.45, 2), outcome["reflectance"].mean, 1e-12);
}

TEST_P(Models, ClearLayersReflectAsFresnelSays) {
  // Two faces that each reflect r give 2r / (1 + r), however the glass is divided.
  const Outcome outcome =
      simulate("photon", {"parameters.layers=[{mu_a = 0, mu_s = 0, n = 1.5}, {mu_a = 0, mu_s = 0, n = 1.5}]"});
  EXPECT_TRUE(agrees(outcome["reflectance"], 0.08 / 1.04));
  // Nor does scattering straight ahead turn any light.
  for (const std::string scattering : {"0", "5"}) {
    EXPECT_TRUE(agrees(simulate("photon", {"run.samples=1e5", "parameters.layers=[{mu_a = 0, g = 1, n = 1.5, mu_s = " +
                                                                  scattering + "}]"})["transmittance"],
                       0.96 / 1.04));
  }
}

TEST_P(Models, APropensityFormulaGivesHillKinetics) {
  // The repressor never changes, so P is Poisson, made at 10 / (1 + 2^2) = 2.
  const Outcome outcome = simulate(R"toml(model = "reactions"
      parameters.species = { P = 0, R = 40 }
      parameters.constants = { half = 20 }
      parameters.reactions = [{ equation = "-> P", propensity = "10 / (1 + (R / half)^2)" }]
      parameters.times = [3])toml",
                                   {"run.samples=1e5"});
  EXPECT_TRUE(agrees(outcome.output("P").elements[0], 6));
}

TEST_P(Models, ImpossibleParametersAreRefusedByName) {
  EXPECT_THAT(refusal("heston", {"run.precision=single", "parameters.xi=1e-4"}), HasSubstr("parameters.xi"));
  EXPECT_THAT(refusal("photon", {"parameters.layers=[{g = 1.5}]"}), HasSubstr("layers[0].g"));
  EXPECT_THAT(refusal("photon", {"parameters.layers=[{thickness = inf}, {}]"}), HasSubstr("layers[0].thickness"));
  EXPECT_THAT(refusal("reactions", {"parameters.reactions=[{equation = 'X ->', rate = -1}]"}),
              HasSubstr("reactions[0].rate"));
  EXPECT_THAT(refusal("reactions", {"parameters.reactions=[{equation = 'Y ->', rate = 1}]"}),
              HasSubstr("unknown species \"Y\""));
  EXPECT_THAT(refusal("reactions", {"parameters.times=[2, 1]"}), HasSubstr("times"));
  EXPECT_THAT(refusal("heston", {"parameters.rho=2"}), HasSubstr("rho"));
  EXPECT_THAT(refusal("asian", {"parameters.steps=0"}), HasSubstr("steps"));
}

}  // namespace
}  // namespace test
