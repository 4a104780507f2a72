#include "launch_plan.hpp"

#include <fmt/format.h>

#include "resources.hpp"

namespace mc::detail {
namespace {

int attribute(cudaDeviceAttr which, int device) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, device), "describing a device");
  return value;
}

}  // namespace

DeviceLimits::DeviceLimits(int device)
    : sms(attribute(cudaDevAttrMultiProcessorCount, device)),
      threads_per_sm(attribute(cudaDevAttrMaxThreadsPerMultiProcessor, device)),
      blocks_per_sm(attribute(cudaDevAttrMaxBlocksPerMultiprocessor, device)),
      registers_per_sm(attribute(cudaDevAttrMaxRegistersPerMultiprocessor, device)),
      // A kilobyte is left for the kernels' static shared memory.
      shared_bytes(attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, device) - 1024) {
  const DeviceGuard guard(device);
  std::size_t total = 0;
  check(cudaMemGetInfo(&memory, &total), "describing a device");
}

LaunchPlan::LaunchPlan(const DeviceLimits& device, const KernelTable& kernels, const void* kernel,
                       std::size_t shared_bytes, std::size_t scratch_bytes, const Tuning& tuning) {
  const CudaRuntime& runtime = *kernels.runtime;
  cudaFuncAttributes attributes{};
  check(runtime.attributes(&attributes, kernel),
        "loading the model's kernel (was it compiled for this GPU? See CMAKE_CUDA_ARCHITECTURES)");
  registers = attributes.numRegs;
  // The limit belongs to the kernel, which other sessions share, so it is raised once and for all.
  if (shared_bytes > static_cast<std::size_t>(attributes.maxDynamicSharedSizeBytes)) {
    const std::size_t most = device.shared_bytes + 1024 - attributes.sharedSizeBytes;
    check(runtime.set_attribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(most)),
          "asking for shared memory");
  }
  const auto resident = [&](int size, std::size_t shared) {
    int count = 0;
    if (size <= attributes.maxThreadsPerBlock)
      check(runtime.occupancy(&count, kernel, size, shared), "finding the occupancy");
    return count;
  };

  // A given size only tunes the speed, so one that this kernel cannot have is cut down.
  int size = std::min(tuning.block_size > 0 ? tuning.block_size : 256, attributes.maxThreadsPerBlock);
  // Otherwise the size that keeps the most threads resident; the earliest of equals.
  for (const int other : {128, 512, 64, 1024}) {
    if (tuning.block_size == 0 && other * resident(other, shared_bytes) > size * resident(size, shared_bytes) * 9 / 8)
      size = other;
  }
  const int per_sm = resident(size, shared_bytes);
  if (per_sm == 0) throw Error("not one block of the model's kernel fits on this GPU");
  block_size = size;
  blocks = tuning.blocks > 0 ? tuning.blocks : per_sm * device.sms;
  occupancy = static_cast<double>(per_sm * size) / device.threads_per_sm;
  if ((per_sm + 1) * size > device.threads_per_sm) {
    limited_by = "threads an SM";
  } else if (per_sm == device.blocks_per_sm) {
    limited_by = "blocks an SM";
  } else {
    limited_by = resident(size, 0) > per_sm ? "shared memory" : "registers";
  }

  // A block balances its walks among its threads, so it needs several for each.
  if (tuning.blocks == 0 && scratch_bytes == 0) waves = kernels.kind == Kind::walk ? 4 : 32;

  const std::size_t room = device.memory / 2;
  if (scratch_bytes * block_size * blocks <= room) return;
  if (scratch_bytes * block_size > room && tuning.block_size == 0) block_size = 32;
  blocks = low_half(room / (scratch_bytes * block_size));
  if (blocks == 0) {
    throw InputError(
        fmt::format("the model needs {} bytes of scratch a thread, and the GPU has room for only {} with {} threads",
                    scratch_bytes, room / block_size, block_size));
  }
  occupancy = static_cast<double>(blocks) * block_size / device.threads_per_sm / device.sms;
  limited_by = "scratch memory";
}

LaunchPlan::Grid LaunchPlan::grid(u32 slots, u32 points, bool needs_scratch, u32 sms) const {
  // Points that share a launch are left to the hardware to balance, unless each thread needs scratch.
  const u32 wanted = points > 1 && !needs_scratch ? divide_up(slots, block_size) : std::max(blocks / points, 1U);
  // A small launch is spread thinly, one warp to each of an SM's four schedulers.
  u32 slice = std::max(divide_up(slots, wanted), std::min(32U, divide_up(slots * points, 4 * sms)));
  if (slice > 32) slice = divide_up(slice, 32U) * 32;
  if (slice > block_size && waves > 1) slice = divide_up(slice, waves * block_size) * block_size;
  return {slice, divide_up(slots, slice), std::min(block_size, divide_up(slice, 32U) * 32)};
}

Facts LaunchPlan::facts() const {
  return {{"block size", std::to_string(block_size)},
          {"blocks", std::to_string(blocks)},
          {"waves", std::to_string(waves)},
          {"registers", std::to_string(registers)},
          {"occupancy", fmt::format("{:.0f}%", 100 * occupancy)},
          {"limited by", limited_by}};
}

}  // namespace mc::detail
