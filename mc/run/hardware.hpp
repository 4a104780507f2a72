// Chooses the back end, and keeps its executor between runs.
#pragma once

#include <optional>

#include "../../kernels/work/executor.hpp"
#include "../options.hpp"

namespace mc::detail {

/// The CUDA devices that a run will use; none for the CPU, and then `why_cpu` says why if the choice was automatic.
/// `kernels` is null if they are the library's own, or yet to be compiled.
std::vector<int> choose_devices(const Options& options, const KernelTable* kernels, std::string& why_cpu);

class Hardware {
 public:
  /// With a cudaStream_t of the caller's, all work is queued on that.
  explicit Hardware(std::optional<void*> cuda_stream = {}) : cuda_stream_(cuda_stream) {}

  /// The same one as last time, if the devices and the tuning are the same. It serves one simulation at a time.
  std::shared_ptr<Executor> executor_for(const Options& options, const KernelTable& kernels);

  /// Of the last executor.
  [[nodiscard]] std::string backend() const { return devices_.empty() ? "cpu" : "cuda"; }
  [[nodiscard]] const std::string& why_cpu() const { return why_cpu_; }

 private:
  std::optional<void*> cuda_stream_;
  std::shared_ptr<Executor> executor_;
  std::vector<int> devices_;
  Tuning tuning_;
  std::string why_cpu_;
};

}  // namespace mc::detail
