// Every summing kernel gives what the recording kernel gives, on the same draws.
#include "../support/command.hpp"

namespace test {
namespace {

using SummingKernels = OnBackend;
INSTANTIATE_TEST_SUITE_P(, SummingKernels, testing::Values("cuda"), [](const auto& each) { return each.param; });

const std::string control = "run.control=true", pairs = "run.antithetic=true", covariance = "output.covariance=true",
                  sobol = "rng.generator=sobol", xorwow = "rng.generator=xorwow", by_seed = "rng.seeding=seed";
const Settings counted{"output.quantiles=[0.01, 0.5, 0.99]", "output.histogram=true"};

/// Two kernels may fuse multiplications differently, and one sums floats in short runs, so they agree to rounding. A
/// value may then also cross the edge of a bin.
void expect_as_recorded(const std::string& config, const Settings& settings) {
  for (const bool single : {false, true}) {
    const Settings all =
        Settings{"run.samples=65536"} + settings + Settings{single ? "run.precision=single" : "run.precision=double"};
    const std::string label = config.substr(0, 40) + " " + testing::PrintToString(all);
    const Outcome summed = OnBackend::simulate(config, all), recorded = OnBackend::simulate(config, all, Way::recorded);
    ASSERT_EQ(summed.kernel, "summing") << label;
    ASSERT_EQ(recorded.kernel, "recording") << label;
    expect_alike(points_of(summed), points_of(recorded), {single ? 2e-4 : 1e-8, single ? 2 : 0}, label);
  }
}

TEST_P(SummingKernels, OfShortSamples) {
  for (const Settings& options : std::vector<Settings>{{},
                                                       {control},
                                                       {pairs},
                                                       {covariance},
                                                       {control, covariance},
                                                       {control, pairs},
                                                       {by_seed},
                                                       {by_seed, control},
                                                       {by_seed, pairs},
                                                       {xorwow},
                                                       {xorwow, control},
                                                       {xorwow, control, pairs},
                                                       {sobol},
                                                       {sobol, control}}) {
    expect_as_recorded("european", options);
    expect_as_recorded("european", options + counted);
  }
  expect_as_recorded("european", counted + Settings{control, "sweep.strike=[90, 100, 130]", "run.samples=50001"});
  expect_as_recorded("european", {sobol, "sweep.strike=[90, 110]", "rng.common=false", "rng.samples_per_stream=4"});
}

TEST_P(SummingKernels, OfPathsAndWalks) {
  for (const Settings& options : {Settings{}, {pairs}, {sobol}, {xorwow, pairs}}) {
    expect_as_recorded("asian", options + counted + Settings{control, "parameters.steps=13"});
    expect_as_recorded("heston", options + Settings{control, "parameters.steps=7"});
    expect_as_recorded("geometric", options + counted);
  }
}

TEST_P(SummingKernels, CountValuesOfAnySizeAndShape) {
  for (const char* parameter :
       {"parameters.offset=3e4", "parameters.scale=1e-9", "parameters.scale=0", "parameters.rarity=0.01"})
    expect_as_recorded("scripted", counted + Settings{parameter});
}

TEST_P(SummingKernels, LeaveNoTraceOfSkippedSamples) {
  for (const Settings& options : {Settings{}, {pairs}}) {
    expect_as_recorded("scripted", options + counted +
                                       Settings{"parameters.bad=[0, 5, 4000, 65535]", "run.on_nonfinite=skip",
                                                "parameters.weight=0.3", "parameters.spread=0.7"});
  }
}

/// A generated sampler gets the very kernel that its job needs, so these cover what no built-in model is compiled with.
TEST_P(SummingKernels, OfAFormulaWithTwoControlsAndLongTails) {
  const std::string config = R"(model = 'formula'
inputs = { z.distribution = 'normal', u = { distribution = 'uniform', low = 0, high = 1 } }
formulas = { wide = 'exp(3 * z)', tailed = 'z / (u + 0.01)', mixed = 'z + u + u^2 + z^2 / 4' }
controls = { z = 0, u = 0.5 })";
  for (const Settings& options : {Settings{}, {sobol, pairs}, {"rng.generator=mrg32k3a", pairs, covariance}})
    expect_as_recorded(config, options + counted + Settings{control});
}

}  // namespace
}  // namespace test
