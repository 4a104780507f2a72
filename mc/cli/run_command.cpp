// mcsim run.
#include <fmt/format.h>

#include <charconv>
#include <chrono>

#include "../campaign/cluster.hpp"
#include "../campaign/model_source.hpp"
#include "../file/result_file.hpp"
#include "../file/run_text.hpp"
#include "../format/text_output.hpp"
#include "../run/engine.hpp"
#include "../run/run_loop.hpp"
#include "../system/output_file.hpp"
#include "../system/process.hpp"
#include "commands.hpp"
#include "terminal.hpp"

namespace mc::detail {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

Shard read_shard(const Arguments& arguments) {
  Shard shard;
  if (!arguments.has("shard")) return shard;
  const std::string text = arguments.value("shard");
  const char* end = text.data() + text.size();
  const auto first = std::from_chars(text.data(), end, shard.index);
  const auto second = *first.ptr == '/' ? std::from_chars(first.ptr + 1, end, shard.count) : first;
  if (first.ec != std::errc() || second.ec != std::errc() || *first.ptr != '/' || second.ptr != end ||
      shard.index >= shard.count || shard.count > 1'000'000) {
    throw InputError("--shard must be I/N, with I from 0 to N - 1 and N at most a million, not " + shell_word(text));
  }
  return shard;
}

/// One invocation of `run`, from its config to its exit status.
class Runner {
 public:
  Runner(const Program& program, const Arguments& arguments, Config config)
      : program_(program),
        arguments_(arguments),
        config_(std::move(config)),
        run_(stored_.run),
        quiet_(arguments.has("quiet")) {}

  int run(Cluster* cluster) {
    run_.shard = read_shard(arguments_);
    try {
      plan();
    } catch (const InputError& error) {
      throw error.key().empty() ? error : config_.located(error);
    }
    if (arguments_.has("dry-run")) return dry_run();
    if (cluster != nullptr) {
      executor_ = cluster->enlist(run_, std::move(executor_));
      executor_->load(job_);
    }
    run_.facts = executor_->facts();
    run_.facts.emplace_back("compiler", job_.kernels->compiler);
    if (earlier_build_ == build_of(stored_)) earlier_build_.clear();
    const auto before = std::tuple(samples_of(run_), run_.steps, run_.stop_reason, run_.goal_missed);
    sample();
    return finish(changed_ || before != std::tuple(samples_of(run_), run_.steps, run_.stop_reason, run_.goal_missed));
  }

 private:
  [[nodiscard]] fs::path result_path() const {
    if (arguments_.has("output")) return arguments_.value("output");
    fs::path path =
        config_.output_file.empty() ? config_.path.filename().replace_extension(".h5") : fs::path(config_.output_file);
    if (!arguments_.has("shard")) return path;
    return path.replace_extension(
        fmt::format(".shard-{}-of-{}{}", run_.shard.index, run_.shard.count, path.extension().string()));
  }

  void note(const std::string& text) const {
    if (!quiet_) tell("note", text);
  }

  void plan() {
    const Options& options = config_.options;
    const bool resume = arguments_.has("resume");
    if (resume && arguments_.has("overwrite")) throw InputError("--resume and --overwrite contradict each other");
    if (arguments_.has("shard") && (options.rel_error > 0 || options.abs_error > 0)) {
      throw InputError(options.rel_error > 0 ? "run.rel_error" : "run.abs_error",
                       "a shard cannot know the whole run's error; give samples alone");
    }
    if (arguments_.has("shard") && config_.random_seed)
      throw InputError("rng.seed", "shards must share a seed; give a number");
    for (const fs::path& input : config_.inputs) {
      std::error_code ignored;
      if (fs::equivalent(result_path(), input, ignored))
        throw InputError("the result would replace " + input.string() + "; choose another name with -o");
    }

    const ModelSource model = find_model(program_, config_);
    Planner planner = plan_points(model, config_);
    Engine engine;
    engine.executor_for(options, *planner.job.kernels);
    const std::string backend = engine.backend(), why_cpu = model.why_cpu.empty() ? engine.why_cpu() : model.why_cpu;
    executor_ = engine.release();
    if (arguments_.has("dry-run")) {
      if (!fs::is_directory(fs::absolute(result_path()).parent_path()))
        throw InputError("cannot write " + result_path().string() + ": there is no such folder");
    } else {
      file_.emplace(result_path(), !resume && !arguments_.has("overwrite"));
    }
    if (resume && fs::exists(result_path())) carry_on(planner);
    planner.finish(*executor_);

    run_.plan = std::move(planner.plan);
    job_ = std::move(planner.job);
    executor_->load(job_);
    run_.backend = backend;
    stored_.data_files = config_.data_files;
    stored_.draw_layout = draw_layout_version;
    if (!planner.why_interpreted.empty())
      note("the network is interpreted, which is slower: " + planner.why_interpreted);
    if (!why_cpu.empty()) note("running on the CPU: " + why_cpu);
  }

