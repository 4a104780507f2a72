// Sums, helpers, rows of data, many correlations and tallies in formula configs.
#include <fmt/format.h>

#include "../support/command.hpp"

namespace test {
namespace {

using testing::HasSubstr;

ON_EACH_BACKEND(FormulaParts);

TEST_P(FormulaParts, SumsWithOneCountShareTheirTerms) {
  const std::string layer = R"toml(model = "formula"
      inputs.claims = { distribution = "poisson", rate = 4 }
      inputs.claim = { distribution = "exponential", repeated = true }
      inputs.shocks = { distribution = "binomial", n = 6, p = 0.5, repeated = true }
      inputs.inflation = { distribution = "uniform", low = 1, high = 2 }
      helpers.in_layer = "min(max(claim - 1, 0), 2)"
      helpers.others = "claims + 0"
      [formulas]
      gross = "sum_of(claims, claim)"
      ceded = "sum_of(claims, in_layer)"
      balance = "gross - ceded - sum_of(claims, claim - in_layer)"
      apart = "gross - sum_of(others, claim)"
      nested = "sum_of(others, inflation * sum_of(shocks, claim))")toml";
  const Outcome outcome = simulate(layer, {"run.samples=4e5"});
  EXPECT_EQ(outcome.outputs.size(), 5);
  EXPECT_TRUE(agrees(outcome["gross"], 4));
  EXPECT_NEAR(outcome["gross"].variance, 4 * 2, 0.12);
  EXPECT_TRUE(agrees(outcome["ceded"], 4 * (std::exp(-1) - std::exp(-3))));
  EXPECT_LT(outcome["balance"].variance, 1e-28);
  EXPECT_NEAR(outcome["apart"].variance, 4 * 2, 0.12);
  EXPECT_TRUE(agrees(outcome["nested"], 4 * 1.5 * 3));
}

TEST_P(FormulaParts, AnInfiniteTermMakesItsSumInfinite) {
  const std::string config = R"toml(model = "formula"
      inputs.works = { distribution = "bernoulli", p = 0.5, repeated = true }
      formulas.all_work = "exp(sum_of(3, log(works)))")toml";
  for (const char* precision : {"run.precision=single", "run.precision=double"})
    EXPECT_TRUE(agrees(simulate(config, {precision, "run.samples=1e5"})["all_work"], 0.125)) << precision;
}

TEST_P(FormulaParts, ABootstrapDrawsWholeRows) {
  const std::string bootstrap = R"toml(model = "formula"
      run.precision = "single"
      parameters.n = 5
      inputs.x = { distribution = "data", values = [1, 2, 3, 4, 10], row = "pair", repeated = true }
      inputs.y = { distribution = "data", values = [2, 1, 0, 1, 6], row = "pair", repeated = true }
      inputs.own = { distribution = "data", values = [2, 1, 0, 1, 6], repeated = true }
      inputs.a = { distribution = "data", values = [3, 1, 2], row = "once" }
      inputs.b = { distribution = "data", values = [-3, -1, -2], row = "once" }
      [formulas]
      mean = "sum_of(n, x) / n"
      paired = "sum_of(n, x * y) / n"
      unpaired = "sum_of(n, x * own) / n"
      tenths = "sum_of(n, 0.1)"
      gap = "a + b")toml";
  const Outcome outcome = simulate(bootstrap, {"run.samples=2e5"});
  EXPECT_TRUE(agrees(outcome["mean"], 4));
  EXPECT_NEAR(outcome["mean"].variance, 10.0 / 5, 0.03);
  EXPECT_TRUE(agrees(outcome["paired"], 68.0 / 5));
  EXPECT_TRUE(agrees(outcome["unpaired"], 4 * 2));
  EXPECT_EQ(outcome["gap"].variance, 0);
  // Added one by one in single precision, they would come to 100958.
  EXPECT_NEAR(simulate(bootstrap, {"run.samples=2", "parameters.n=1e6"})["tenths"].mean, 1e5, 0.01);
  EXPECT_THAT(refusal(bootstrap, {"parameters.n=2.5"}), HasSubstr("a whole number of terms"));
  EXPECT_THAT(refusal(bootstrap, {"inputs.y.values=[1, 2]"}), HasSubstr("shares its row"));
  EXPECT_THAT(refusal(bootstrap, {"correlations.x.own=0.5"}), HasSubstr("takes its ties from its row"));
}

