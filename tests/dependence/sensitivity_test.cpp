// Sobol' indices against closed forms.
#include <numbers>

#include "../../mc/config/toml.hpp"
#include "../../mc/formula/input_distributions.hpp"
#include "../../mc/plan/draw_groups.hpp"
#include "cases.hpp"

namespace test {
namespace {

using testing::HasSubstr;

ON_EACH_BACKEND(Sensitivity);

void expect_ishigami(const mc::Estimate& f, double most_error, const std::string& way) {
  ASSERT_EQ(f.sensitivity.size(), 3) << way;
  for (std::size_t i = 0; i < 3; ++i) {
    const auto& [input, first, total, sd] = f.sensitivity[i];
    EXPECT_EQ(input, "x" + std::to_string(i + 1));
    EXPECT_TRUE(agrees(first, ishigami_first[i])) << way;
    EXPECT_TRUE(agrees(total, ishigami_total[i])) << way;
    EXPECT_LT(std::max(first.error, total.error), most_error) << way;
    EXPECT_DOUBLE_EQ(sd, std::numbers::pi / std::sqrt(3));
  }
}

TEST_P(Sensitivity, IshigamisIndicesHoldWithEveryWayOfSampling) {
  for (const char* way : {"rng.generator=philox", "rng.generator=xorwow", "run.antithetic=true", "run.precision=single",
                          "output.quantiles=[0.5]", "parameters.offset=1e6"}) {
    const Outcome outcome = simulate(ishigami_config(), {"run.samples=1e5", way});
    expect_ishigami(outcome["f"], 0.007, way);
    EXPECT_EQ(outcome.said, "") << way;
    if (on_gpu()) {
      EXPECT_THAT(outcome.kernel, HasSubstr("summing")) << way;
    }
  }
}

TEST_P(Sensitivity, SobolPointsGiveThemInFewEvaluations) {
  double squares = 0;
  constexpr int seeds = 30;
  for (int seed = 1; seed <= seeds; ++seed) {
    const Outcome outcome =
        simulate(ishigami_config(), {"rng.generator=sobol", "run.samples=8192", set("rng.seed", seed)});
    EXPECT_EQ(outcome.evaluations, 5 * (8192 + 256));
    squares += std::pow(outcome["f"].sensitivity[0].total.mean - ishigami_total[0], 2) / seeds;
  }
  EXPECT_LT(std::sqrt(squares), 0.0077);
}

TEST_P(Sensitivity, AGoalIsForTheIndicesToo) {
  const Outcome outcome = simulate(ishigami_config(), {"run.rel_error=0.003", "parameters.offset=1000"});
  EXPECT_EQ(outcome.stop_reason, mc::StopReason::precision);
  expect_ishigami(outcome["f"], 0.003, "with a goal");
}

TEST_P(Sensitivity, AGoalInTinyUnitsCanBeMet) {
  const Outcome outcome = simulate(ishigami_config(), {"formulas.f='1e-6 * (x1 + x2 * x3)'", "run.abs_error=1e-7"});
  EXPECT_EQ(outcome.stop_reason, mc::StopReason::precision);
}

TEST_P(Sensitivity, GroupsRowsAndSumsCountAsOneInput) {
  // The variances are 9 c^2, 1 + 4, (1 + 1)^2 / 4 and 3.
  const Outcome outcome = simulate(R"toml(model = 'formula'
parameters.c = 1
[inputs]
unused.distribution = 'normal'
term = { distribution = 'normal', repeated = true }
left = { distribution = 'data', values = [0, 1], row = 'r' }
a = { distribution = 'normal', sd = '3 * c' }
b.distribution = 'exponential'
right = { distribution = 'data', values = [0, 1], row = 'r' }
d = { distribution = 'normal', sd = 2 }
[formulas]
other = 'a'
y = 'a + b + d + left + right + sum_of(3, term)'
[sensitivity]
outputs = ['y', 'other']
groups.pair = ['b', 'd']
[sweep]
c = [1, 2]
)toml",
                                   {"run.samples=1e5"});
  for (const int c : {1, 2}) {
    const std::vector<std::pair<std::string, double>> variances{
        {"pair", 5}, {"unused", 0}, {"term", 3}, {"left+right", 1}, {"a", 9 * c * c}};
    const mc::Result& point = outcome.points[c - 1];
    ASSERT_EQ(point["y"].sensitivity.size(), variances.size());
    for (std::size_t i = 0; i < variances.size(); ++i) {
      const mc::Estimate::Indices& found = point["y"].sensitivity[i];
      EXPECT_EQ(found.input, variances[i].first);
      EXPECT_TRUE(agrees(found.first, variances[i].second / (9 + 9 * c * c))) << found.input;
      EXPECT_TRUE(agrees(found.total, variances[i].second / (9 + 9 * c * c))) << found.input;
    }
    EXPECT_EQ(point["y"].sensitivity.back().sd, 3 * c);
    EXPECT_TRUE(agrees(point["other"].sensitivity.back().first, 1));
    EXPECT_EQ(point["other"].sensitivity.front().total.mean, 0);
  }
}

TEST_P(Sensitivity, ABuiltInModelsDrawsAreGroupedByNumber) {
  // Deep in the money the geometric average is lognormal, and step j of 4 adds (0.1 (4 - j) / 4)^2 to its logarithm's
  // variance.
  const Settings asian{"parameters={ average = 'geometric', strike = 1, steps = 4 }", "run.samples=131072",
                       "sensitivity={ outputs = 'price', groups = { early = [0, 1], late = '2-' } }"};
  const double early = 0.01 * 25 / 16, late = 0.01 * 5 / 16;
  for (const char* way : {"rng.generator=philox", "rng.generator=sobol", "run.precision=single"}) {
    const Outcome outcome = simulate("asian", asian + Settings{way});
    const auto& found = outcome["price"].sensitivity;
    EXPECT_TRUE(agrees(found[0].first, std::expm1(early) / std::expm1(early + late))) << way;
    EXPECT_TRUE(agrees(found[1].total, 1 - std::expm1(early) / std::expm1(early + late))) << way;
    EXPECT_LT(found[1].total.error, 0.002) << way;
  }
}

TEST_P(Sensitivity, WhatHasNoIndicesIsRefusedWithTheReason) {
  EXPECT_THAT(refusal(ishigami_config(), {"correlations.x1.x3=0.5"}), HasSubstr("x1 is correlated with another input"));
  EXPECT_THAT(refusal(ishigami_config(), {"sensitivity.groups.g=['x1', 'y']"}), HasSubstr("unknown input \"y\""));
  EXPECT_THAT(refusal(ishigami_config(), {"sensitivity.groups={ g = 'x1', h = 'x1' }"}),
              HasSubstr("is in a group already"));
  EXPECT_THAT(refusal(ishigami_config(), {"sensitivity.groups.x1='x2'"}), HasSubstr("has the name of an input"));
  EXPECT_THAT(refusal(ishigami_config(), {"run.on_nonfinite=skip"}), HasSubstr("would tie the inputs"));
  EXPECT_THAT(refusal(ishigami_config(), {"importance.output=f"}), HasSubstr("cannot be used with [importance]"));
  EXPECT_THAT(refusal(ishigami_config(), {"rng.generator=sobol", "run.replicates=64"}),
              HasSubstr("set sensitivity.replicates"));

  const Settings price{"sensitivity.outputs=price", "parameters.steps=4"};
  EXPECT_THAT(refusal("asian", price), HasSubstr("sensitivity.groups: is missing"));
  for (const char* draws : {"'3-1'", "'-2'", "'1-2-3'", "'first'", "100000", "''"})
    EXPECT_THAT(refusal("asian", price + Settings{std::string("sensitivity.groups.g=") + draws}),
                HasSubstr("give the numbers"));
  EXPECT_THAT(refusal("asian", price + Settings{"sensitivity.groups={ g = '2-', h = '0-2' }"}),
              HasSubstr("draw 2 is named twice"));
  EXPECT_THAT(refusal("asian", price + Settings{"sensitivity.groups.g='4-'"}), HasSubstr("a sample takes only 4"));
  EXPECT_THAT(refusal("ising", {"sensitivity.outputs=energy"}), HasSubstr("a walk or a chain"));
}

TEST(InputGroups, AreNoMoreThanAFileMayHold) {
  using mc::detail::most_draw_groups;
  std::vector<mc::detail::DrawnInput> inputs;
  for (std::uint32_t draw = 0; draw <= most_draw_groups; ++draw)
    inputs.push_back({.name = "x" + std::to_string(draw), .draw = draw});
  mc::Sensitivity asked;
  EXPECT_THROW(mc::detail::group_draws(asked, inputs), mc::InputError);

  asked.groups.push_back({.name = "pair", .members = {"x0", "x1"}});
  EXPECT_EQ(mc::detail::group_draws(asked, inputs).names.size(), most_draw_groups);
}

TEST(InputBudget, EveryDistributionKnowsItsStandardDeviation) {
  // From SciPy.
  const std::pair<const char*, double> cases[] = {{"'uniform', low = 1, high = 3", 0.5773502691896257},
                                                  {"'truncated_normal', low = 0", 0.6028102749890869},
                                                  {"'lognormal', mu = 1, sigma = 0.5", 1.6415718456238664},
                                                  {"'lognormal', mean = 3, sd = 0.7", 0.7},
                                                  {"'exponential', rate = 4", 0.25},
                                                  {"'gamma', shape = 4, scale = 3", 6},
                                                  {"'beta', alpha = 2, beta = 3, high = 10", 2},
                                                  {"'triangular', low = 0, mode = 1, high = 4", 0.8498365855987975},
                                                  {"'arcsine'", 0.3535533905932738},
                                                  {"'student_t', df = 4, scale = 2", 2.8284271247461903},
                                                  {"'weibull', shape = 2", 0.46325137517610426},
                                                  {"'poisson', rate = 9", 3},
                                                  {"'discrete', values = [0, 10], weights = [9, 1]", 3},
                                                  {"'data', values = [1, 5], row = 'r'", 2},
                                                  {"'pert'", 0.1889822365046136},
                                                  {"'pareto', shape = 3", 0.8660254037844386},
                                                  {"'gumbel'", 1.282549830161864},
                                                  {"'loguniform', low = 1, high = 10", 2.493998676076282},
                                                  {"'bernoulli', p = 0.1", 0.3},
                                                  {"'binomial', n = 100, p = 0.1", 3},
                                                  {"'negative_binomial', mean = 2, sd = 3", 3}};
  const auto sd_of = [](const std::string& keys) {
    return read_input(mc::detail::parse_value("{ distribution = " + keys + " }"), "x", {}).sd;
  };
  for (const auto& [keys, sd] : cases) EXPECT_NEAR(sd_of(keys), sd, 1e-6 * sd) << keys;
  EXPECT_EQ(sd_of("'pareto', shape = 2"), mc::detail::infinity);
}

}  // namespace
}  // namespace test
