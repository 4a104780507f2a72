// The table of commands, and the way from an exception to an exit status.
#include <fmt/format.h>

#include <csignal>
#include <cstring>

#include "../cli.hpp"
#include "../file/hdf5.hpp"
#include "../settings/names.hpp"
#include "../system/remedy.hpp"
#include "commands.hpp"
#include "signals.hpp"

namespace mc::detail {
namespace {

struct Command {
  std::string name, operands, summary;
  /// How many operands it takes.
  std::size_t least, most;
  int (*run)(const Program&, const Arguments&);
  std::vector<Flag> flags;
};

std::vector<Command> commands() {
  const Flag set{"set", "KEY=VALUE", "change a config key, as run.samples=1e6; may be repeated"};
  const Flag json{"json", nullptr, "print JSON"};
  const Flag overwrite{"overwrite", nullptr, "keep no backup of an older file of that name"};
  const Flag generator{"generator", "G", "philox (default), xorwow or mrg32k3a"};
  const Flag seeding{"seeding", "S", "subsequence (default), seed, offset, hashed or clock"};
  const Flag seed{"seed", "N", "default 1"};
  return {{"run",
           "CONFIG",
           "run a simulation and write its result file",
           1,
           1,
           run_command,
           {set,
            {"output,o", "FILE", "the result file; by default the config's name with .h5"},
            json,
            {"quiet,q", nullptr, "no progress, notes or summary; warnings still show"},
            {"dry-run", nullptr, "show the plan and what it would cost, and write nothing"},
            {"resume", nullptr, "carry on from the result file, if there is one"},
            overwrite,
            {"shard", "I/N", "run part I of N, counting from 0"}}},
          {"show",
           "RESULT",
           "print a result file",
           1,
           1,
           show_command,
           {json, {"csv", nullptr, "print CSV"}, {"config", nullptr, "print a config that runs it again"}}},
          {"merge",
           "RESULT...",
           "add up shards, or runs with different seeds",
           1,
           ~std::size_t{0},
           merge_command,
           {{"output,o", "FILE", "the merged file (required)"}, json, overwrite}},
          {"report",
           "RESULT",
           "write a web page with charts",
           1,
           1,
           report_command,
           {{"output,o", "FILE", "by default the result's name with .html"},
            {"point", "P", "the sweep point to show in full, from 0"},
            overwrite}},
          {"replay",
           "CONFIG",
           "run one sample on the CPU and print its draws and outputs",
           1,
           1,
           replay_command,
           {{"sample", "I", "its number, from 0 (required)"}, {"point", "P", "the sweep point, from 0"}, set}},
          {"models", "[NAME]", "list the models, or print a commented config for one", 0, 1, models_command, {}},
          {"devices", "", "list the GPUs and the CPU", 0, 0, devices_command, {}},
          {"rng test",
           "",
           "test a way of seeding streams for correlation",
           0,
           0,
           rng_test_command,
           {generator,
            seeding,
            seed,
            {"streams", "N", "default 2^20"},
            {"draws", "D", "words of each stream to test; default 16"},
            {"seeds", "FILE", "the seeds that a program used, one for each stream"},
            {"input", "FILE", "raw words from any generator; needs --draws"},
            {"model", "CONFIG", "measure what the seeding does to this model's result"},
            set,
            {"replicates", "R", "runs of the model under each seeding; default 200"},
            {"all", nullptr, "every generator with every seeding"},
            {"backend", "B", "auto (default), cpu or cuda"},
            json,
            {"output,o", "FILE", "write an HDF5 file too"},
            overwrite}},
          {"rng dump",
           "",
           "write streams' words, for dieharder or PractRand",
           0,
           0,
           rng_dump_command,
           {generator,
            seeding,
            seed,
            {"first-stream", "K", "default 0"},
            {"streams", "N", "default 1, or without end if only --draws is given"},
            {"draws", "D", "words of each stream; default without end for one raw stream, otherwise 16"},
            {"format", "F", "raw (default): little-endian 32-bit words; hex: a stream a line"}}}};
}

std::string usage(const Program& program) {
  std::string text = fmt::format(
      "Monte Carlo on the GPU and the CPU, with honest error bars.\n\nUsage: {} COMMAND ...\n\n", program.name);
  for (const Command& command : commands())
    text += fmt::format("  {:<18}{}\n", command.name + " " + command.operands, command.summary);
  return text + fmt::format(
                    "\n`{0} COMMAND --help` lists a command's options. To start: {0} models asian > asian.toml && {0} "
                    "run asian.toml\n",
                    program.name);
}

int dispatch(const Program& program, std::vector<std::string> words) {
  if (words.empty()) throw InputError("no command was given\n\n" + usage(program));
  if (words[0] == "--version") {
    print(fmt::format("mcsim {}\n", program_version()));
    return done;
  }
  const std::size_t length = words[0] == "rng" && words.size() > 1 ? 2 : 1;
  const std::string& last = words[length - 1];
  if (last == "--help" || last == "-h" || last == "help") {
    print(usage(program));
    return done;
  }

  const std::string name = length == 2 ? "rng " + last : last;
  std::vector<std::string> names;
  for (const Command& command : commands()) {
    names.push_back(command.name);
    if (command.name != name) continue;
    const Arguments arguments({words.begin() + static_cast<std::ptrdiff_t>(length), words.end()}, command.flags);
    const std::string form =
        fmt::format("{} {}{}{} [options]", program.name, name, command.operands.empty() ? "" : " ", command.operands);
    if (arguments.has("help")) {
      print(fmt::format("Usage: {}\n  {}\n\n{}", form, command.summary, describe_flags(command.flags)));
      return done;
    }
    if (arguments.operands.size() < command.least)
      throw InputError(fmt::format("{} is missing; use {}", command.operands, form));
    if (arguments.operands.size() > command.most) {
      throw InputError(fmt::format("unexpected {}; use {}", in_quotes(arguments.operands[command.most]), form));
    }
    return command.run(program, arguments);
  }
  throw InputError(unknown_name("command", name, names));
}

/// How to do what the library's message ends with.
const char* flag_for(Remedy remedy) {
  switch (remedy) {
    case Remedy::choose_another_file:
      return " with -o";
    case Remedy::start_afresh:
      return ". Leave out --resume to start afresh";
    case Remedy::resume:
      return " with --resume";
  }
  return "";
}

[[noreturn]] void fail_to_print(int error_number) {
  throw Error(std::string("cannot write to standard output: ") + std::strerror(error_number));
}

}  // namespace

Config load_config(const std::filesystem::path& path, const Arguments& arguments) {
  if (path.extension() == ".hpp" || (!path.has_extension() && !exists(path))) {
    throw InputError(fmt::format(
        "{0} is not a config file; if it is a model, `mcsim models {0}` prints a config for it", path.string()));
  }
  ConfigSource source = config_in_file(path);
  source.override_name = "--set";
  for (const std::string& assignment : arguments.values("set"))
    source.overrides.push_back(parse_override(assignment, source.override_name));
  return read_config(std::move(source));
}

bool print_if_read(const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) return true;
  if (errno != EPIPE) fail_to_print(errno);
  return false;
}

