// Compiles and loads a model's source, with only the kernels that one run needs.
#pragma once

#include <filesystem>
#include <set>

#include "../model_file.hpp"
#include "cache.hpp"
#include "nvrtc.hpp"

namespace mc::detail {

struct LoadedModel {
  ModelMaker make = nullptr;
  /// The text of the user's files.
  std::string source;
};

class ModelCompiler {
 public:
  /// A user's file is ordinary C++. A generated sampler needs no standard header, and so compiles sooner.
  enum class Source { file, generated };

  /// With `traced`, compiles for a replay. Throws Error if there is no compiler.
  ModelCompiler(Source source, const Options& options, bool traced);

  [[nodiscard]] LoadedModel load_file(const std::filesystem::path& path, bool single) const;
  /// `held` is that of PickFreeze, for sensitivity indices.
  [[nodiscard]] const KernelTable& load(const GeneratedSampler& sampler, u32 held = 0) const;

  /// Set when there is a GPU, but no compiler for it.
  [[nodiscard]] const std::string& why_cpu() const { return why_cpu_; }
  [[nodiscard]] bool for_gpu() const { return nvrtc_ != nullptr || (build_ & build_gpu_job) != 0; }
  /// NVRTC and its version, or the compiler's path.
  [[nodiscard]] std::string name() const { return nvrtc_ != nullptr ? nvrtc_->name() : command_.front(); }

 private:
  std::string choose_gpu_compiler(Source source, const std::set<int>& architectures);
  void choose_cpu_compiler(Source source, bool traced);
  [[nodiscard]] const KernelTable& load_with_nvrtc(const GeneratedSampler& sampler, const Wrapping& wrapping) const;
  [[nodiscard]] Compiled compile(const std::string& source) const;

  /// The GPU kernel that the run's options call for.
  Variant variant_;
  /// As Wrapping has it. If they ask for such a method, that is all that is compiled.
  unsigned method_;
  /// One of the GPUs that the run will use.
  int device_ = 0;
  /// Either NVRTC and its architecture, or a compiler's command and the Build that it is to make.
  std::shared_ptr<const Nvrtc> nvrtc_;
  int architecture_ = 0;
  std::vector<std::string> command_;
  unsigned build_ = 0;
  std::string why_cpu_;
};

}  // namespace mc::detail
