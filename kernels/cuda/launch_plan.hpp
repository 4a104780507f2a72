// The block size and grid for a kernel, from the SM count and the occupancy API. They decide speed only.
#pragma once

#include "../work/executor.hpp"
#include "runtime_table.hpp"

namespace mc::detail {

/// What a plan needs to know of a device.
struct DeviceLimits {
  explicit DeviceLimits(int device);

  int sms, threads_per_sm, blocks_per_sm, registers_per_sm;
  /// The most dynamic shared memory that a block can have.
  std::size_t shared_bytes;
  /// Free when the executor started.
  std::size_t memory = 0;
};

struct LaunchPlan {
  LaunchPlan(const DeviceLimits& device, const KernelTable& kernels, const void* kernel, std::size_t shared_bytes,
             std::size_t scratch_bytes, const Tuning& tuning);

  /// For each point of a launch: the slots that a block takes, the blocks, and the threads of each.
  struct Grid {
    u32 slice, blocks, block_size;
  };
  [[nodiscard]] Grid grid(u32 slots, u32 points, bool needs_scratch, u32 sms) const;

  [[nodiscard]] Facts facts() const;

  u32 block_size = 0;
  /// The blocks that are resident at once, or fewer if their scratch memory would not fit.
  u32 blocks = 0;
  /// A large launch has up to this many times those. Warps do not advance evenly, so a single wave ends half idle.
  u32 waves = 1;
  int registers = 0;
  double occupancy = 0;
  const char* limited_by = "";
};

}  // namespace mc::detail
