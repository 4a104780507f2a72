// Ranges by step and of whole numbers, and which point of a sweep is best.
#include "../../mc/config/config.hpp"
#include "../support/command.hpp"

namespace test {
namespace {

using testing::HasSubstr;

ON_EACH_BACKEND(SweepChoices);

std::string swept(const std::string& range) {
  return mc::detail::Setting::of(config_of("pi", {"sweep.a=" + range}).sweep.values[0]).to_string();
}

TEST_P(SweepChoices, ARangeMayHaveAStep) {
  EXPECT_EQ(swept("{ from = 0.1, to = 0.3, step = 0.05 }"), "[0.1, 0.15, 0.2, 0.25, 0.3]");
  EXPECT_EQ(swept("{ from = 0.2, to = -0.15, step = -0.1 }"), "[0.2, 0.1, 0.0, -0.1]");
  EXPECT_EQ(swept("{ from = 1, to = 1.5, step = 1 }"), "[1.0]");
  for (const std::string step : {"0", "-1", "1, points = 3", "1, log = true"})
    EXPECT_THAT(refusal("european", {"sweep.spot={ from = 1, to = 2, step = " + step + " }"}),
                HasSubstr("sweep.spot.step"));
  EXPECT_THAT(refusal("european", {"sweep.spot={ from = 1, to = 2, step = 1e-300 }"}),
              HasSubstr("the limit is 100000"));
}

TEST_P(SweepChoices, ALogarithmicRangeOfWholeNumbersIsRounded) {
  EXPECT_EQ(swept("{ from = 1, to = 10, points = 7, log = true, whole = true }"), "[1.0, 2.0, 3.0, 5.0, 7.0, 10.0]");
  const std::string range = "={ from = 1, to = 10, points = 7, log = true }";
  const Json points = points_of(simulate("asian", {"run.samples=10", "sweep.steps" + range, "sweep.spot" + range}));
  ASSERT_EQ(points.size(), 6 * 7);
  EXPECT_EQ(points[3 * 7]["parameters"]["steps"], 5);
  EXPECT_NEAR(points[3]["parameters"]["spot"].get<double>(), std::sqrt(10), 1e-13);
}

/// The newsvendor: the cost is least at the demand's 3/4 quantile.
const std::string newsvendor = R"toml(model = "formula"
    run.samples = 6400
    rng.samples_per_stream = 100
    parameters.stock = 0
    inputs.demand = { distribution = "uniform", high = 100 }
    formulas.cost = "max(stock - demand, 3 * (demand - stock))"
    sweep.stock = { from = 60, to = 90, step = 1 }
    output.minimize = "cost")toml";

TEST_P(SweepChoices, TheTrueBestIsAmongTheContendersAndGapsArePaired) {
  const auto cost = [](double stock) { return (stock * stock + 3 * (100 - stock) * (100 - stock)) / 200; };
  expect_coverage(newsvendor, {}, 100, [&](const Outcome& outcome) {
    const auto best =
        std::ranges::find_if(outcome.points, [](const mc::Result& point) { return point["cost"].standing.best; });
    const mc::Estimate::Standing& last = outcome.points.back()["cost"].standing;
    EXPECT_FALSE(last.may_be_best || outcome.points.front()["cost"].standing.may_be_best);
    EXPECT_NEAR(last.behind.mean, cost(90) - cost(60.0 + static_cast<double>(best - outcome.points.begin())),
                4.5 * last.behind.error);
    EXPECT_LT(5 * outcome.points[14]["cost"].standing.behind.error, outcome.points[14]["cost"].error * 2);
    return std::vector{outcome.points[15]["cost"].standing.may_be_best};
  });
  EXPECT_THAT(refusal(newsvendor, {"output.maximize=cost"}), HasSubstr("not both"));
  EXPECT_THAT(refusal("european", {"output.maximize=price"}), HasSubstr("needs a [sweep]"));
  EXPECT_THAT(refusal("reactions", {"output.maximize=X"}), HasSubstr("a scalar output"));
}

TEST(BestPoint, IsInEveryFormatAndMayBeAskedOfAFinishedRun) {
  const Folder folder;
  folder.write("a.toml", "model = 'european'\nrun.samples = 1e5\nsweep.strike = [110, 90, 100]");
  ASSERT_TRUE(ends(folder.shell("mcsim run a.toml && mcsim run a.toml --resume --set output.maximize=price"), 0));
  const Json json = json_of(folder, "mcsim show a.h5");
  EXPECT_EQ(json["best"].dump(), R"({"output":"price","point":1,"contenders":[1]})");
  EXPECT_NEAR(json["points"][2]["results"]["price"]["behind_best"]["mean"].get<double>(), 16.699448 - 10.450584, 0.07);
  EXPECT_THAT(folder.shell("mcsim show a.h5").out,
              HasSubstr("price is greatest at strike = 90; at 95% confidence every other"));
  EXPECT_THAT(folder.shell("mcsim show a.h5 --csv").out,
              HasSubstr(",doubts,behind_best,behind_best_stderr,may_be_best\n"));
}

}  // namespace
}  // namespace test
