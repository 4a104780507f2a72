// The arithmetic of GPU launches, on a described device. None of this needs a real one.
#include <random>

#include "../../kernels/work/launch_plan.hpp"
#include "../../kernels/work/launch_sizes.hpp"
#include "../support/simulate.hpp"

namespace test {
namespace {

using namespace mc::detail;  // NOLINT(google-build-using-namespace)

/// Shaped as an H100, with 80 GB.
constexpr DeviceLimits device{.sms = 132,
                              .threads_per_sm = 2048,
                              .blocks_per_sm = 32,
                              .shared_bytes = 226 << 10,
                              .memory = std::size_t{80} << 30};

/// An SM has 65,536 registers and 228 KiB of shared memory.
KernelDemands kernel_with(int registers, std::size_t shared_bytes = 0, std::size_t scratch_bytes = 0) {
  return {.registers = registers,
          .largest_block = std::min(1024, 65536 / registers / 32 * 32),
          .shared_bytes = shared_bytes,
          .scratch_bytes = scratch_bytes,
          .resident_blocks = [registers](int size, std::size_t shared) {
            const int by_shared = shared > 0 ? static_cast<int>((228 << 10) / shared) : device.blocks_per_sm;
            return std::min({device.blocks_per_sm, device.threads_per_sm / size, 65536 / registers / size, by_shared});
          }};
}

TEST(LaunchPlans, TeamsShrinkWhileThatCostsAnSmNoThreadsThatItNeeds) {
  const auto team_size = [](const KernelDemands& kernel, u64 chains) {
    return plan_teams(device, kernel, {}, 256, chains).block_size;
  };
  EXPECT_EQ(team_size(kernel_with(128), 1), 256);
  EXPECT_EQ(team_size(kernel_with(128), 256), 256);
  // The registers allow 512 threads, which eight teams of 64 have.
  EXPECT_EQ(team_size(kernel_with(128), 1024), 64);
  EXPECT_EQ(team_size(kernel_with(32), 1024), 128);
  EXPECT_EQ(team_size(kernel_with(128), 100'000), 32);
  // Only two teams' scratch fits.
  EXPECT_EQ(team_size(kernel_with(128, 100 << 10), 100'000), 256);
}

TEST(LaunchPlans, FillTheDeviceAndSayWhatLimitsThem) {
  const LaunchPlan light = plan_launch(device, kernel_with(32), {});
  EXPECT_EQ(std::tuple(light.block_size, light.blocks, light.waves), std::tuple(256, 8 * 132, 32));
  EXPECT_EQ(light.occupancy, 1);
  EXPECT_STREQ(light.limited_by, "threads an SM");

  const LaunchPlan heavy = plan_launch(device, kernel_with(128), {});
  EXPECT_EQ(std::tuple(heavy.block_size, heavy.blocks), std::tuple(256, 2 * 132));
  EXPECT_STREQ(heavy.limited_by, "registers");

  // Two blocks of 256 would need more registers than there are, but three of 128 do not.
  EXPECT_EQ(plan_launch(device, kernel_with(168), {}).block_size, 128);

  // Only two blocks fit at any size, so the largest is best.
  const LaunchPlan shared = plan_launch(device, kernel_with(32, 100 << 10), {});
  EXPECT_EQ(std::tuple(shared.block_size, shared.blocks), std::tuple(1024, 2 * 132));
  EXPECT_STREQ(plan_launch(device, kernel_with(32, 100 << 10), {.block_size = 128}).limited_by, "shared memory");
  EXPECT_STREQ(plan_launch(device, kernel_with(32), {.block_size = 32}).limited_by, "blocks an SM");
  EXPECT_THROW(plan_launch(device, kernel_with(32, 229 << 10), {}), mc::Error);
}

TEST(LaunchPlans, TakeAGivenSizeAsFarAsTheKernelAllows) {
  const LaunchPlan plan = plan_launch(device, kernel_with(128), {.block_size = 1024, .blocks = 7});
  EXPECT_EQ(std::tuple(plan.block_size, plan.blocks, plan.waves), std::tuple(512, 7, 1));
}

TEST(LaunchPlans, KeepScratchWithinHalfTheMemory) {
  for (const std::size_t scratch : {std::size_t{8}, std::size_t{1} << 20, std::size_t{256} << 20}) {
    const LaunchPlan plan = plan_launch(device, kernel_with(32, 0, scratch), {});
    EXPECT_LE(scratch * plan.block_size * plan.blocks, device.memory / 2) << scratch;
    EXPECT_GT(plan.blocks, 0);
    EXPECT_EQ(plan.waves, 1) << "a second wave would need scratch of its own";
  }
  EXPECT_THROW(plan_launch(device, kernel_with(32, 0, std::size_t{256} << 20), {.block_size = 256}), mc::InputError);
}

TEST(LaunchGrids, CoverEverySlotWithNoEmptyBlock) {
  std::mt19937 random(1);
  for (int round = 0; round < 20'000; ++round) {
    const bool scratch = round % 3 == 0;
    const LaunchPlan plan = plan_launch(device, kernel_with(32 << round % 4, 0, scratch ? 4096 : 0), {});
    const u32 points = round % 2 == 0 ? 1 : 1 + random() % 30;
    const u32 slots = 1 + random() % (1U << random() % 20);
    const Grid grid = grid_for(plan, slots, points, scratch, device.sms);
    ASSERT_GE(u64{grid.slice} * grid.blocks, slots);
    ASSERT_LT(u64{grid.slice} * (grid.blocks - 1), slots);
    ASSERT_TRUE(grid.block_size % 32 == 0 && grid.block_size > 0 && grid.block_size <= plan.block_size);
    ASSERT_TRUE(!scratch || grid.blocks * points <= plan.blocks) << "each thread needs scratch that the plan allows";
  }
}

TEST(LaunchSlots, HoldEachStreamOnceBesideThoseOfItsBatch) {
  for (const u32 batches : {1, 33, 64}) {
    for (const u32 streams : {1, 5, 64, 65, 1000}) {
      const Slots slots = slots_for({.first_stream = 70, .streams = streams}, batches);
      std::vector<int> seen(streams);
      for (u32 slot = 0; slot < slots.size(); ++slot) {
        const u32 place = slots.place(slot);
        if (place >= streams) continue;
        ++seen[place];
        ASSERT_EQ(slots.slot(place), slot);
        ASSERT_EQ(slots.batch(slot), (70 + place) % batches);
        ASSERT_EQ(slots.batch(slot), slots.batch(slot / slots.rows * slots.rows));
      }
      EXPECT_THAT(seen, testing::Each(1));
      EXPECT_LT(slots.size(), streams + batches);
    }
  }
}

TEST(LaunchSizes, PiecesAreEvenAndKeepTheShortStreamLast) {
  const auto pieces = even_pieces({.first_stream = 100, .streams = 10, .last_samples = 3}, 4, 8);
  std::vector<std::tuple<u64, u64, u32>> found;
  found.reserve(pieces.size());
  for (const Work& piece : pieces) found.emplace_back(piece.first_stream, piece.streams, piece.last_samples);
  EXPECT_THAT(found, testing::ElementsAre(std::tuple(100, 4, 8), std::tuple(104, 4, 8), std::tuple(108, 2, 3)));
  EXPECT_EQ(even_pieces({.streams = 101}, 100, 8).front().streams, 51);
  EXPECT_TRUE(even_pieces({}, 4, 8).empty());
}

TEST(LaunchSizes, StayWithinTheBudgetOrAreRefused) {
  const KernelTable single{{.single = true}};
  Job job;
  job.kernels = &single;
  job.rules.layout = {.outputs = 2};
  // Two fields and five for each column, then a state of six words; and 100 samples of two floats.
  const StreamBytes bytes = stream_bytes(job, 100);
  EXPECT_EQ(std::tuple(bytes.total(false), bytes.total(true)), std::tuple(12 * 8 + 24, 12 * 8 + 24 + 800));

  constexpr std::size_t gigabyte = 1 << 30;
  EXPECT_EQ(streams_that_fit(1024, 1, 64, 80 * gigabyte), 2 << 20);
  EXPECT_EQ(streams_that_fit(1024, 8, 64, 6 * gigabyte), 128 << 10);
  EXPECT_EQ(streams_that_fit(8, 1, 64, 80 * gigabyte), 1 << 24);
  EXPECT_EQ(streams_that_fit(gigabyte / 4, 1, 64, 80 * gigabyte), 64);
  EXPECT_THROW(streams_that_fit(gigabyte, 1, 64, 80 * gigabyte), mc::InputError);

  EXPECT_EQ(points_a_launch(1000, gigabyte / 2, 250'000, 80 * gigabyte), 4);
  EXPECT_EQ(points_a_launch(100'000, 1000, 250'000, 80 * gigabyte), 20);
  EXPECT_EQ(points_a_launch(100'000'000, 4 * gigabyte, 250'000, 80 * gigabyte), 1);
  EXPECT_EQ(chain_steps_a_launch({.outputs = 2}), 256);
  EXPECT_EQ(chain_steps_a_launch({.outputs = 10'000}), 1);
}

TEST(LaunchSizes, SummingAheadNeverPassesTheRunsEnd) {
  EXPECT_EQ(streams_to_sum_ahead({.streams = 32, .streams_to_come = 1000}, 32, 250'000), 1024);
  EXPECT_EQ(streams_to_sum_ahead({.streams = 32, .streams_to_come = 1'000'000}, 32, 1000), 992);
  EXPECT_EQ(streams_to_sum_ahead({.streams = 64, .streams_to_come = 63}, 32, 250'000), 0);
}

}  // namespace
}  // namespace test