void print(const std::string& text) {
  if (!print_if_read(text)) fail_to_print(EPIPE);
}

void tell(const std::string& label, const std::string& text) {
  std::fputs((label + ": " + text + "\n").c_str(), stderr);
}

void tell_warnings(const std::vector<Warning>& warnings) {
  for (const Warning& warning : warnings) tell("warning", warning.text);
}

int command_line(int argc, const char* const* argv, const std::vector<NamedModel>& models, const char* this_header) {
  // After a damaged file, HDF5's clean-up at exit prints errors of its own. It has nothing to flush.
  H5dont_atexit();
  explain_crashes();
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on file size is then a failed write, as a full disk is
  try {
    // The header is PREFIX/include/mcsim/mc/cli.hpp.
    const Program program{.name = argc > 0 ? std::filesystem::path(argv[0]).filename() : "mcsim",
                          .catalogue = {models},
                          .prefix = (std::filesystem::path(this_header).parent_path() / "../../..").lexically_normal()};
    return dispatch(program, {argv + std::min(argc, 1), argv + argc});
  } catch (const RemediableError& error) {
    tell("error", std::string(error.what()) + flag_for(error.remedy));
    return bad_input;
  } catch (const InputError& error) {
    tell("error", error.what());
    return bad_input;
  } catch (const std::bad_alloc&) {
    tell("error", "out of memory");
  } catch (const std::exception& error) {
    tell("error", error.what());
  }
  return failed;
}

}  // namespace mc::detail
