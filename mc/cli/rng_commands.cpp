// mcsim rng test and mcsim rng dump.
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <optional>

#include "../campaign/seeding_lab.hpp"
#include "../config/seed_list.hpp"
#include "../format/seeding_output.hpp"
#include "../plan/enum_names.hpp"
#include "../seeding/family.hpp"
#include "../system/output_file.hpp"
#include "../system/text_file.hpp"
#include "commands.hpp"

namespace mc::detail {
namespace {

constexpr u64 unlimited = ~u64{0};

SeedingOptions read_scheme(const Arguments& arguments) {
  const std::vector<Generator> generators = pseudo_random_generators();
  std::vector<std::string> names;
  names.reserve(generators.size());
  for (const Generator generator : generators) names.emplace_back(name_of(generator));
  return {.generator = generators[arguments.choice("generator", names)],
          .scheme = static_cast<Scheme>(arguments.choice("seeding", scheme_names())),
          .seed = arguments.count("seed", 1, 0, unlimited)};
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

SeedingOptions read_test(const Arguments& arguments) {
  SeedingOptions options = read_scheme(arguments);
  options.backend = static_cast<Backend>(arguments.choice("backend", names_of<Backend>()));
  options.streams = arguments.count("streams", options.streams, 32, 1 << 28);
  if (arguments.has("input")) {
    if (!arguments.has("draws")) throw InputError("--input needs --draws, the words of each stream in the file");
    const auto streams = arguments.has("streams") ? std::optional(options.streams) : std::nullopt;
    take_words_from(arguments.value("input"), arguments.count("draws", 0, 1, u64{1} << 32), streams, options);
  } else {
    options.draws = low_half(arguments.count("draws", options.draws, 1, 1024));
  }
  if (arguments.has("seeds"))
    options.seeds = read_seed_list(read_text_file(arguments.value("seeds"), most_seed_bytes), arguments.value("seeds"));
  return options;
}

std::vector<Effect> test_model(const Program& program, const Arguments& arguments, const SeedingOptions& seeding) {
  Config config = load_config(arguments.value("model"), arguments);
  if (arguments.has("backend")) config.options.backend = seeding.backend;
  const u64 replicates = arguments.count("replicates", 200, 10, 1'000'000);
  const u64 streams = arguments.count("streams", 1 << 14, 32, 1 << 24);
  if (isatty(STDERR_FILENO) != 0)
    tell("note", fmt::format("running the model {} times; --replicates changes that", 2 * replicates));
  return effects_on_model(program.catalogue, std::move(config), seeding, replicates, streams);
}

std::vector<SeedingReport> test_all(SeedingOptions options) {
  std::vector<SeedingReport> reports;
  for (const Generator generator : pseudo_random_generators()) {
    for (std::size_t scheme = 0; scheme < scheme_names().size(); ++scheme) {
      options.generator = generator;
      options.scheme = static_cast<Scheme>(scheme);
      reports.push_back(test_seeding(options));
    }
  }
  return reports;
}

}  // namespace

int rng_test_command(const Program& program, const Arguments& arguments) {
  refuse_clashes(arguments);
  const SeedingOptions options = read_test(arguments);
  std::optional<OutputFile> file;
  if (arguments.has("output")) file.emplace(arguments.value("output"), !arguments.has("overwrite"));

  SeedingOutcome outcome{{}, {}, program.name + " rng test" + arguments.spelled({"json", "output", "overwrite"})};
  if (arguments.has("model")) outcome.effects = test_model(program, arguments, options);
  outcome.reports = arguments.has("all") ? test_all(options) : std::vector{test_seeding(options)};

  print(arguments.has("json") ? seeding_json(outcome) : seeding_text(outcome));
  if (file) {
    file->write(encode_seeding(outcome));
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
      if (bytes.size() < 1 << 16) continue;
      if (!print_if_read(bytes)) return done;
      bytes.clear();
    }
  }
  print_if_read(bytes);
  return done;
}

}  // namespace mc::detail
