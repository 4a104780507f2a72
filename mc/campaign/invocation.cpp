#include "invocation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "../file/result_file.hpp"
#include "../system/remedy.hpp"

namespace mc::detail {
namespace {

namespace fs = std::filesystem;

constexpr u64 most_shards = 1'000'000;

/// A file that the caller names is used as it is. The config's is told apart for each shard.
fs::path result_path(const Config& config, const Storage& storage) {
  if (!storage.file.empty()) return storage.file;
  fs::path path = config.output_file;
  if (path.empty() || storage.shards == 0) return path;
  return path.replace_extension(
      fmt::format(".shard-{}-of-{}{}", storage.shard, storage.shards, path.extension().string()));
}

/// What changes when a run goes on.
auto progress_of(const Run& run) {
  const auto looked_at =
      std::ranges::count_if(run.plan.points, [](const PlanPoint& point) { return !point.sobol_looks.empty(); });
  return std::tuple(samples_of(run), run.steps, run.stop_reason, run.goal_missed, looked_at, run.plan.traits.size(),
                    run.plan.stages_left, run.plan.pilot.points_left, run.plan.pilot.units, run.plan.legs.spent);
}

}  // namespace

Invocation::Invocation(Config config, const Catalogue& catalogue, const Storage& storage, Observer observer, Mode mode)
    : config_(std::move(config)), observer_(std::move(observer)), path_(result_path(config_, storage)) {
  try {
    check_storage(storage);
    prepare(catalogue, storage, mode);
  } catch (const InputError& error) {
    if (error.key().empty()) throw;
    throw config_.located(error);
  }
}

void Invocation::check_storage(const Storage& storage) const {
  if (storage.resume && storage.overwrite) throw InputError("a run cannot both resume its file and overwrite it");
  if (storage.resume && path_.empty()) throw InputError("a run needs a file to resume from");
  if (storage.shards > most_shards)
    throw InputError(fmt::format("there may be {} shards, not {}", most_shards, storage.shards));
  if (storage.shard >= std::max<u64>(storage.shards, 1))
    throw InputError(fmt::format("there is no shard {} of {}; they count from 0", storage.shard, storage.shards));
  const Options& options = config_.options;
  if (storage.shards > 0 && has_goal(options)) {
    throw InputError(options.rel_error > 0 ? "run.rel_error" : "run.abs_error",
                     "a shard cannot know the whole run's error; set this to 0, and give samples alone");
  }
  if (storage.shards > 0 && config_.random_seed)
    throw InputError("rng.seed", "shards must share a seed; give a number");
  for (const fs::path& input : config_.inputs) {
    std::error_code ignored;
    if (!fs::equivalent(path_, input, ignored)) continue;
    throw RemediableError("the result would replace " + input.string() + "; choose another name",
                          Remedy::choose_another_file);
  }
}

void Invocation::prepare(const Catalogue& catalogue, const Storage& storage, Mode mode) {
  PlannedConfig planned = plan_config(catalogue, config_);
  if (!path_.empty() && mode == Mode::real) {
    file_.emplace(path_, !storage.resume && !storage.overwrite);
  } else if (!path_.empty() && !fs::is_directory(fs::absolute(path_).parent_path())) {
    throw InputError("cannot write " + path_.string() + ": there is no such folder");
  }

  Run start;
  start.shard = {.index = storage.shard, .count = std::max<u64>(storage.shards, 1)};
  if (storage.resume && fs::exists(path_)) {
    start = resumption_.emplace(path_, planned.planner, start.shard, config_.random_seed).take_run();
  }
  start.data_files = config_.data_files;
  Hardware hardware;
  simulation_.emplace(std::move(planned.planner), hardware, std::move(start));

  for (const std::string& text : config_.data_notes) note(text);
  if (resumption_) {
    resumption_->check_model(simulation_->run());
    note(fmt::format("{} already has {} samples", path_.string(), fmt::group_digits(samples_of(simulation_->run()))));
  }
  if (observer_.trouble && std::string_view(simulation_->job().kernels->compiler).starts_with("nvcc 12.0 ") &&
      simulation_->plan().source.find("{.") != std::string::npos) {
    observer_.trouble(
        "nvcc 12.0 ignores a designated initialiser that follows a skipped member; if the model has one, name every "
        "member before it, or use a later nvcc");
  }
  if (!planned.why_interpreted.empty()) note("the network is interpreted, which is slower: " + planned.why_interpreted);
  const std::string& why_cpu = planned.why_cpu.empty() ? hardware.why_cpu() : planned.why_cpu;
  if (!why_cpu.empty()) note("running on the CPU: " + why_cpu);
}

void Invocation::note(const std::string& text) const {
  if (observer_.note) observer_.note(text);
}

Ending Invocation::complete(const std::atomic<bool>* interrupt, const Hooks& hooks) {
  const Run& run = simulation_->run();
  simulation_->record_facts();
  if (resumption_ && has_begun(run)) other_build_ = resumption_->build().unlike(build_of(run));
  samples_at_start_ = samples_of(run);
  const auto at_start = progress_of(run);
  // By default an early checkpoint lets others see the run.
  next_checkpoint_ = seconds_now() + (config_.checkpoint_every > 0 ? config_.checkpoint_every : 2);

  const auto between_slices = [&] {
    warn_if_builds_mixed();
    if (!file_ || seconds_now() < next_checkpoint_) return;
    if (hooks.saving) hooks.saving(true);
    checkpoint();
    if (hooks.saving) hooks.saving(false);
  };
  double next_note = seconds_now() + 1;
  const auto piloting = [&](double share) {
    between_slices();
    if (seconds_now() < next_note) return;
    note(fmt::format("the pilot is {:.0f}% done", std::floor(100 * share)));
    next_note = seconds_now() + std::max(2.0, (seconds_now() - started_) / 2);
  };
  const auto before_sampling = [&] {
    if (!hooks.enlist) return;
    hooks.enlist();
    simulation_->record_facts();
  };
  simulation_->advance({.progress = observer_.progress,
                        .interrupt = interrupt,
                        .for_file = true,
                        .between_slices = between_slices,
                        .seconds_spent = seconds_now() - started_,
                        .piloting = piloting,
                        .before_sampling = before_sampling});
  if (hooks.saving) hooks.saving(true);
  warn_if_builds_mixed();

  Ending ending{.report = simulation_->estimates(), .failure = {}};
  ending.needed_writing = file_ && (!resumption_ || resumption_->changes_file() || progress_of(run) != at_start);
  try {
    if (ending.needed_writing) file_->write(encode(run, ending.report));
  } catch (const Error& error) {
    ending.failure = error.what();
  }
  return ending;
}

void Invocation::warn_if_builds_mixed() {
  if (other_build_.empty() || samples_of(simulation_->run()) == samples_at_start_) return;
  simulation_->add_warning(
      {codes::mixed_builds,
       fmt::format("this run began on {}, so no single run need give these bits; the statistics are sound",
                   other_build_)});
  other_build_.clear();
}

void Invocation::checkpoint() {
  const double before = seconds_now();
  try {
    file_->write(encode(simulation_->run(), simulation_->estimates()));
  } catch (const Error& error) {
    if (observer_.trouble)
      observer_.trouble(fmt::format("a checkpoint failed, and any earlier one stands: {}", error.what()));
  }
  // By default they come once a minute, and take under 1% of the time.
  const double after = seconds_now();
  next_checkpoint_ =
      after + (config_.checkpoint_every > 0 ? config_.checkpoint_every : std::max(60.0, 200 * (after - before)));
}

}  // namespace mc::detail