TEST_P(FormulaParts, SumsThatHaveNoMeaningAreRefused) {
  const std::string config = R"toml(model = "formula"
      inputs = { x = { distribution = "normal", repeated = true }, z = { distribution = "normal" } }
      )toml";
  const std::vector<std::pair<std::string, std::string>> refused{
      {"formulas.f = '1 + x'", "x is drawn anew for each term"},
      {"helpers.h = '2 * x'\nformulas.f = 'sum_of(h, z)'", "h is drawn anew for each term"},
      {"formulas.m = 'sum_of(9, x) / 9'\nformulas.v = 'sum_of(9, (x - m)^2)'", "expand it"},
      {"formulas.f = 'sum_of(3, f)'", "cycle: f -> f"},
      {"formulas.f = 'sum_of(x)'", "takes 2 arguments"},
      {"formulas.f = 'sum_of(2, sum_of(2, sum_of(2, sum_of(2, x))))'", "nested 3 deep"},
      {"formulas.f = 'z'\nhelpers.h = 'q'", "helpers.h: unknown name"},
      {"formulas.f = 'z'\ncorrelations.x.z = 0.1", "only one of them is repeated"}};
  for (const auto& [more, message] : refused) EXPECT_THAT(refusal(config + more), HasSubstr(message));
}

TEST_P(FormulaParts, FiveHundredInputsTakeTheirCorrelationsFromAFile) {
  // Those of a chain with 0.9 between neighbours, in a file whose columns run backwards.
  constexpr int size = 500;
  std::string config = "model = 'formula'\n", csv, total = "0";
  for (int i = 0; i < size; ++i) {
    config += fmt::format("inputs.x{} = {{ distribution = 'normal', sd = {} }}\n", i, i == 0 ? 2 : 1);
    csv += fmt::format("x{}{}", size - 1 - i, i + 1 < size ? "," : "\n");
    total += i > 0 ? fmt::format("+x{}", i) : "";
  }
  double variance = 0;
  for (int i = 0; i < size * size; ++i) {
    const double correlation = std::pow(0.9, std::abs(i / size - i % size));
    csv += fmt::format("{:.12g}{}", correlation, (i + 1) % size > 0 ? "," : "\n");
    variance += i / size > 0 && i % size > 0 ? correlation : 0;
  }
  const Folder folder;
  folder.write("c.csv", csv);
  config += fmt::format("correlations.matrix = {{ file = '{}', matrix = true }}\n", (folder / "c.csv").string());
  config +=
      fmt::format("formulas = {{ first = 'x0 * x1', far = 'x499 * x490', band = 'x31 * x33', all = '({})^2' }}", total);
  const Outcome outcome = simulate(config, {"run.samples=20000", "run.precision=single"});
  EXPECT_TRUE(agrees(outcome["first"], 2 * 0.9));
  EXPECT_TRUE(agrees(outcome["far"], std::pow(0.9, 9)));
  EXPECT_TRUE(agrees(outcome["band"], 0.81));
  EXPECT_TRUE(agrees(outcome["all"], variance));
}

TEST_P(FormulaParts, InputsKeepTheirDrawsWhenHundredsFollowThem) {
  const auto with_inputs = [&](int size) {
    const std::array kinds{"distribution = 'normal', mean = 1, sd = 2", "distribution = 'uniform', low = 0, high = 6",
                           "distribution = 'exponential', rate = 0.5"};
    std::string config = "model = 'formula'\n", total = "0";
    for (int i = 0; i < size; ++i) {
      config += fmt::format("inputs.x{} = {{ {} }}\n", i, kinds.at(i % 3));
      total += fmt::format("+x{}", i);
    }
    config +=
        fmt::format("formulas = {{ early = 'x0 * x1 + x2 * x28 - x29', spread = '({} - {})^2' }}", total, 2 * size);
    // With one sample to a stream, the later inputs of a sample do not move the next one's draws.
    return simulate(config, {"run.samples=20000", "rng.samples_per_stream=1"});
  };
  const Outcome few = with_inputs(30), many = with_inputs(300);
  EXPECT_NEAR(many["early"].mean, few["early"].mean, 1e-12);
  EXPECT_TRUE(agrees(many["early"], 1 * 3 + 2 * 3 - 2));
  EXPECT_TRUE(agrees(few["spread"], 10 * (4 + 3 + 4)));
  EXPECT_TRUE(agrees(many["spread"], 100 * (4 + 3 + 4)));
}

TEST_P(FormulaParts, InputsWithoutWidthOrFarInATailAreOrdinary) {
  const Outcome outcome = simulate(R"toml(model = "formula"
      parameters.helpers = 5
      inputs.a = { distribution = "triangular", low = 5, mode = 5, high = 5 }
      inputs.b = { distribution = "pert", low = 5, mode = 5, high = 5 }
      inputs.c = { distribution = "uniform", low = 5, high = 5 }
      inputs.d = { distribution = "truncated_normal", mean = 5, sd = 0 }
      inputs.e = { distribution = "binomial", n = 5, p = 1 }
      inputs.f = { distribution = "bernoulli", p = 0 }
      inputs.far = { distribution = "truncated_normal", mean = 50, sd = 1, low = 3, high = 4 }
      formulas = { fixed = "a + b + c + d + e + f + helpers", tail = "far" })toml");
  EXPECT_EQ(outcome["fixed"].mean, 30);
  EXPECT_EQ(outcome["fixed"].variance, 0);
  EXPECT_TRUE(agrees(outcome["tail"], 3.978281, 1e-6));
}

