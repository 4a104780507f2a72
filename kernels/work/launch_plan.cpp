#include "launch_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cassert>

#include "../../rng/base/error.hpp"

namespace mc::detail {
namespace {

constexpr u32 warp_threads = 32;

u32 round_up(u32 count, u32 unit) { return divide_up(count, unit) * unit; }

int choose_block_size(const KernelDemands& kernel, const Tuning& tuning) {
  // A given size only tunes the speed, so one that this kernel cannot have is cut down.
  if (tuning.block_size > 0) return std::min(tuning.block_size, kernel.largest_block);
  // Otherwise 256, unless another size keeps an eighth more threads resident.
  const auto resident_threads = [&](int size) { return size * kernel.resident_blocks(size, kernel.shared_bytes); };
  int size = std::min(256, kernel.largest_block);
  for (const int other : {128, 512, 64, 1024}) {
    if (other <= kernel.largest_block && resident_threads(other) > resident_threads(size) * 9 / 8) size = other;
  }
  return size;
}

const char* limit_of(const DeviceLimits& device, const KernelDemands& kernel, int size, int per_sm) {
  if ((per_sm + 1) * size > device.threads_per_sm) return "threads an SM";
  if (per_sm == device.blocks_per_sm) return "blocks an SM";
  return kernel.resident_blocks(size, 0) > per_sm ? "shared memory" : "registers";
}

/// Takes threads away until their scratch fits in half of the device's memory.
void fit_scratch(LaunchPlan& plan, const DeviceLimits& device, std::size_t scratch_bytes, const Tuning& tuning) {
  const std::size_t room = device.memory / 2;
  if (scratch_bytes * plan.block_size * plan.blocks <= room) return;
  if (scratch_bytes * plan.block_size > room && tuning.block_size == 0) plan.block_size = warp_threads;
  plan.blocks = low_half(room / (scratch_bytes * plan.block_size));
  if (plan.blocks == 0) {
    throw InputError(
        fmt::format("the model needs {} bytes of scratch a thread, and the GPU has room for only {} with {} threads",
                    scratch_bytes, room / plan.block_size, plan.block_size));
  }
  plan.occupancy = static_cast<double>(plan.blocks) * plan.block_size / device.threads_per_sm / device.sms;
  plan.limited_by = "scratch memory";
}

LaunchPlan plan_blocks(const DeviceLimits& device, const KernelDemands& kernel, int size) {
  const int per_sm = kernel.resident_blocks(size, kernel.shared_bytes);
  if (per_sm == 0) throw Error("not one block of the model's kernel fits on this GPU");
  LaunchPlan plan;
  plan.block_size = size;
  plan.blocks = per_sm * device.sms;
  plan.registers = kernel.registers;
  plan.occupancy = static_cast<double>(per_sm * size) / device.threads_per_sm;
  plan.limited_by = limit_of(device, kernel, size, per_sm);
  return plan;
}

}  // namespace

LaunchPlan plan_launch(const DeviceLimits& device, const KernelDemands& kernel, const Tuning& tuning) {
  LaunchPlan plan = plan_blocks(device, kernel, choose_block_size(kernel, tuning));
  if (tuning.blocks > 0) plan.blocks = tuning.blocks;
  // A block balances its walks among its threads, so it needs several for each.
  if (tuning.blocks == 0 && kernel.scratch_bytes == 0) plan.waves = kernel.walks ? 4 : 32;
  fit_scratch(plan, device, kernel.scratch_bytes, tuning);
  return plan;
}

LaunchPlan plan_teams(const DeviceLimits& device, const KernelDemands& kernel, const Tuning& tuning, u32 threads,
                      u64 chains) {
  auto size = static_cast<int>(threads);
  if (tuning.block_size > 0 && threads > 1) return plan_blocks(device, kernel, choose_block_size(kernel, tuning));
  // Every warp repeats the rest of a step, so teams are smaller where that still leaves an SM so many threads, or as
  // many as it had.
  constexpr u64 enough_threads = 768;
  const auto threads_an_sm = [&](int each) {
    return each * std::min<u64>(kernel.resident_blocks(each, kernel.shared_bytes), divide_up<u64>(chains, device.sms));
  };
  while (std::cmp_greater(size, warp_threads) &&
         threads_an_sm(size / 2) >= std::min(enough_threads, threads_an_sm(size)))
    size /= 2;
  return plan_blocks(device, kernel, size);
}

Grid grid_for(const LaunchPlan& plan, u32 slots, u32 points, bool needs_scratch, u32 sms) {
  assert(slots > 0 && points > 0);
  // Points that share a launch are left to the hardware to balance, unless each thread needs scratch.
  const u32 wanted_blocks =
      points > 1 && !needs_scratch ? divide_up(slots, plan.block_size) : std::max(plan.blocks / points, 1U);
  // A small launch is spread thinly, one warp to each of an SM's four schedulers.
  const u32 thinnest = std::min(warp_threads, divide_up(slots * points, 4 * sms));
  u32 slice = std::max(divide_up(slots, wanted_blocks), thinnest);
  if (slice > warp_threads) slice = round_up(slice, warp_threads);
  // A large one is cut into waves, of whole blocks of slots.
  if (slice > plan.block_size && plan.waves > 1) slice = round_up(divide_up(slice, plan.waves), plan.block_size);
  return {slice, divide_up(slots, slice), std::min(plan.block_size, round_up(slice, warp_threads))};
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
