#include "hardware.hpp"

#include <fmt/format.h>

#include "../../rng/base/error.hpp"
#include "plan_checks.hpp"

namespace mc::detail {

std::vector<int> choose_devices(const Options& options, const KernelTable* kernels, std::string& why_cpu) {
  why_cpu.clear();
  if (options.backend == Backend::cpu) return {};
  const int count = cuda_device_count(why_cpu);
  if (count > 0 && kernels != nullptr && !kernels->has_gpu_code())
    why_cpu = "the model was not compiled by nvcc; call mc::run from a .cu file";
  std::vector<int> devices = options.devices;
  if (why_cpu.empty() && devices.empty()) devices.push_back(current_cuda_device());
  for (const int device : devices) {
    if (!why_cpu.empty()) break;
    if (device >= count) {
      throw InputError("run.devices",
                       fmt::format("there is no device {}; they are numbered from 0 to {}", device, count - 1));
    }
    why_cpu = cuda_obstacle(device, kernels);
  }
  if (why_cpu.empty()) return devices;
  if (options.backend == Backend::automatic) return {};
  throw InputError("run.backend", fmt::format(R"("cuda" cannot be used: {}. Try "auto" or "cpu")", why_cpu));
}

std::shared_ptr<Executor> Hardware::executor_for(const Options& options, const KernelTable& kernels) {
  const std::vector<int> devices = choose_devices(options, &kernels, why_cpu_);
  if (devices.empty() && kernels.baseline == nullptr && kernels.avx2 == nullptr && kernels.avx512 == nullptr) {
    throw InputError("run.backend", "this model runs on the GPU only" + (why_cpu_.empty() ? "" : ", and " + why_cpu_));
  }
  if (!devices.empty() && options.arithmetic == Arithmetic::portable && !kernels.has_gpu_code(Arithmetic::portable)) {
    throw InputError("run.arithmetic",
                     R"(cannot be "portable": the model's code for the GPU was compiled for fast arithmetic; compile )"
                     "it with -DMC_PORTABLE --fmad=false, as linking mcsim::portable does, or run it on the CPU");
  }
  if (!devices.empty()) check_gpu_generator(options, kernels);
  if (cuda_stream_ && devices.size() > 1)
    throw InputError("run.devices", "a session on the caller's stream uses one device");
  const Tuning tuning{options.threads, options.block_size, options.blocks};
  if (executor_ != nullptr && devices == devices_ && tuning == tuning_) return executor_;

  executor_.reset();
  std::vector<std::shared_ptr<Executor>> members;
  if (devices.empty()) members.push_back(make_cpu_executor(tuning));
  for (const int device : devices)
    members.push_back(make_cuda_executor(device, tuning, cuda_stream_ ? &*cuda_stream_ : nullptr));
  executor_ = make_pool(std::move(members));
  devices_ = devices;
  tuning_ = tuning;
  return executor_;
}

}  // namespace mc::detail