/// With the weight 2 u, the value u has the density 2 u.
const std::string weighted = R"toml(model = "formula"
    run.samples = 20000
    parameters = { p = 0.81, power = 1 }
    inputs.u = { distribution = "uniform" }
    [tallies]
    fine = { value = "u^power", weight = "2 * u", bins = 400, low = 0.2, high = 1 }
    spectrum = { value = "u", weight = "6 * u", bins = [0, 0.2, 0.5, 1], density = true }
    counts = { value = "u", bins = [0, 0.2, 0.5, 1] }
    decades = { value = "u", bins = 2, low = 0.01, high = 1, log = true }
    [derived]
    high = "quantile(fine, p)"
    shape = "spectrum / sum(spectrum)"
    ratio = "spectrum / counts")toml";

TEST_P(FormulaParts, TalliesAreWeightedAndOutputsAreDerivedFromThem) {
  const Outcome outcome = simulate(weighted, {"run.samples=2e5", "sweep.power=[1, 2]", "output.differences=true"});
  const std::vector<double> middle{0.1, 0.35, 0.75}, width{0.2, 0.3, 0.5};
  for (std::size_t bin = 0; bin < 3; ++bin) {
    EXPECT_TRUE(agrees(outcome.output("spectrum").elements[bin], 6 * middle[bin]));
    EXPECT_TRUE(agrees(outcome.output("shape").elements[bin], 2 * middle[bin]));
    EXPECT_TRUE(agrees(outcome.output("ratio").elements[bin], 6 * middle[bin] / width[bin]));
  }
  EXPECT_TRUE(agrees(outcome.output("decades").elements[0], 0.09));
  EXPECT_TRUE(agrees(outcome["high"], 0.9));
  EXPECT_NEAR(outcome.points[1]["high"].difference.mean, 0.81 - 0.9, 4.5 * outcome.points[1]["high"].difference.error);
  EXPECT_THAT(refusal(weighted, {"derived.high='fine / counts'"}), HasSubstr("the same bins"));
  EXPECT_THAT(refusal(weighted, {"derived.high='quantile(fine, 95)'"}), HasSubstr("between 0 and 1"));
  EXPECT_THAT(refusal(weighted, {"derived.high='sum(p)'"}), HasSubstr("the name of a tally"));
  EXPECT_THAT(refusal(weighted, {"tallies.counts.bins=[1, 0]"}), HasSubstr("tallies.counts.bins"));
}

TEST_P(FormulaParts, WhatIsDerivedFromTalliesCoversItsTruth) {
  expect_coverage(weighted, {"run.samples=6400", "rng.samples_per_stream=100", "tallies.fine.bins=200"}, 400,
                  [](const Outcome& outcome) {
                    return std::vector{holds(outcome["high"], 0.9), holds(outcome.output("shape").elements[1], 0.7),
                                       holds(outcome.output("ratio").elements[2], 9)};
                  });
}

TEST_P(FormulaParts, ADerivedTallyIsInEveryFormat) {
  const Folder folder;
  folder.write("a.toml", weighted);
  const Json results =
      json_of(folder, std::string("mcsim run a.toml --set run.backend=") + GetParam())["points"][0]["results"];
  EXPECT_EQ(results["shape"]["edges"]["u"].dump(), "[0.0,0.2,0.5,1.0]");
  EXPECT_EQ(results["spectrum"]["bin_size"].dump(), "[0.2,0.3,0.5]");
  EXPECT_EQ(json_of(folder, "mcsim show a.h5")["points"][0]["results"], results);
  EXPECT_THAT(folder.shell("mcsim show a.h5 --csv").out, HasSubstr("\nshape,0.35,,0.7"));
  EXPECT_THAT(folder.shell("mcsim show a.h5").out, HasSubstr("shape: 3 bins over u\n"));
}

TEST_P(FormulaParts, OnlyChosenOutputsGetQuantiles) {
  const Settings all{"output.quantiles=[0.3, 0.9]", "output.histogram=true", "run.samples=1e5"};
  const Outcome whole = simulate("european", all),
                chosen = simulate("european", all + Settings{"output.spread_of=['price', 'vega']"});
  const Json of_whole = points_of(whole)[0]["results"], of_chosen = points_of(chosen)[0]["results"];
  EXPECT_EQ(of_chosen["price"], of_whole["price"]);
  EXPECT_EQ(of_chosen["vega"], of_whole["vega"]);
  EXPECT_FALSE(of_chosen["delta"].contains("quantiles"));
  EXPECT_EQ(simulate("european", all + Settings{"output.spread_of=vega"}, Way::recorded)["vega"].histogram.counts,
            whole["vega"].histogram.counts);
  EXPECT_THAT(refusal("european", all + Settings{"output.spread_of=prize"}), HasSubstr("did you mean \"price\""));
  EXPECT_THAT(refusal("european", {"output.spread_of=price"}), HasSubstr("needs quantiles"));
}

}  // namespace
}  // namespace test
