// A config, read strictly.
#pragma once

#include <filesystem>

#include "../formula/sections.hpp"
#include "../plan/run.hpp"

namespace mc::detail {

inline constexpr std::size_t most_config_bytes = std::size_t{16} << 20, most_data_bytes = std::size_t{32} << 20;

/// A value for one key, which is given apart from the config and takes the place of what that says.
struct Override {
  std::string key;
  Setting value;
};

/// A config as it was handed over, before it is checked.
struct ConfigSource {
  Setting written;
  /// Empty if it came from memory.
  std::filesystem::path path{};
  std::vector<Override> overrides{};
  /// What the caller calls an override. Errors in those start with it.
  std::string override_name{};
};

struct Config : Request {
  std::string model;
  bool single = false;
  bool random_seed = false;
  /// Seconds; 0 for a minute, or longer if checkpoints are slow to write.
  double checkpoint_every = 0;
  /// Empty if the config names none.
  std::string output_file;
  std::vector<DataFile> data_files;
  /// Of how those were read.
  std::vector<std::string> data_notes, data_warnings;
  /// The paths of the config and of the files that it names.
  std::vector<std::filesystem::path> inputs;

  /// With the overrides made in what was written.
  ConfigSource source;

  /// The same error, starting with the file and line of its key if it has those.
  [[nodiscard]] InputError located(const InputError& error) const;
};

/// These throw InputError for what is not TOML.
ConfigSource config_in_file(const std::filesystem::path& path);
ConfigSource config_in_text(const std::string& text);
/// A config with these options and no parameters. Throws InputError if they are out of range.
ConfigSource config_with(const std::string& model, const Options& options, bool single);

/// From KEY=VALUE, whose value is TOML or else text. `name` is ConfigSource::override_name.
Override parse_override(const std::string& assignment, const std::string& name);

/// Checks every key but the model's parameters, and reads the data files.
Config read_config(ConfigSource source);

/// The options, precision and sweep of a config's tables.
void read_tables(const Setting& root, Config& config);

/// A config that runs the plan again, with every choice made. With `whole`, it has the keys at their defaults too.
Setting resolved_config(const Plan& plan, bool whole);

}  // namespace mc::detail