  void carry_on(Planner& planner) {
    StoredRun earlier = read_result(result_path());
    const Options& was = earlier.run.plan.options;
    Options& is = planner.plan.options;
    const auto refuse_if = [&](bool wrong, const std::string& why) {
      if (wrong)
        throw InputError(
            fmt::format("cannot resume {}: {}. Leave out --resume to start afresh", result_path().string(), why));
    };
    if (config_.random_seed) is.seed = was.seed;
    if (is.samples_per_stream == 0) is.samples_per_stream = was.samples_per_stream;
    const std::string difference = plan_difference(earlier.run.plan, planner.plan);
    refuse_if(!difference.empty(), difference);
    refuse_if(is.seed != was.seed, fmt::format("rng.seed was {} and is now {}", was.seed, is.seed));
    refuse_if(earlier.draw_layout != draw_layout_version,
              "it was made by a version that uses random words differently");
    refuse_if(earlier.run.shard != run_.shard,
              fmt::format("it holds shard {}/{}", earlier.run.shard.index, earlier.run.shard.count));
    refuse_if(earlier.run.spans.size() > 1 ||
                  (run_.shard.count == 1 &&
                   (earlier.run.spans[0].first > 0 || (planner.plan.chain() && earlier.run.spans[0].end != is.chains))),
              "it was merged from parts that do not make one run");
    planner.inherit(earlier.run.plan);
    // Samples that are done are never dropped.
    is.samples = std::max(is.samples, run_.shard.count == 1 ? samples_of(earlier.run) : 0);
    planner.round_samples();
    refuse_if(run_.shard.count > 1 && is.samples != was.samples,
              "a shard cannot be extended; merge the shards, and resume the merged file");

    changed_ = is.samples != was.samples || is.quantiles != was.quantiles || is.histogram != was.histogram ||
               is.keep_samples != was.keep_samples ||
               planner.plan.sweep.differences != earlier.run.plan.sweep.differences;
    earlier_build_ = build_of(earlier);
    if (is.keep_samples == 0) earlier.run.kept.clear();
    std::erase_if(earlier.run.warnings,
                  [](const std::string& warning) { return warning.starts_with("there are gaps"); });
    run_ = std::move(earlier.run);
    note(fmt::format("{} already has {} samples", result_path().string(), with_commas(samples_of(run_))));
  }

  int dry_run() {
    const Plan& plan = run_.plan;
    const std::string most = plan.has_goal() ? "at most " : "about ";
    Facts facts{
        {"model", plan.model + (plan.single ? ", single precision" : ", double precision")},
        {"samples", with_commas(plan.options.samples) +
                        (plan.points.size() > 1 ? fmt::format(" at each of {} points", plan.points.size()) : "")},
        {plan.chain() ? "chains" : "streams",
         with_commas(plan.streams()) +
             (plan.chain() ? "" : fmt::format(" of {} samples", plan.options.samples_per_stream))},
        {"backend", run_.backend}};
    for (auto& fact : executor_->facts()) facts.push_back(std::move(fact));
    facts.emplace_back("compiler", job_.kernels->compiler);
    const double seconds = estimate_seconds(run_, job_, *executor_), bytes = state_bytes(job_);
    facts.insert(facts.end(), {{"time", most + duration_text(seconds)},
                               {"host memory", "about " + bytes_text(4 * bytes) + " for sums and chains"},
                               {"checkpoint", "at most about " + bytes_text(bytes + 40e3)},
                               {"result file", result_path().string()}});
    for (const std::string& warning : plan.warnings) tell("warning", warning);
    print(arguments_.has("json") ? facts_json(facts) : facts_text(facts));
    return done;
  }

