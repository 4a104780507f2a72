// A config file, read strictly.
#pragma once

#include <filesystem>

#include "../formula/sections.hpp"
#include "../plan/plan.hpp"

namespace mc::detail {

inline constexpr std::size_t most_config_bytes = std::size_t{16} << 20, most_data_bytes = std::size_t{32} << 20;

struct DataFile {
  std::string name, text;
};

struct Config {
  std::string model;
  bool single = false;
  Options options;
  /// With the numbers of data files in place of their names.
  Setting parameters;
  Sweep sweep;

  bool random_seed = false;
  /// Seconds; 0 for a minute, or longer if checkpoints are slow to write.
  double checkpoint_every = 0;
  /// Empty for the default.
  std::string output_file;
  std::vector<DataFile> data_files;
  /// The paths of the config and of the files that it names.
  std::vector<std::filesystem::path> inputs;
  /// What --set gave for paths into parameters that the config leaves at their defaults.
  std::vector<std::pair<std::string, Setting>> into_defaults;

  /// The file, and its settings as written.
  std::filesystem::path path;
  Setting written;

  /// The same error, starting with the file and line of its key.
  [[nodiscard]] InputError located(const InputError& error) const;
};

/// `overrides` are the KEY=VALUE arguments of --set.
Config load_config(const std::filesystem::path& path, const std::vector<std::string>& overrides);

/// The options, precision and sweep of a config's tables.
void read_tables(const Setting& root, Config& config);

/// A config that runs the plan again, with every choice made. With `whole`, it has the keys at their defaults too.
Setting resolved_config(const Plan& plan, bool whole);

}  // namespace mc::detail
