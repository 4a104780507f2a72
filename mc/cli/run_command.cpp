// mcsim run.
#include <fmt/format.h>

#include <charconv>

#include "../campaign/cluster.hpp"
#include "../campaign/invocation.hpp"
#include "../format/model_text.hpp"
#include "../format/text_output.hpp"
#include "../system/process.hpp"
#include "commands.hpp"
#include "signals.hpp"
#include "terminal.hpp"

namespace mc::detail {
namespace {

Storage read_storage(const Arguments& arguments) {
  Storage storage{
      .file = arguments.value("output"), .resume = arguments.has("resume"), .overwrite = arguments.has("overwrite")};
  if (storage.resume && storage.overwrite) throw InputError("--resume and --overwrite contradict each other");
  if (arguments.has("output") && storage.file.empty()) throw InputError("-o is empty; give a file's name");
  if (!arguments.has("shard")) return storage;
  const std::string text = arguments.value("shard");
  const std::size_t slash = text.find('/');
  const auto read = [](std::string_view digits, u64& number) {
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
    return error == std::errc() && end == digits.end();
  };
  const bool parsed = slash != std::string::npos && read(text.substr(0, slash), storage.shard) &&
                      read(text.substr(slash + 1), storage.shards);
  if (!parsed || storage.shard >= storage.shards || storage.shards > 1'000'000)
    throw InputError("--shard must be I/N, with I from 0 to N - 1 and N at most a million, not " + shell_word(text));
  return storage;
}

int dry_run(Invocation& invocation, const Arguments& arguments) {
  Facts facts = forecast(invocation.simulation());
  facts.emplace_back("result file", invocation.path().string());
  tell_warnings(invocation.simulation().plan().warnings);
  print(arguments.has("json") ? facts_json(facts) : facts_text(facts));
  return done;
}

std::string replay_advice(const Program& program, const Arguments& arguments, Invocation& invocation,
                          const NonfiniteSample& error) {
  const Config& config = invocation.config();
  const Plan& plan = invocation.simulation().plan();
  // Such a sample can be neither replayed nor skipped.
  if (finds_indices(plan.options)) return error.what();
  std::string line =
      fmt::format("{} replay {} --sample {}", program.name, shell_word(config.source.path), error.sample);
  if (plan.points.size() > 1) line += fmt::format(" --point {}", error.point);
  for (const std::string& assignment : arguments.values("set")) line += " --set " + shell_word(assignment);
  if (config.random_seed) line += fmt::format(" --set rng.seed={}", plan.options.seed);
  if (std::cmp_greater(plan.legs.levels, plan.options.extrapolate.levels))
    line += fmt::format(" --set extrapolate.levels={}", plan.legs.levels);
  std::string found = fmt::format("{}. To see its draws:\n    {}", error.what(), line);
  if (plan.chain() || plan.weighted) return found;  // neither may skip a sample
  const char* caution =
      plan.values > 1
          ? ". That leaves them out of every output, so each then becomes its mean given that the sample was finite; "
            "if the value is only a step towards others, make it finite instead"
          : "";
  std::string advice = fmt::format("{}\nTo leave such samples out, set run.on_nonfinite = \"skip\"{}", found, caution);
  if (plan.options.antithetic) advice += "\nThen run without run.antithetic, under which skipping may bias the result";
  if (plan.options.control) advice += "\nThen run without run.control, under which skipping may bias the result";
  return advice;
}

int report_ending(Invocation& invocation, const Ending& ending, const Arguments& arguments, const Observer& observer) {
  const Run& run = invocation.simulation().run();
  if (arguments.has("json")) {
    print(json_text(run, ending.report));
  } else if (!arguments.has("quiet") || ending.failure) {
    print(summary_text(run, ending.report));
  }
  tell_warnings(ending.report.warnings);
  if (ending.failure) throw Error(*ending.failure + "; the results are above");

  const std::string name = invocation.path();
  observer.note(ending.needed_writing ? "wrote " + name : name + " was finished already");
  if (!invocation.backup().empty()) observer.note("the older file of that name is now " + invocation.backup().string());
  if (finished(run)) return run.goal_missed ? negative_verdict : done;
  observer.note("add --resume to carry on");
  return caught_signal() != 0 ? by_signal + caught_signal() : out_of_time;
}

Config load_run_config(const Arguments& arguments) {
  Config config = load_config(arguments.operands[0], arguments);
  if (config.output_file.empty()) config.output_file = config.source.path.filename().replace_extension(".h5");
  return config;
}

/// `cluster` is null for a process on its own.
int run_config(const Program& program, const Arguments& arguments, Config config, Cluster* cluster) {
  const bool quiet = arguments.has("quiet"), dry = arguments.has("dry-run");
  ProgressBar bar(!quiet);
  const Observer observer = observer_on_terminal(bar, quiet);
  const Storage storage = read_storage(arguments);
  Watchdog watchdog(dry ? 0 : config.options.time_limit);
  Invocation invocation(std::move(config), program.catalogue, storage, observer,
                        dry ? Invocation::Mode::rehearsal : Invocation::Mode::real);
  if (dry) return dry_run(invocation, arguments);
  Hooks hooks;
  if (cluster != nullptr)
    hooks.enlist = [&] { cluster->enlist(invocation.simulation(), invocation.config(), storage); };
  hooks.saving = [&](bool saving) { watchdog.enter(saving ? Watchdog::Phase::saving : Watchdog::Phase::sampling); };
  watchdog.enter(Watchdog::Phase::sampling);
  bar.follow(invocation.simulation().plan().outputs.front().name);
  try {
    const Ending ending = invocation.complete(&catch_interrupts(), hooks);
    bar.clear();
    return report_ending(invocation, ending, arguments, observer);
  } catch (const NonfiniteSample& error) {
    throw Error(replay_advice(program, arguments, invocation, error));
  }
}

/// Null for a process on its own. With a shard of its own, that is as good as a rank.
std::unique_ptr<Ranks> start_mpi(const Program& program, bool has_shard) {
  if (!launched_as_rank()) {
    if (launched_as_task() && !has_shard) {
      tell("warning",
           "srun started several tasks without MPI, so each runs the whole job. Use srun --mpi=pmix, or give each task "
           "--shard $SLURM_PROCID/$SLURM_NTASKS");
    }
    return nullptr;
  }
  std::error_code ignored;
  const std::filesystem::path own_prefix =
      std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path() / "..";
  std::string why_not;
  std::unique_ptr<Ranks> ranks = start_ranks({own_prefix, program.prefix}, why_not);
  if (ranks != nullptr || has_shard) return ranks;
  throw Error("started as one of several MPI ranks, but " + why_not +
              "; build mcsim with this launcher's MPI, or give each rank its own --shard");
}

}  // namespace

int run_command(const Program& program, const Arguments& arguments) {
  const std::unique_ptr<Ranks> all = start_mpi(program, arguments.has("shard"));
  if (all == nullptr) return run_config(program, arguments, load_run_config(arguments), nullptr);
  const std::unique_ptr<Ranks> ranks = ranks_of_shard(*all, arguments.value("shard"), arguments.value("output"));
  if (ranks == nullptr) return done;  // rank 0 says what is wrong
  if (ranks->rank > 0) {
    ignore_interrupts();  // the first rank hears the same signals, and stops the run in order
    serve(*ranks, program.catalogue, [&] { return std::pair(load_run_config(arguments), read_storage(arguments)); });
    return done;
  }
  Cluster cluster(*ranks);
  Config config = load_run_config(arguments);
  take_own_device(*ranks, config.options);
  return run_config(program, arguments, std::move(config), &cluster);
}

}  // namespace mc::detail