  void sample() {
    ProgressBar bar(!quiet_);
    if (bar.enabled()) {
      run_.plan.options.progress = [&](const Progress& progress) {
        bar.show(run_.plan.outputs.front().name, progress);
        return true;
      };
    }
    // By default an early checkpoint lets `show` see the run, and then they take under 1% of the time.
    double interval = config_.checkpoint_every > 0 ? config_.checkpoint_every : 2;
    auto last = Clock::now();
    const auto checkpoint = [&] {
      if (seconds_since(last) < interval) return;
      last = Clock::now();
      try {
        file_->write(encode(stored_, estimate(run_)));
      } catch (const Error& error) {
        bar.clear();
        tell("warning", fmt::format("a checkpoint failed, and any earlier one stands: {}", error.what()));
      }
      if (config_.checkpoint_every == 0) interval = std::max(60.0, 200 * seconds_since(last));
      last = Clock::now();
    };
    const u64 before = samples_of(run_);
    const auto warn_if_mixed = [&] {
      if (earlier_build_.empty() || samples_of(run_) == before) return;
      run_.warnings.push_back(
          fmt::format("this run began on {}, so no single run need give these bits; the statistics are sound",
                      std::exchange(earlier_build_, "")));
    };
    try {
      advance(run_, job_, *executor_,
              {&catch_interrupts(), true, [&] { warn_if_mixed(), checkpoint(); }, seconds_since(started_)});
    } catch (const NonfiniteSample& error) {
      throw Error(
          fmt::format("{}. To see its draws:\n    {}\nTo leave such samples out, set run.on_nonfinite = \"skip\"",
                      error.what(), replay_line(error)));
    }
    warn_if_mixed();
    run_.plan.options.progress = nullptr;
  }

  [[nodiscard]] std::string replay_line(const NonfiniteSample& error) const {
    std::string line = fmt::format("{} replay {} --sample {}", program_.name, shell_word(config_.path), error.sample);
    if (!config_.sweep.keys.empty()) line += fmt::format(" --point {}", error.point);
    for (const std::string& assignment : arguments_.values("set")) line += " --set " + shell_word(assignment);
    return line + (config_.random_seed ? fmt::format(" --set rng.seed={}", run_.plan.options.seed) : "");
  }

  int finish(bool changed) {
    const Report report = estimate(run_);
    std::string failure;
    try {
      if (changed) file_->write(encode(stored_, report));
    } catch (const Error& error) {
      failure = error.what();
    }
    if (arguments_.has("json")) {
      print(json_text(run_, report));
    } else if (!quiet_ || !failure.empty()) {
      print(summary_text(run_, report));
    }
    for (const std::string& warning : report.warnings) tell("warning", warning);
    if (!failure.empty()) throw Error(failure + "; the results are above");

    const std::string name = file_->path().string();
    note(changed ? "wrote " + name : name + " was finished already");
    if (!file_->backup().empty()) note("the older file of that name is now " + file_->backup().string());
    if (finished(run_)) return run_.goal_missed ? negative_verdict : done;
    note("add --resume to carry on");
    return caught_signal() != 0 ? by_signal + caught_signal() : out_of_time;
  }

  const Program& program_;
  const Arguments& arguments_;
  Config config_;
  StoredRun stored_;
  Run& run_;
  bool quiet_;
  Job job_;
  std::unique_ptr<Executor> executor_;
  std::optional<OutputFile> file_;
  /// Whether the file must be written even if no sample is added.
  bool changed_ = true;
  /// Set while the samples so far are all of another build.
  std::string earlier_build_;
  Clock::time_point started_ = Clock::now();
};

}  // namespace

int run_command(const Program& program, const Arguments& arguments) {
  const auto load = [&] { return load_config(arguments.operands[0], arguments.values("set")); };
  const std::unique_ptr<Ranks> ranks = start_ranks(program);
  if (ranks == nullptr) return Runner(program, arguments, load()).run(nullptr);
  if (ranks->rank > 0) return serve(*ranks, program, load), done;
  Cluster cluster(*ranks);
  Config config = load();
  take_own_device(*ranks, config.options);
  return Runner(program, arguments, std::move(config)).run(&cluster);
}

}  // namespace mc::detail
