// Chooses the back end, and keeps its executor between runs.
#pragma once

#include <optional>

#include "../../kernels/work/executor.hpp"
#include "../options.hpp"

namespace mc::detail {

/// The CUDA devices that a run will use; none for the CPU, and then `why_cpu` says why if the choice was automatic.
std::vector<int> choose_devices(const Options& options, bool has_gpu_code, std::string& why_cpu);

class Engine {
 public:
  explicit Engine(std::optional<void*> cuda_stream = {}) : cuda_stream_(cuda_stream) {}

  Executor& executor_for(const Options& options, const KernelTable& kernels);

  /// Hands the last executor over.
  std::unique_ptr<Executor> release() { return std::move(executor_); }

  /// Of the last executor.
  [[nodiscard]] std::string backend() const { return devices_.empty() ? "cpu" : "cuda"; }
  [[nodiscard]] const std::string& why_cpu() const { return why_cpu_; }

 private:
  std::optional<void*> cuda_stream_;
  std::unique_ptr<Executor> executor_;
  std::vector<int> devices_;
  Tuning tuning_;
  std::string why_cpu_;
};

}  // namespace mc::detail
