// Compiles and loads a model's source, with only the kernels that one run needs.
#pragma once

#include <filesystem>

#include "../../rng/error.hpp"
#include "../model/instance.hpp"
#include "../options.hpp"

namespace mc::detail {

/// The folder of mcsim's headers: those installed beside this program, or else `built_from`.
std::filesystem::path header_folder(const std::filesystem::path& built_from);

struct LoadedModel {
  Instance (*make)() = nullptr;
  /// The text of the user's files.
  std::string source;
};

class ModelCompiler {
 public:
  /// With `traced`, compiles for a replay.
  ModelCompiler(std::filesystem::path headers, const Options& options, bool single, bool traced);

  /// `definition` is C++ that defines Model, after <mc/mc.hpp>.
  [[nodiscard]] LoadedModel load(const std::string& definition) const;
  [[nodiscard]] LoadedModel load_file(const std::filesystem::path& path) const;

  /// Set when there is a GPU, but no compiler for it.
  [[nodiscard]] const std::string& why_cpu() const { return why_cpu_; }

 private:
  std::filesystem::path headers_;
  bool single_;
  unsigned build_ = 0;
  std::vector<std::string> command_;
  std::string why_cpu_;
};

}  // namespace mc::detail
