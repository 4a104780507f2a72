// Generated samplers as GPU kernels, by NVIDIA's run-time compiler. It is one library, and needs no toolkit.
#pragma once

#include <filesystem>
#include <memory>

#include "../../kernels/work/kernel_table.hpp"
#include "../formula/code_writer.hpp"

namespace mc::detail {

/// The newest of the known architectures whose PTX a GPU can run, as 90 for 9.0; or 0 if it is older than them all.
int nearest_architecture(const std::vector<int>& known, int architecture);

class Nvrtc {
 public:
  /// The library that MCSIM_NVRTC names, or else the one that suits this build; null if there is none.
  static std::shared_ptr<const Nvrtc> find();

  explicit Nvrtc(void* library);

  /// As "NVRTC 13.0".
  [[nodiscard]] const std::string& name() const { return name_; }

  /// Its options for an architecture, other than where the headers are.
  [[nodiscard]] std::vector<std::string> flags(int architecture, Arithmetic arithmetic) const;
  [[nodiscard]] const std::vector<int>& architectures() const { return architectures_; }

  /// The machine code of one kernel, named mcsim_kernel, for an architecture such as 90; or PTX, if that is newer
  /// than this NVRTC. It needs no GPU. A compile error is an InputError.
  [[nodiscard]] std::string compile(const std::string& source, const std::filesystem::path& headers, int architecture,
                                    Arithmetic arithmetic) const;

 private:
  template <class... Arguments>
  int call(const char* function, Arguments... arguments) const;

  void* library_;
  std::string name_;
  std::vector<int> architectures_;
};

/// A sampler's code, then lines that name it Sampler and have the compiler confirm its facts.
std::string sampler_source(const GeneratedSampler& sampler);

/// The method that a sampler is compiled for: 0, or its Build; and the `Held` of a PickFreeze.
struct Wrapping {
  unsigned method = 0;
  u32 held = 0;
};

/// The type that then runs, its facts, and where a sampler's table points to its code. That is null for the sampler
/// itself. A method that cannot serve the sampler is left out, and the planner says why.
struct Wrapper {
  std::string type;
  SamplerFacts facts;
  const KernelTable* KernelTable::*place = nullptr;
};
Wrapper wrapper_for(const SamplerFacts& sampler, const Wrapping& wrapping);

/// The source of one of a sampler's kernels.
std::string kernel_source(const GeneratedSampler& sampler, const Variant& variant, const Wrapping& wrapping = {});

}  // namespace mc::detail
