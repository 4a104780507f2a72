// The formula language, and the distributions of its inputs.
#include <boost/math/special_functions/beta.hpp>

#include "../../mc/expression/parser.hpp"
#include "../support/simulate.hpp"

namespace test {
namespace {

using testing::HasSubstr;

ON_EACH_BACKEND(Formulas);

double value_of(const std::string& text) { return mc::detail::parse_formula(text, "f", {"x"}).evaluate({3}); }

std::string fault_of(const std::string& text) {
  try {
    return std::to_string(value_of(text));
  } catch (const mc::InputError& error) {
    return error.what();
  }
}

TEST(Grammar, OperatorsBindAsInMathematics) {
  const std::vector<std::pair<std::string, double>> cases{{"-x^2", -9},
                                                          {"2^x^2", 512},
                                                          {"2^-1", 0.5},
                                                          {"10 - x - 2", 5},
                                                          {"12 / x / 2", 2},
                                                          {"1 + 2 * x", 7},
                                                          {"x > 2 and x < 3", 0},
                                                          {"x < 1 or not x == 2", 1},
                                                          {"if(x >= 3, 5, 6)", 5},
                                                          {"max(1, x, 2)", 3},
                                                          {"mod(-1, x)", 2},
                                                          {"cos(pi)", -1},
                                                          {"1.5e1 + .5", 15.5},
                                                          {"hypot(x, 4)", 5},
                                                          {"sign(-x)", -1},
                                                          {"x < 0 and log(-x) > 1", 0}};
  for (const auto& [text, value] : cases) EXPECT_DOUBLE_EQ(value_of(text), value) << text;
}

TEST(Grammar, FaultsAreShownWithACaret) {
  EXPECT_THAT(fault_of("1 + y"), testing::EndsWith("\n    1 + y\n        ^"));
  EXPECT_THAT(fault_of("sqr(x)"), HasSubstr("did you mean \"sqrt\""));
  EXPECT_THAT(fault_of("(x"), HasSubstr("expected )"));
  EXPECT_THAT(fault_of("1 < x < 5"), HasSubstr("do not chain"));
  EXPECT_THAT(fault_of("0,5 * x"), HasSubstr("decimals with a point"));
  EXPECT_THAT(fault_of("x; }"), HasSubstr("expected an operator"));
  EXPECT_THAT(fault_of(std::string(4000, '(')), HasSubstr("nested"));
  EXPECT_THAT(fault_of(std::string(10'001, '1')), HasSubstr("10000 characters"));
}

TEST_P(Formulas, EveryInputFitsItsDistributionFunction) {
  const auto phi = [](double z) { return std::erfc(-z / std::sqrt(2.0)) / 2; };
  struct Input {
    std::string table;
    std::vector<double> edges;
    std::function<double(double)> at_most;
  };
  const std::vector<double> unit{0.001, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99}, wide{0.01, 0.5, 1.5, 2.5, 4.5, 7.5};
  const std::vector<Input> inputs{
      {"'uniform', low = -1, high = 1", unit, [](double x) { return (x + 1) / 2; }},
      {"'normal', mean = 2, sd = 3", wide, [&](double x) { return phi((x - 2) / 3); }},
      {"'truncated_normal', low = 0, high = 1", unit, [&](double x) { return (phi(x) - 0.5) / (phi(1) - 0.5); }},
      {"'lognormal', mu = 0, sigma = 2", wide, [&](double x) { return phi(std::log(x) / 2); }},
      {"'exponential', rate = 0.5", wide, [](double x) { return 1 - std::exp(-x / 2); }},
      {"'gamma', shape = 0.5, scale = 2", wide, [](double x) { return std::erf(std::sqrt(x / 2)); }},
      {"'beta', alpha = 0.4, beta = 2", unit, [](double x) { return boost::math::ibeta(0.4, 2.0, x); }},
      {"'triangular', mode = 0.3", unit, [](double x) { return x < 0.3 ? x * x / 0.3 : 1 - (1 - x) * (1 - x) / 0.7; }},
      {"'arcsine'", unit, [](double x) { return 2 / M_PI * std::asin(std::sqrt(x)); }},
      {"'student_t', df = 1", wide, [](double x) { return 0.5 + std::atan(x) / M_PI; }},
      {"'weibull', shape = 1.5, scale = 3", wide, [](double x) { return 1 - std::exp(-std::pow(x / 3, 1.5)); }},
      {"'poisson', rate = 3", wide, [](double x) { return boost::math::gamma_q(std::floor(x) + 1, 3.0); }},
      {"'discrete', values = [2, 1], weights = [3, 1]", {1.5}, [](double /*x*/) { return 0.25; }},
      {"'data', values = [1, 2, 2, 5]", {1.5, 3}, [](double x) { return x < 2 ? 0.25 : 0.75; }},
      {"'pert', mode = 0.25", unit, [](double x) { return boost::math::ibeta(2.0, 4.0, x); }},
      {"'pareto', shape = 1.5, scale = 0.4", {0.5, 1.5, 7.5}, [](double x) { return 1 - std::pow(0.4 / x, 1.5); }},
      {"'gumbel', location = 1, scale = 2", wide, [](double x) { return std::exp(-std::exp((1 - x) / 2)); }},
      {"'loguniform', low = 1e-4, high = 1", unit, [](double x) { return 1 + std::log10(x) / 4; }},
      {"'bernoulli', p = 0.3", {0.5}, [](double /*x*/) { return 0.7; }},
      {"'binomial', n = 9, p = 0.4",
       {0.5, 2.5, 4.5, 7.5},
       [](double x) { return boost::math::ibeta(9.5 - x, x + 0.5, 0.6); }},
      {"'negative_binomial', n = 2.5, p = 0.4",
       {0.5, 2.5, 9.5},
       [](double x) { return boost::math::ibeta(2.5, x + 0.5, 0.4); }},
      {"'negative_binomial', mean = 2, sd = 4",
       {0.5, 2.5, 29.5},
       [](double x) { return boost::math::ibeta(2.0 / 7, x + 0.5, 0.125); }},
      {"'lognormal', mean = 2, sd = 2", wide,
       [&](double x) { return phi((std::log(x) - std::log(2) / 2) / std::sqrt(std::log(2))); }},
      // So far out, a normal's tail is exponential to a part in a million.
      {"'truncated_normal', mean = -1e6, sd = 1e3, low = 0", wide, [](double x) { return 1 - std::exp(-x); }}};
  std::string config = "model = 'formula'\n";
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const std::string n = std::to_string(i);
    config += "inputs.x" + n + " = { distribution = " + inputs[i].table + " }\nformulas.y" + n + " = 'x" + n + "'\n";
  }
  // The copula must leave each input's own distribution alone.
  const Outcome outcome = simulate(config + "correlations.x0 = { x4 = 0.5, x5 = -0.3, x15 = 0.2, x18 = 0.4 }",
                                   {"run.samples=50000", "output.keep_samples=50000"});
  for (std::size_t i = 0; i < inputs.size(); ++i)
    EXPECT_GT(fit(outcome.outputs[i].elements[0].samples, inputs[i].edges, inputs[i].at_most), 1e-4) << inputs[i].table;
}

TEST_P(Formulas, TakeEveryKindOfVarianceReduction) {
  const std::string config = R"toml(model = "formula"
      inputs.u = { distribution = "uniform" }
      formulas.y = "exp(u)"
      controls.square = { formula = "u^2", mean = "1 / 3" })toml";
  for (const std::string method : {"run.control=true", "run.antithetic=true", "rng.generator=sobol"}) {
    const mc::Estimate y = simulate(config, {method})["y"];
    EXPECT_TRUE(agrees(y, M_E - 1)) << method;
    EXPECT_GT(y.variance_reduction, 20) << method;
  }
}

TEST_P(Formulas, WhatCannotBeComputedIsRefused) {
  const std::string config = R"toml(model = "formula"
      inputs = { a = { distribution = "normal" }, b = { distribution = "normal" }, c = { distribution = "normal" } }
      formulas.f = "a"
      )toml";
  EXPECT_THAT(refusal(config + "formulas.g = 'h + 1'\nformulas.h = '2 * g'"), HasSubstr("cycle: g -> h -> g"));
  EXPECT_THAT(refusal(config + "formulas.'a/b' = '1'"), HasSubstr("is not a name"));
  EXPECT_THAT(refusal(config + "correlations = { a.b = 0.5, b.a = 0.6 }"), HasSubstr("conflicts"));
  EXPECT_THAT(refusal(config + "correlations = { a.b = 0.9, a.c = 0.9, b.c = -0.9 }"), HasSubstr("semidefinite"));
}

}  // namespace
}  // namespace test
