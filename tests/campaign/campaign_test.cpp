// Running configs from C++, with checkpoints, shards and an observer.
#include <mc/models.hpp>

#include "../../mc/file/result_file.hpp"
#include "../../mc/system/output_file.hpp"
#include "../support/steps.hpp"
#include "models.hpp"

namespace test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

ON_EACH_BACKEND(Configs);

TEST_P(Configs, GiveTheCommandsBitsFromAFileATextOrAName) {
  const Folder folder;
  const std::string backend = GetParam();
  const std::string config = "model = 'european'\nrun.samples = 30001\nrun.backend = '" + backend + "'\n";
  folder.write("a.toml", config + "sweep.strike = [90, 110]");
  const auto expected = bits_in(json_of(folder, "mcsim run a.toml"), "price");
  const auto models = mc::built_in_models();
  EXPECT_EQ(bits_of(mc::Campaign::from_file(folder / "a.toml", models).run()), expected);
  EXPECT_EQ(bits_of(mc::Campaign::from_text(config, models).set("sweep.strike", {90, 110}).run()), expected);
  const mc::ResultSet named = mc::Campaign::from_name("european", models, {.samples = 30'001})
                                  .set("run.backend", backend)
                                  .set("sweep.strike", std::vector{90.0, 110.0})
                                  .run();
  EXPECT_EQ(bits_of(named), expected);
  EXPECT_EQ(named[0].backend, backend);
  EXPECT_THAT(folder.names(), ElementsAre("a.h5", "a.toml")) << "the library writes no file unasked";
}

TEST_P(Configs, CompileFormulasAndModelFilesWithNoListOfModels) {
  const std::string backend = GetParam();
  const mc::ResultSet formula = mc::Campaign::from_text("model = 'formula'\ninputs.z.distribution = 'normal'")
                                    .set("formulas.y", "exp(z)")
                                    .set("run.backend", backend)
                                    .run();
  EXPECT_TRUE(agrees(formula[0]["y"], std::exp(0.5)));
  const mc::ResultSet file = mc::Campaign::from_name(source_folder() / "configs/shuffle.hpp", {}, {.samples = 100'000})
                                 .set("parameters.cards", 3)
                                 .set("run.backend", backend)
                                 .run();
  EXPECT_TRUE(agrees(file[0]["cycles"], 1 + 1.0 / 2 + 1.0 / 3));
}

class Campaigns : public testing::Test {
 protected:
  static mc::Campaign with_samples(std::uint64_t samples, const UniformPower& model = {}) {
    return mc::Campaign::from_model(model, {.samples = samples});
  }
  Folder folder;
  const mc::Storage resumed{.file = folder / "a.h5", .resume = true};
};

TEST_F(Campaigns, CheckpointStopAndResumeToTheBitsOfOneRun) {
  // It stops only once it has seen a checkpoint that another reader can load.
  std::uint64_t checkpointed = 0;
  const auto until_checkpoint = [&](const mc::Progress& /*progress*/) {
    if (exists(resumed.file)) checkpointed = mc::load(resumed.file)[0].samples;
    return checkpointed == 0;
  };
  const mc::ResultSet stopped =
      with_samples(1'000'000'000'000).set("run.checkpoint_every", "1ms").run(resumed, {.progress = until_checkpoint});
  EXPECT_EQ(stopped[0].stop_reason, mc::StopReason::interrupted);
  EXPECT_GT(stopped[0].samples, checkpointed);
  EXPECT_EQ(bits_of(mc::load(resumed.file)), bits_of(stopped));

  std::vector<std::string> notes;
  const std::uint64_t samples = stopped[0].samples + 12'345;
  const mc::ResultSet whole =
      with_samples(samples).run(resumed, {.note = [&](const auto& note) { notes.push_back(note); }});
  EXPECT_THAT(notes, testing::Contains(HasSubstr("already has")));
  EXPECT_EQ(whole[0].stop_reason, mc::StopReason::samples);
  const mc::Result alone = mc::run(UniformPower{}, {.samples = samples});
  EXPECT_THAT(bits_of(whole), ElementsAre(alone.mean(), alone.error()));
}

TEST_F(Campaigns, LengthenChainsAndMergeTheirShards) {
  const auto chains = [](std::uint64_t samples, double rho = 0.8) {
    return mc::Campaign::from_model(Autoregressive{.rho = rho}, {.samples = samples, .chains = 10, .warmup = 20});
  };
  mc::Campaign sharded = chains(1000);
  sharded.set("output.file", (folder / "a.h5").string());
  for (const std::uint64_t shard : {0, 1}) sharded.run({.shard = shard, .shards = 2});
  mc::save(mc::merge({folder / "a.shard-1-of-2.h5", folder / "a.shard-0-of-2.h5"}), resumed.file);
  EXPECT_THAT(refusal_of([&] { chains(3000, 0.7).run(resumed); }), HasSubstr("parameters.rho was 0.8 and is now 0.7"));
  EXPECT_EQ(bits_of(chains(3000).run(resumed)), bits_of(chains(3000).run()));
}

TEST_F(Campaigns, KeepTheWarningOfAShardThatBeganOnAnotherBuild) {
  const std::filesystem::path first = folder / "first.h5", second = folder / "second.h5";
  with_samples(100'000).run({.file = first, .shard = 0, .shards = 2});
  with_samples(100'000).run({.file = second, .shard = 1, .shards = 2});
  const auto warns_of_builds = testing::Contains(HasSubstr("different back ends, builds or processors"));
  EXPECT_THAT(mc::merge({first, second}).warnings, testing::Not(warns_of_builds));

  mc::detail::Run shard = mc::detail::read_result(first);
  shard.warnings.push_back({mc::detail::codes::mixed_builds, "this run began on another back end"});
  mc::detail::OutputFile(first, false).write(mc::detail::encode(shard, mc::detail::estimate(shard)));
  EXPECT_THAT(mc::merge({first, second}).warnings, warns_of_builds);
  EXPECT_THAT(mc::merge({second, first}).warnings, warns_of_builds);
}

TEST_F(Campaigns, MergeWithAFileThatStoredItsCompilersHeaders) {
  const std::filesystem::path first = folder / "first.h5", second = folder / "second.h5";
  std::filesystem::copy(source_folder() / "tests/fixtures/v4_posterior_0.h5", first);
  std::filesystem::copy(source_folder() / "tests/fixtures/v4_posterior_1.h5", second);
  const auto add_to_source = [&](const std::string& text) {
    mc::detail::Run shard = mc::detail::read_result(first);
    shard.plan.source.insert(0, text);
    mc::detail::OutputFile(first, false).write(mc::detail::encode(shard, mc::detail::estimate(shard)));
  };
  add_to_source("// limits.h\n/* Copyright */\n// syslimits.h\n#undef _GCC_NEXT_LIMITS_H\n");
  EXPECT_EQ(mc::merge({first, second})[0].samples, 2400);
  add_to_source("// limits.h\nconstexpr double speed_limit = 30;\n");
  EXPECT_THAT(refusal_of([&] { mc::merge({first, second}); }), HasSubstr("source has changed"));
}

TEST_F(Campaigns, MergePilotsThatDifferByRoundingButNoMore) {
  const std::filesystem::path first = folder / "first.h5", second = folder / "second.h5";
  const mc::Campaign indices = mc::Campaign::from_text(R"(model = "formula"
      run.samples = 2e4
      inputs = { a.distribution = "normal", b.distribution = "normal" }
      formulas.y = "1e12 + a + b"
      sensitivity.outputs = "y")");
  indices.run({.file = first, .shard = 0, .shards = 2});
  indices.run({.file = second, .shard = 1, .shards = 2});
  const auto rescale_first = [&](double factor) {
    mc::detail::Run shard = mc::detail::read_result(first);
    shard.plan.points.at(0).centrings.at(0).scale *= factor;
    mc::detail::OutputFile(first, false).write(mc::detail::encode(shard, mc::detail::estimate(shard)));
  };
  rescale_first(1 + 1e-14);
  EXPECT_EQ(mc::merge({first, second})[0].samples, 20'000);
  rescale_first(2);
  EXPECT_THAT(refusal_of([&] { mc::merge({first, second}); }), HasSubstr("centred the outputs differently"));
}

TEST_F(Campaigns, RefuseToResumeAnEmbeddedModelThatHasChanged) {
  with_samples(1000).run(resumed);
  const std::string before = read(resumed.file);
  EXPECT_THAT(refusal_of([&] { with_samples(2000, {.scale = 1.000001}).run(resumed); }),
              HasSubstr("its code or its data have changed"));
  EXPECT_TRUE(read(resumed.file) == before);
}

TEST_F(Campaigns, AreValuesAndPrintNothing) {
  const mc::Campaign plain = with_samples(1000);
  mc::Campaign changed = plain;
  changed.set("parameters.q", 5).set("parameters.q", 7).set("rng.seed", "random");
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  const mc::ResultSet first = plain.run(), second = changed.run();
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "");
  EXPECT_EQ(std::pair(first.parameter(0, "q"), second.parameter(0, "q")), std::pair(2.0, 7.0));
  EXPECT_EQ(bits_of(changed.set("rng.seed", second.seed).run()), bits_of(second));
}

TEST_F(Campaigns, TakeTheLatestValueOfAKey) {
  mc::Campaign campaign = mc::Campaign::from_name("reactions", mc::built_in_models(), {.samples = 2});
  campaign.set("parameters.times", {1, 2}).set("parameters.times[0]", 0.5).set("run.backend", std::string_view("cpu"));
  EXPECT_EQ(campaign.run().parameter(0, "times[0]"), 0.5);
  EXPECT_EQ(campaign.set("parameters.times", {3, 4}).run().parameter(0, "times[0]"), 3);
}

TEST_F(Campaigns, HandOverTheResultsThatCannotBeWritten) {
  create_directory(folder / "gone");
  std::string trouble;
  const auto remove_folder = [&](const mc::Progress& /*progress*/) {
    remove_all(folder / "gone");
    return true;
  };
  try {
    with_samples(100'000)
        .set("run.checkpoint_every", 1e-9)
        .run({.file = folder / "gone/a.h5"},
             {.progress = remove_folder, .trouble = [&](const auto& text) { trouble = text; }});
    ADD_FAILURE() << "it wrote the file";
  } catch (const mc::SaveError& error) {
    EXPECT_EQ(bits_of(error.results()), bits_of(with_samples(100'000).run()));
  }
  EXPECT_THAT(trouble, HasSubstr("a checkpoint failed"));
}

TEST_F(Campaigns, NameTheKeyAndItsLineButNoFlag) {
  try {
    mc::Campaign::from_text("model = 'formula'\n[run]\nsamples = 0").run();
    ADD_FAILURE() << "it ran";
  } catch (const mc::InputError& error) {
    EXPECT_THAT(error.what(), testing::StartsWith("config:3: run.samples: must be"));
    EXPECT_EQ(error.key(), "run.samples");
  }

  with_samples(1000).run(resumed);
  folder.write("a.toml", "model = 'pi'");
  for (const auto& [name, steps] : {std::pair{"short.h5", 1}, {"long.h5", 2}}) {
    mc::Campaign::from_model(Autoregressive{}, {.samples = 1, .chains = 1, .warmup = 0})
        .set("run.samples", steps)
        .set("rng.seed", steps)
        .run({.file = folder / name});
  }
  const mc::detail::OutputFile held(folder / "held.h5", false);
  const std::vector<std::pair<std::function<void()>, std::string>> cases{
      {[&] { with_samples(1).set("run.sampels", 1).run(); }, "run.sampels: unknown key"},
      {[&] { with_samples(1).set("run.precision", "single").run(); }, "run.precision: is fixed"},
      {[&] { with_samples(1).set("rng.seed", 2).run(resumed); }, "cannot resume"},
      {[&] { with_samples(1).run({.resume = true}); }, "a run needs a file"},
      {[&] { with_samples(1).run({.file = resumed.file, .resume = true, .overwrite = true}); }, "a run cannot both"},
      {[&] { with_samples(1).run({.shard = 2, .shards = 2}); }, "there is no shard 2 of 2"},
      {[&] { with_samples(1).run({.file = folder / "held.h5"}); }, "another run is writing"},
      {[&] { mc::Campaign::from_file(folder / "a.toml").run({.file = folder / "a.toml"}); },
       "the result would replace"},
      {[&] { mc::Campaign::from_name("asian").run(); }, "model: unknown model"},
      {[&] {
         mc::merge({folder / "short.h5", folder / "long.h5"});
       },
       (folder / "short.h5").string() + " and"},
      {[&] { mc::merge({}); }, "these files hold no samples"}};
  for (const auto& [call, beginning] : cases) {
    const std::string message = refusal_of(call);
    EXPECT_THAT(message, testing::StartsWith(beginning));
    EXPECT_THAT(message, testing::Not(testing::ContainsRegex("(^|[ `])--?[a-z]")));
  }
}

}  // namespace
}  // namespace test
