#include "requests.hpp"

#include <fmt/format.h>

#include "../../mc/campaign/invocation.hpp"
#include "../../mc/compile/model_compiler.hpp"
#include "../../mc/file/merge.hpp"
#include "../../mc/file/result_file.hpp"
#include "../../mc/format/seeding_output.hpp"
#include "../../mc/plan/enum_names.hpp"
#include "../../mc/plan/sweep_table.hpp"
#include "../../mc/seeding/family.hpp"
#include "../../mc/settings/fields.hpp"
#include "../../models/models.hpp"
#include "translated_model.hpp"

namespace mc::detail {
namespace {

Setting table_of(std::initializer_list<std::pair<const char*, Setting>> entries) {
  Setting table;
  for (const auto& [key, value] : entries) table.set(key, value);
  return table;
}

Setting lend(const std::string& bytes) {
  return table_of(
      {{"address", Setting::of(reinterpret_cast<std::intptr_t>(bytes.data()))}, {"bytes", Setting::of(bytes.size())}});
}

/// The lines of a request mean nothing to the user.
Setting without_lines(Setting setting) {
  setting.line = 0;
  for (Setting& item : setting.items) item = without_lines(std::move(item));
  return setting;
}

/// The file at `path`, or else the table `config`, with the `changes` made in their order.
Config config_of(const Setting& request) {
  const Setting* path = request.find("path");
  ConfigSource source =
      path != nullptr ? config_in_file(path->text) : ConfigSource{without_lines(part(request, "config"))};
  for (const Setting& change : part(request, "changes").items) source.overrides.push_back({change.key, change});
  return read_config(std::move(source));
}

Catalogue catalogue_of(const Setting& request) {
  const Setting* sampler = request.find("sampler");
  if (sampler == nullptr) return {built_in_models()};
  const auto translated = [sampler](const Config& config, ModelUse use) {
    return translated_model(*sampler, config, use);
  };
  return {.named = {}, .embedded = {}, .translated = translated};
}

Setting about() {
  std::vector<std::string> models;
  for (const NamedModel& model : built_in_models()) models.push_back(model.name);
  return table_of({{"models", Setting::of(models)},
                   {"options", config_with("", {}, false).written},
                   {"version", Setting::of(program_version())},
                   {"nvrtc", Setting::of(nvrtc_major_version())}});
}

Setting sweep_outline(const Sweep& sweep) {
  return table_of(
      {{"keys", Setting::of(sweep.keys)}, {"values", Setting::of(sweep.values)}, {"grid", Setting::of(sweep.grid)}});
}

/// What translating a model depends on.
Setting target(const Setting& request) {
  const Config config = config_of(request);
  const ModelCompiler compiler(ModelCompiler::Source::generated, config.options, false);
  Setting ladder;
  if (tempers(config.options))
    ladder.set(config.options.tempering.parameter, Setting::of(config.options.tempering.values));
  return table_of({{"sweep", sweep_outline(config.sweep)},
                   {"ladder", ladder},
                   {"single", Setting::of(config.single)},
                   {"moved", Setting::of(moved_keys(config.options))},
                   {"indices", Setting::of(finds_indices(config.options))},
                   {"gpu", Setting::of(compiler.for_gpu())},
                   {"compiler", Setting::of(compiler.name())},
                   {"why_cpu", Setting::of(compiler.why_cpu())}});
}

/// For each of the `values` that a parameter has, what a leg or a pilot may move it to.
Setting moves(const Setting& request) {
  const Config config = config_of(request);
  std::vector<std::vector<Setting>> all;
  for (const Setting& value : part(request, "values").items)
    all.push_back(possible_moves(config.options, config.single, value.number(), part(request, "all").integer != 0));
  return Setting::of(all);
}

Setting seeding(const Setting& request) {
  SeedingOptions options;
  Fields fields(&part(request, "options"), "");
  Description d(fields);
  d.choice("generator", options.generator, "", names_of<Generator>());
  d.choice("seeding", options.scheme, "", scheme_names());
  d.choice("backend", options.backend, "", names_of<Backend>());
  d.parameter("seed", options.seed, "");
  d.parameter("streams", options.streams, "");
  d.parameter("draws", options.draws, "");
  fields.finish();
  if (const Setting* given = request.find("words")) {
    options.words = [all = borrowed<u32>(*given), draws = options.draws](u64 stream, u32* words) {
      std::ranges::copy(all.subspan(stream * draws, draws), words);
    };
  }
  const SeedingOutcome outcome{{test_seeding(options)}, {}, ""};
  return table_of({{"json", Setting::of(seeding_json(outcome))}, {"summary", Setting::of(seeding_text(outcome))}});
}

}  // namespace

Setting Conversation::answer(const Setting& request) {
  const std::string& verb = part(request, "do").text;
  if (verb == "about") return about();
  if (verb == "target") return target(request);
  if (verb == "moves") return moves(request);
  if (verb == "seeding") return seeding(request);
  if (verb == "run") return run(request);
  if (verb == "replay") return replay(request);
  if (verb == "text") return text(part(request, "form").text);
  if (verb == "open") return adopt(read_result(part(request, "file").text));
  if (verb == "merge") return adopt(merge_files(read_texts(part(request, "files"), "files")));
  if (verb != "save") throw std::logic_error("there is no request " + verb);
  OutputFile(part(request, "file").text, part(request, "overwrite").integer == 0).write(encode(run_, report_));
  return {};
}

Setting Conversation::watch() {
  const std::lock_guard guard(lock_);
  return table_of({{"samples", Setting::of(progress_.samples)},
                   {"fraction", Setting::of(progress_.fraction)},
                   {"estimate", Setting::of(progress_.samples > 0 ? with_error(progress_.mean, progress_.error) : "")},
                   {"saving", Setting::of(saving_)},
                   {"notes", Setting::of(notes_)},
                   {"troubles", Setting::of(troubles_)}});
}

Setting Conversation::run(const Setting& request) {
  Storage storage;
  std::string file;
  Fields fields(&part(request, "storage"), "");
  Description d(fields);
  d.parameter("file", file, "");
  d.parameter("resume", storage.resume, "");
  d.parameter("overwrite", storage.overwrite, "");
  d.parameter("shard", storage.shard, "");
  d.parameter("shards", storage.shards, "");
  storage.file = file;

  const auto add_to = [this](std::vector<std::string>& list) {
    return [this, &list](const std::string& sentence) {
      const std::lock_guard guard(lock_);
      list.push_back(sentence);
    };
  };
  const auto progress = [this](const Progress& now) {
    const std::lock_guard guard(lock_);
    progress_ = now;
    return true;
  };
  const auto saving = [this](bool now) {
    const std::lock_guard guard(lock_);
    saving_ = now;
  };
  Invocation invocation(config_of(request), catalogue_of(request), storage,
                        {progress, add_to(notes_), add_to(troubles_)});
  // Python may have stopped waiting for the compiler, and would not expect a file to be written later.
  if (interrupt_) throw Error("the run was interrupted before it began");
  Ending ending = invocation.complete(&interrupt_, {.enlist = {}, .saving = saving});
  report_ = std::move(ending.report);
  run_ = std::move(invocation.simulation()).take_run();
  Setting reply = outline();
  if (ending.failure) reply.set("failure", Setting::of(*ending.failure));
  return reply;
}

/// Lends the sample's variates, each as a whole number and a real one. A chain's are all those since it began.
Setting Conversation::replay(const Setting& request) {
  const Config config = config_of(request);
  if (config.random_seed) throw InputError("rng.seed", "is \"random\"; give the seed that the results have");
  if (tempers(config.options))
    throw InputError("tempering", "exchanges states between rungs, which Python cannot replay");
  Hardware hardware;
  Simulation simulation(plan_config(catalogue_of(request), config, ModelUse::trace).planner, hardware);
  simulation.take_stages();
  const Plan& plan = simulation.plan();
  const auto number_below = [&](const char* key, u64 end) {
    return read_whole(part(request, key), key, between(0, static_cast<double>(end - 1)));
  };
  lent_.clear();
  const auto listen = [&](Heard what, u64 whole, double real) {
    if (what != Heard::variate) return;
    lent_.append(reinterpret_cast<const char*>(&whole), sizeof whole);
    lent_.append(reinterpret_cast<const char*>(&real), sizeof real);
  };
  const std::size_t point = number_below("point", plan.points.size());
  const ReplayedSample replayed =
      simulation.replay(point, number_below("sample", plan.options.samples), listen, plan.chain());
  Setting moved;
  if (const std::optional<Move> move = plan.move_at(point)) moved.set(move->key, move->value);
  return table_of({{"variates", lend(lent_)},
                   {"point", Setting::of(point % plan.sweep.size())},
                   {"moved", moved},
                   {"steps_before", Setting::of(replayed.place.before)},
                   {"warmup", Setting::of(plan.options.warmup)},
                   {"thin", Setting::of(plan.options.thin)},
                   {"max_steps", Setting::of(plan.options.max_steps)}});
}

Setting Conversation::adopt(Run run) {
  report_ = estimate(run);
  run_ = std::move(run);
  return outline();
}

/// What is needed before the JSON, or is not in it.
Setting Conversation::outline() const {
  std::vector<Setting> warnings;
  warnings.reserve(report_.warnings.size());
  for (const Warning& warning : report_.warnings)
    warnings.push_back(table_of({{"code", Setting::of(warning.code)}, {"text", Setting::of(warning.text)}}));
  return table_of({{"sweep", sweep_outline(run_.plan.sweep)},
                   {"headline", Setting::of(headline(run_))},
                   {"warnings", Setting::of(warnings)},
                   {"samples", Setting::of(samples_of(run_))}});
}

Setting Conversation::text(const std::string& form) {
  if (form == "json") {
    lent_ = json_text(run_, report_);
  } else if (form == "csv") {
    lent_ = csv_text(run_, report_);
  } else {
    lent_ = summary_text(run_, report_,
                         {.for_rows = "to_pandas() has them all", .for_bins = "to_pandas() has each point's bins"});
  }
  return lend(lent_);
}

}  // namespace mc::detail
