// A kernel's block size and grid, from the SM count and the occupancy. They decide speed only. It takes no device to
// work them out.
#pragma once

#include "executor.hpp"

namespace mc::detail {

/// What a plan needs to know of a device.
struct DeviceLimits {
  int sms = 0, threads_per_sm = 0, blocks_per_sm = 0;
  /// The most dynamic shared memory that a block can have.
  std::size_t shared_bytes = 0;
  /// Free when the executor started.
  std::size_t memory = 0;
};

/// What it needs to know of a kernel, and of the job that this runs.
struct KernelDemands {
  int registers = 0, largest_block = 0;
  /// Whether its streams are walks, which differ in length.
  bool walks = false;
  /// Dynamic shared memory for a block, and scratch memory for a thread.
  std::size_t shared_bytes = 0, scratch_bytes = 0;
  /// The occupancy API: how many blocks of this size, with this shared memory, an SM holds at once.
  std::function<int(int block_size, std::size_t shared_bytes)> resident_blocks{};
};

struct LaunchPlan {
  u32 block_size = 0;
  /// The blocks that are resident at once, or fewer if their scratch memory would not fit.
  u32 blocks = 0;
  /// A large launch has up to this many times those. Warps do not advance evenly, so a single wave ends half idle.
  u32 waves = 1;
  int registers = 0;
  /// The share of the device's threads that are resident, and what keeps it from being more.
  double occupancy = 0;
  const char* limited_by = "";

  [[nodiscard]] Facts facts() const;
};

/// Throws Error if not one block fits, and InputError if its scratch memory does not.
LaunchPlan plan_launch(const DeviceLimits& device, const KernelDemands& kernel, const Tuning& tuning);

/// The same for a kernel whose blocks are teams, which can use so many threads, and have so many chains to run.
LaunchPlan plan_teams(const DeviceLimits& device, const KernelDemands& kernel, const Tuning& tuning, u32 threads,
                      u64 chains);

/// For each point of a launch: the slots that a block takes, the blocks, and the threads of each. The blocks cover
/// every slot, and none is empty.
struct Grid {
  u32 slice, blocks, block_size;
};

/// The grid for `slots` slots at each of `points` points.
Grid grid_for(const LaunchPlan& plan, u32 slots, u32 points, bool needs_scratch, u32 sms);

}  // namespace mc::detail
