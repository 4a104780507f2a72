// The HDF5 result file, which is also the checkpoint. docs/file-format.md describes it.
#pragma once

#include <filesystem>

#include "../config/config.hpp"
#include "../stats/estimate.hpp"
#include "hdf5.hpp"

namespace mc::detail {

inline constexpr int format_version = 1;

const char* program_version();

/// A run with what else its file keeps.
struct StoredRun {
  Run run;
  std::vector<DataFile> data_files;
  /// Of the program that wrote the file.
  std::string version = program_version();
  int draw_layout = 0;
};

/// The back end, version and compiler, any of which can change a result's bits.
std::string build_of(const StoredRun& stored);

/// The config that runs it again, with a comment if that takes more.
std::string rerun_config(const Run& run);

/// Writes the root attributes that every mcsim file has. `content` is "run" or "seeding".
void write_header(h5::Writer& writer, const std::string& content);

/// The file's bytes.
std::string encode(const StoredRun& stored, const Report& report);

/// What a file holds: a run, or the JSON of a seeding test.
struct FileContent {
  StoredRun stored;
  std::string seeding;
};

/// Throws InputError if the file is missing, damaged, not mcsim's, or of a newer format. It runs no model's code.
FileContent read_any(const std::filesystem::path& path);
/// Refuses a seeding test.
StoredRun read_result(const std::filesystem::path& path);

/// A number that every element of an output has.
struct Field {
  const char* name;
  double (*get)(const Estimate&);
};
/// Those that apply to this output.
std::vector<Field> fields_of(const Plan& plan, const OutputInfo& output);

/// As "depth_under", for each of Output::outside.
std::vector<std::string> outside_names(const OutputInfo& output);

}  // namespace mc::detail
