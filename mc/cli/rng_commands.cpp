// mcsim rng test and mcsim rng dump.
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>
#include <optional>

#include "../campaign/model_source.hpp"
#include "../config/seed_list.hpp"
#include "../file/result_file.hpp"
#include "../format/seeding_output.hpp"
#include "../plan/option_fields.hpp"
#include "../seeding/family.hpp"
#include "../system/output_file.hpp"
#include "../system/text_file.hpp"
#include "commands.hpp"

namespace mc::detail {
namespace {

constexpr u64 unlimited = ~u64{0};

SeedingOptions read_scheme(const Arguments& arguments) {
  return {
      static_cast<Generator>(arguments.choice("generator", {generator_names().begin(), generator_names().end() - 1})),
      static_cast<Scheme>(arguments.choice("seeding", scheme_names())), arguments.count("seed", 1, 0, unlimited)};
}

void refuse_clashes(const Arguments& arguments) {
  const auto refuse = [&](const char* flag, std::initializer_list<const char*> others) {
    for (const char* other : others) {
      if (arguments.has(flag) && arguments.has(other))
        throw InputError(fmt::format("--{} and --{} cannot be used together", flag, other));
    }
  };
  refuse("input", {"generator", "seeding", "seed", "seeds", "model", "all"});
  refuse("seeds", {"seeding", "seed", "streams", "model", "all"});
  refuse("all", {"generator", "seeding", "model"});
  for (const char* flag : {"set", "replicates"}) {
    if (arguments.has(flag) && !arguments.has("model")) throw InputError(fmt::format("--{} is only for --model", flag));
  }
}

void open_input(const Arguments& arguments, SeedingOptions& options) {
  const std::string path = arguments.value("input");
  if (!arguments.has("draws")) throw InputError("--input needs --draws, the words of each stream in the file");
  const u64 draws = arguments.count("draws", 0, 1, u64{1} << 32), stream_bytes = draws * sizeof(u32);
  std::error_code error;
  const u64 bytes = std::filesystem::file_size(path, error);
  const auto file = std::make_shared<std::ifstream>(path, std::ios::binary);
  if (error || !*file)
    throw InputError(fmt::format("cannot read {}: {}", path, error ? error.message() : std::strerror(errno)));
  options.streams = arguments.count("streams", bytes / stream_bytes, 32, 1 << 28);
  if (bytes != options.streams * stream_bytes || options.streams < 32) {
    throw InputError(fmt::format("{} has the wrong length: {} bytes are not {} whole streams of {} words", path, bytes,
                                 arguments.has("streams") ? arguments.value("streams") : "32 or more", draws));
  }
  options.draws = low_half(std::min<u64>(draws, 1024));
  options.words = [=, size = options.draws * sizeof(u32), next = u64{0}](u64 stream, u32* words) mutable {
    if (next != stream * stream_bytes) file->seekg(static_cast<std::streamoff>(stream * stream_bytes));
    if (!file->read(reinterpret_cast<char*>(words), static_cast<std::streamsize>(size)))
      throw Error("cannot read " + path);
    next = stream * stream_bytes + size;
  };
}

std::vector<Effect> effects_on_model(const Program& program, const Arguments& arguments,
                                     const SeedingOptions& seeding) {
  Config config = load_config(arguments.value("model"), arguments.values("set"));
  const u64 replicates = arguments.count("replicates", 200, 10, 1'000'000),
            streams = arguments.count("streams", 1 << 14, 32, 1 << 24);
  try {
    if (!config.sweep.keys.empty()) throw InputError("sweep", "a seeding is tested on one point; leave this out");
    Options options = config.options;
    if (arguments.has("backend")) options.backend = seeding.backend;
    options.rel_error = options.abs_error = options.time_limit = 0;
    options.watch.clear();
    options.samples_per_stream = std::max<u64>(options.samples_per_stream, 1);
    const auto plan = [&](const Options& chosen) {
      config.options = chosen;
      Planner planner = plan_points(find_model(program, config), config);
      if (!planner.plan.chain()) planner.plan.options.samples = streams * chosen.samples_per_stream;
      return planner;
    };
    if (isatty(STDERR_FILENO) != 0)
      tell("note", fmt::format("running the model {} times; --replicates changes that", 2 * replicates));
    return measure_effects(plan, options, seeding, replicates);
  } catch (const InputError& error) {
    throw config.located(error);
  }
}

std::string encode_seeding(const SeedingOutcome& outcome, const std::string& json) {
  h5::Writer file;
  write_header(file, "seeding");
  file.attribute("/", "passed", outcome.passed() ? 1 : 0);
  file.text("/json", json);
  std::vector<std::string> subjects, names;
  std::vector<double> p_values;
  for (const SeedingTest& test : outcome.reports[0].tests) names.push_back(test.name);
  for (const SeedingReport& report : outcome.reports) {
    subjects.push_back(report.subject);
    for (const SeedingTest& test : report.tests) p_values.push_back(test.p_value);
  }
  file.texts("/seedings", subjects);
  file.texts("/tests", names);
  file.numbers("/p_value", {subjects.size(), names.size()}, p_values);
  return file.finish();
}

/// False once the reader has gone.
bool pour(std::string& bytes) {
  const bool written = std::fwrite(bytes.data(), 1, bytes.size(), stdout) == bytes.size() && std::fflush(stdout) == 0;
  if (!written && errno != EPIPE) throw Error(std::string("cannot write to standard output: ") + std::strerror(errno));
  bytes.clear();
  return written;
}

}  // namespace

int rng_test_command(const Program& program, const Arguments& arguments) {
  refuse_clashes(arguments);
  SeedingOptions options = read_scheme(arguments);
  options.backend = static_cast<Backend>(arguments.choice("backend", {"auto", "cpu", "cuda"}));
  if (arguments.has("input")) {
    open_input(arguments, options);
  } else {
    options.streams = arguments.count("streams", options.streams, 32, 1 << 28);
    options.draws = low_half(arguments.count("draws", options.draws, 1, 1024));
  }
  if (arguments.has("seeds"))
    options.seeds = read_seed_list(read_text_file(arguments.value("seeds"), most_seed_bytes), arguments.value("seeds"));
  std::optional<OutputFile> file;
  if (arguments.has("output")) file.emplace(arguments.value("output"), !arguments.has("overwrite"));

  SeedingOutcome outcome{{}, {}, program.name + " rng test" + arguments.spelled({"json", "output", "overwrite"})};
  if (arguments.has("model")) outcome.effects = effects_on_model(program, arguments, options);
  if (!arguments.has("all")) outcome.reports.push_back(test_seeding(options));
  for (std::size_t cell = 0; arguments.has("all") && cell < 3 * scheme_names().size(); ++cell) {
    options.generator = static_cast<Generator>(cell / scheme_names().size());
    options.scheme = static_cast<Scheme>(cell % scheme_names().size());
    outcome.reports.push_back(test_seeding(options));
  }

  const std::string json = seeding_json(outcome);
  print(arguments.has("json") ? json : seeding_text(outcome));
  if (file) {
    file->write(encode_seeding(outcome, json));
    tell_written(*file);
  }
  return outcome.passed() ? done : negative_verdict;
}

int rng_dump_command(const Program& /*program*/, const Arguments& arguments) {
  const SeedingOptions options = read_scheme(arguments);
  const bool hex = arguments.choice("format", {"raw", "hex"}) == 1;
  const u64 first = arguments.count("first-stream", 0, 0,
                                    options.generator == Generator::mrg32k3a ? Mrg32k3a::subsequences - 1 : unlimited);
  const u64 streams = arguments.count("streams", arguments.has("draws") ? unlimited : 1, 1, unlimited);
  const u64 draws = arguments.count("draws", streams == 1 && !hex ? unlimited : 16, 1, unlimited);
  if (options.scheme == Scheme::clock && streams == unlimited)
    throw InputError("--seeding clock needs --streams, to know where its second launch starts");
  if (!hex && isatty(STDOUT_FILENO) != 0)
    throw InputError("raw words are not for a terminal; pipe them to a program, or use --format hex");

  std::signal(SIGPIPE, SIG_IGN);
  StreamWalk walk({options.generator, options.scheme, options.seed, first + streams}, first);
  std::string bytes;
  for (u64 k = 0; k < streams; ++k) {
    WordStream stream = walk.next();
    for (u64 draw = 0; draw < draws; ++draw) {
      const u32 word = stream.next();
      if (hex) bytes += fmt::format("{:08x}{}", word, draw + 1 < draws ? ' ' : '\n');
      for (int shift = 0; !hex && shift < 32; shift += 8) bytes += static_cast<char>(word >> shift);
      if (bytes.size() >= 1 << 16 && !pour(bytes)) return done;
    }
  }
  pour(bytes);
  return done;
}

}  // namespace mc::detail
