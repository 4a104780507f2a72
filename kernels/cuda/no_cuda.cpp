// Stands in for the CUDA back end in a build without the toolkit.
#include "../../rng/base/error.hpp"
#include "../work/executor.hpp"

namespace mc::detail {
namespace {
constexpr const char* reason = "mcsim was built without the CUDA toolkit";
}

int cuda_device_count(std::string& why_none) {
  why_none = reason;
  return 0;
}
int current_cuda_device() { throw Error(reason); }
Facts cuda_device_facts(int /*device*/) { throw Error(reason); }
int cuda_architecture(int /*device*/) { throw Error(reason); }
std::string cuda_obstacle(int /*device*/, const KernelTable* /*kernels*/) { return reason; }
int nvrtc_major_version() { return 0; }
void load_cubin(int /*device*/, const std::string& /*cubin*/, const Variant& /*variant*/, KernelTable& /*table*/) {
  throw Error(reason);
}
std::unique_ptr<Executor> make_cuda_executor(int /*device*/, const Tuning& /*tuning*/, void* const* /*stream*/) {
  throw Error(reason);
}

}  // namespace mc::detail
