// The HDF5 result file, which is also the checkpoint. docs/file-format.md describes it.
#pragma once

#include <filesystem>
#include <variant>

#include "../estimate/estimate.hpp"
#include "hdf5.hpp"

namespace mc::detail {

/// The newest that can be read. A file has the oldest that can hold it.
inline constexpr int format_version = 5;

/// The config that runs it again, with a comment if that takes more.
std::string rerun_config(const Run& run);

/// Writes the root attributes that every mcsim file has. `content` is "run" or "seeding", and `version` is that of
/// the mcsim which computed it.
void write_header(h5::Writer& writer, const std::string& content, const std::string& version, int format = 1);

/// The file's bytes.
std::string encode(const Run& run, const Report& report);

/// The JSON of a seeding test, which its file keeps whole.
struct SeedingJson {
  std::string text;
};
using FileContent = std::variant<Run, SeedingJson>;

/// Throws InputError if the file is missing, damaged, not mcsim's, or of a newer format. It runs no model's code.
FileContent read_any(const std::filesystem::path& path);
/// Refuses a seeding test.
Run read_result(const std::filesystem::path& path);

}  // namespace mc::detail
