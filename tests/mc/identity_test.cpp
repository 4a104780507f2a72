// Which options keep two runs from being added, and how a stored plan may grow.
#include "../../mc/file/identity.hpp"

#include <set>

#include "../../mc/campaign/catalogue.hpp"
#include "../../mc/config/toml.hpp"
#include "../../mc/file/result_file.hpp"
#include "../../mc/file/run_text.hpp"
#include "../../mc/plan/enum_names.hpp"
#include "../../mc/run/simulation.hpp"
#include "../importance/cases.hpp"

namespace test {
namespace {

namespace detail = mc::detail;
using testing::HasSubstr;

enum class Effect {
  /// A stream adds something else to the sums, so the runs must be kept apart.
  changes_sums,
  /// The sums are the same to the last bit.
  none,
  /// It picks the streams, or the hardware, and the runs' sums may still be added.
  picks_work
};

struct Classed {
  std::string key, value;
  Effect effect;
  /// A model and settings with which the key matters.
  std::string model = "european";
  Settings base{};
};

const Settings indexed{"sensitivity={ outputs = 'price', groups.a = 0 }"};

const std::vector<Classed> classed_keys{
    {"run.samples", "512", Effect::picks_work},
    {"run.backend", "auto", Effect::picks_work},
    {"run.arithmetic", "portable", Effect::changes_sums,
     "model = 'formula'\ninputs.x.distribution = 'normal'\nformulas.f = 'erfc(x)'"},
    {"run.rel_error", "1e-9", Effect::none},
    {"run.abs_error", "1e-9", Effect::none},
    {"run.watch", "price", Effect::none, "european", {"run.rel_error=1e-9"}},
    {"run.time_limit", "1h", Effect::none},
    {"run.antithetic", "true", Effect::changes_sums},
    {"run.control", "true", Effect::changes_sums},
    {"run.replicates", "64", Effect::changes_sums, "european", {"rng.generator=sobol"}},
    {"run.replicates", "64", Effect::none},
    {"run.chains", "4", Effect::changes_sums, "autoregressive"},
    {"run.chains", "4", Effect::none},
    {"run.warmup", "3", Effect::changes_sums, "autoregressive"},
    {"run.warmup", "3", Effect::none, "geometric"},
    {"run.thin", "3", Effect::changes_sums, "autoregressive"},
    {"run.thin", "3", Effect::none, "geometric"},
    {"output.keep_chains", "2", Effect::none, "autoregressive", {"output.keep_samples=1"}},
    {"run.max_steps", "2", Effect::changes_sums, "geometric"},
    {"run.max_steps", "2", Effect::none, "autoregressive"},
    {"run.on_nonfinite", "stop", Effect::changes_sums, "scripted", {"parameters.bad=[3]", "run.on_nonfinite=skip"}},
    {"run.threads", "3", Effect::none},
    {"run.devices", "[0]", Effect::none},
    {"run.block_size", "64", Effect::none},
    {"run.blocks", "5", Effect::none},
    {"run.precision", "single", Effect::changes_sums},
    {"run.checkpoint_every", "1s", Effect::none},
    {"rng.generator", "xorwow", Effect::changes_sums},
    {"rng.seeding", "seed", Effect::changes_sums},
    {"rng.seed", "2", Effect::picks_work},
    {"rng.samples_per_stream", "8", Effect::changes_sums},
    {"rng.common", "false", Effect::changes_sums, "european", {"sweep.strike=[90, 100]"}},
    {"output.quantiles", "[0.9]", Effect::none, "european", {"output.histogram=true"}},
    {"output.quantiles", "[0.9]", Effect::changes_sums},
    {"output.histogram", "true", Effect::none, "european", {"output.quantiles=[0.9]"}},
    {"output.histogram", "true", Effect::changes_sums},
    {"output.expected_shortfall", "[0.9]", Effect::none, "european", {"output.histogram=true"}},
    {"output.shortest_interval", "0.9", Effect::none, "european", {"output.quantiles=[0.9]"}},
    {"output.covariance", "true", Effect::changes_sums, "scripted"},
    {"output.keep_samples", "3", Effect::none},
    {"output.differences", "true", Effect::none, "european", {"sweep.strike=[90, 100]"}},
    {"output.spread_of", "vega", Effect::changes_sums, "european", {"output.histogram=true"}},
    {"output.minimize", "price", Effect::none, "european", {"sweep.strike=[90, 100]"}},
    {"output.maximize", "price", Effect::none, "european", {"sweep.strike=[90, 100]"}},
    {"output.file", "a.h5", Effect::none},
    {"importance.output", "price", Effect::changes_sums},
    {"importance.score", "g", Effect::changes_sums, tail_config(), {"parameters.b=1", "importance.score=''"}},
    {"importance.pilot", "2e4", Effect::changes_sums, "european", {"importance.output=price"}},
    {"derivatives.parameters", "spot", Effect::changes_sums},
    {"derivatives.second", "spot", Effect::changes_sums, "european", {"derivatives.parameters=rate"}},
    {"derivatives.outputs", "price", Effect::changes_sums, "european", {"derivatives.parameters=spot"}},
    {"sensitivity.outputs", "vega", Effect::changes_sums, "european", indexed},
    {"sensitivity.groups", "{ a = 0, b = '1-' }", Effect::changes_sums, "heston", indexed},
    {"sensitivity.replicates", "16", Effect::changes_sums, "european", indexed + Settings{"rng.generator=sobol"}},
    {"extrapolate.parameter", "steps", Effect::changes_sums, "asian"},
    {"extrapolate.order", "2", Effect::none, "asian", {"extrapolate.parameter=steps"}},
    {"extrapolate.levels", "4", Effect::changes_sums, "asian", {"extrapolate.parameter=steps"}}};

struct Ran {
  detail::Plan plan;
  /// Empty if the run failed.
  std::vector<std::uint64_t> sums;
};

Ran run_briefly(const std::string& model, const Settings& settings) {
  const Settings small{"run.samples=256", "run.backend=cpu", "rng.samples_per_stream=4"};
  detail::Hardware hardware;
  detail::Simulation simulation(plan_config(catalogue(), config_of(model, small + settings)).planner, hardware);
  Ran ran{simulation.plan(), {}};
  try {
    simulation.advance();
  } catch (const detail::NonfiniteSample&) {
    return ran;
  }
  for (const detail::Partial& partial : simulation.run().partials) partial.write(ran.sums);
  return ran;
}

TEST(OptionClasses, EveryKeyHasOne) {
  std::set<std::string> keys, classed;
  for (const detail::Setting& table : detail::config_with("", {}, false).written.items) {
    for (const detail::Setting& item : table.items) keys.insert(table.key + "." + item.key);
  }
  for (const Classed& row : classed_keys) classed.insert(row.key);
  EXPECT_EQ(classed, keys) << "give a new key a row in classed_keys";
}

TEST(OptionClasses, EveryOptionIsAKey) {
  // This stops compiling when Options gains a member. Name it here, and in mc/plan/option_fields.cpp.
  [[maybe_unused]] const auto [samples, seed, generator, seeding, backend, rel_error, abs_error, watch, time_limit,
                               antithetic, control, replicates, chains, warmup, max_steps, on_nonfinite, quantiles,
                               histogram, covariance, keep_samples, samples_per_stream, threads, devices, block_size,
                               blocks, progress, common, differences, expected_shortfall, shortest_interval, spread_of,
                               minimize, maximize, importance, derivatives, sensitivity, extrapolate, thin, keep_chains,
                               tempering, arithmetic] = mc::Options();
  [[maybe_unused]] const auto [output, score, pilot] = importance;
  [[maybe_unused]] const auto [parameters, second, differentiated] = derivatives;
  [[maybe_unused]] const auto [split, groups, own_replicates] = sensitivity;
  [[maybe_unused]] const auto [parameter, order, levels] = extrapolate;
  // These two are one key of the user's.
  [[maybe_unused]] const auto [tempered, values] = tempering;
  constexpr std::size_t members = 36 + 4 * 3;
  std::size_t keys = 0;
  for (const detail::Setting& table : detail::config_with("", {}, false).written.items) keys += table.items.size();
  // `progress` has no key, and precision, checkpoint_every and file have no member.
  EXPECT_EQ(keys, members - 1 + 3);
}

TEST(OptionClasses, AreTrueOfTheSums) {
  for (const Classed& row : classed_keys) {
    SCOPED_TRACE(row.key + " with " + row.model);
    const Ran was = run_briefly(row.model, row.base);
    const Ran is = run_briefly(row.model, row.base + Settings{row.key + "=" + row.value});
    ASSERT_FALSE(was.sums.empty());
    const std::string difference = plan_difference(was.plan, is.plan);
    if (row.effect == Effect::changes_sums) {
      // A plain run has no table for a method at all.
      const std::string table = row.key.substr(0, row.key.find('.'));
      const std::string named = resolved_config(was.plan, true).find(table) == nullptr ? table : row.key;
      EXPECT_THAT(difference, HasSubstr(named == "output.quantiles" ? "output.histogram" : named));
    } else {
      EXPECT_EQ(difference, "");
    }
    if (row.effect == Effect::picks_work) continue;
    EXPECT_EQ(was.sums == is.sums, row.effect == Effect::none);
  }
}

/// The text of a fixture's run, as the release wrote it.
std::string released_text(const std::string& name) {
  return detail::h5::Reader(read(source_folder() / "tests/fixtures" / name)).text("/checkpoint/run");
}

TEST(StoredPlans, MayLackLaterFieldsButNoneOfTheFirst) {
  const std::string released = released_text("v1_sample.h5");
  ASSERT_THAT(released, testing::Not(HasSubstr("fingerprint")));
  detail::Run run = detail::read_run(released);
  EXPECT_TRUE(run.plan.fingerprint.empty());
  run.plan.fingerprint = {1.5, 2};
  EXPECT_EQ(detail::read_run(write_run(run)).plan.fingerprint, run.plan.fingerprint);

  detail::Setting root = detail::parse_toml(released, "");
  root.set_path("plan.from_a_later_release", detail::Setting::of(1));
  EXPECT_EQ(detail::read_run(write_toml(root)).plan.model, "asian");
  for (detail::Setting& table : root.items)
    std::erase_if(table.items, [](const detail::Setting& item) { return item.key == "values"; });
  EXPECT_THROW(detail::read_run(write_toml(root)), mc::InputError);
}

TEST(StoredPlans, OfAModelFileMayHoldTheBuiltInHeadersThatItIncluded) {
  detail::Plan now = detail::read_run(released_text("v1_sample.h5")).plan;
  now.source = "#include <models/option.hpp>\n";
  detail::Plan released = now;
  released.source += "// option.hpp\n" + read(source_folder() / "tests/fixtures/v1_option_header.txt");
  EXPECT_EQ(plan_difference(released, now), "");
  released.source += "// own.hpp\n";
  EXPECT_THAT(plan_difference(released, now), HasSubstr("source has changed"));
}

TEST(StoredPlans, KeepTheCodesOfWarningsWhateverTheirWords) {
  detail::Run run = detail::read_run(released_text("v1_sample.h5"));
  run.warnings = {{detail::codes::gaps, "reworded"}};
  EXPECT_EQ(detail::read_run(write_run(run)).warnings.at(0).code, detail::codes::gaps);

  // The release kept only the sentences.
  detail::Setting root = detail::parse_toml(released_text("v1_sample.h5"), "");
  root.set_path("state.warnings", detail::Setting::of(std::vector{"there are gaps: streams 3 to 5 are missing"}));
  EXPECT_EQ(detail::read_run(write_toml(root)).warnings.at(0).code, detail::codes::gaps);
}

TEST(StoredPlans, KeepLogarithmicHistogramsAndRefuseUnknownKinds) {
  detail::Setting root = detail::parse_toml(released_text("v1_chain.h5"), "");
  root.set_path("plan.kind", detail::Setting::of(detail::names_of<detail::Kind>().size()));
  EXPECT_THROW(detail::read_run(write_toml(root)), mc::InputError);

  const Ran ran = run_briefly("european", {"output.histogram=true"});
  detail::Run run;
  run.plan = ran.plan;
  run.plan.points[0].histogram_cores.front() = {.low = -3, .width = 0.25, .logarithmic = true};
  EXPECT_THAT(write_run(run), HasSubstr("histogram_cores = [-3.0, -0.25"));
  EXPECT_EQ(detail::read_run(write_run(run)).plan.points[0].histogram_cores, run.plan.points[0].histogram_cores);
}

}  // namespace
}  // namespace test
