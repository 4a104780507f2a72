// One GPU as an Executor: it takes a job's points in groups, and hands each group to the runner for its kind.
#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "runners.hpp"
#include "scores.hpp"

namespace mc::detail {
namespace {

class CudaExecutor final : public Executor {
 public:
  CudaExecutor(int device, const Tuning& tuning, void* const* stream)
      : device_(device), device_facts_(cuda_device_facts(device)), launcher_(device, tuning, stream) {}
  CudaExecutor(const CudaExecutor&) = delete;
  CudaExecutor& operator=(const CudaExecutor&) = delete;
  ~CudaExecutor() override {
    try {
      closing_.emplace(device_);
    } catch (
        const Error&) {  // NOLINT(bugprone-empty-catch): CUDA has shut down or failed, and has nothing left to free
    }
  }

  void load(const Job& job) override {
    const DeviceGuard guard(device_);
    launcher_.load(job);
  }

  bool run(const Work& work, std::span<Partial> partials, const std::atomic<bool>& cancel) override {
    const DeviceGuard guard(device_);
    const Job& job = launcher_.job();
    const u32 together = points_together(work);
    for (u32 done = 0; done < partials.size() && !cancel; done += together) {
      const u32 first = low_half(work.first_point) + done;
      const PointGroup group{first, std::min<u32>(together, partials.size() - done)};
      const std::span<Partial> own = partials.subspan(done, group.points);
      Launch launch = launcher_.describe(group, job.streams_of(first));
      launch.shared_bins = launcher_.choice().shared_bins;
      scores_.open(job, launch, group.points, launcher_.stream());
      if (job.rules.layout.chain) {
        chains_.run(launch, first, work, own.front(), cancel);
      } else {
        streams_.run(launch, group, work, own, cancel);
      }
      scores_.collect(job, launch, own, launcher_.stream());
    }
    for (Partial& partial : partials) partial.attempt(job, work);
    return !cancel;
  }

  RawSamples inspect(std::size_t point, const Streams& streams, const Work& work, std::span<u64> chains,
                     const std::atomic<bool>& cancel) override {
    const DeviceGuard guard(device_);
    return inspector_.run(low_half(point), streams, work, chains, cancel);
  }

  u64 width() override {
    const DeviceGuard guard(device_);
    return launcher_.width();
  }

  /// A warp for each of an SM's four schedulers.
  u64 enough_chains() override {
    const DeviceGuard guard(device_);
    constexpr u32 threads = 4 * Team::warp;
    const u32 each = launcher_.job().kernels->team ? std::max(launcher_.main_plan().block_size, +Team::warp) : 1;
    return u64{divide_up(threads, each)} * launcher_.limits().sms;
  }

  [[nodiscard]] double nominal_speed() const override { return 4e9 * launcher_.limits().sms; }

  Facts facts() override {
    const DeviceGuard guard(device_);
    const KernelChoice& choice = launcher_.choice();
    Facts facts = device_facts_;
    facts.emplace_back("kernel", launcher_.sums() ? "summing" : "recording");
    facts.emplace_back("chosen because", choice.reason);
    if (const u32 bins = launcher_.job().tally_bins; bins > 0)
      facts.emplace_back("tally bins", fmt::format("{} of {} in shared memory", choice.shared_bins.size, bins));
    if (launcher_.job().kernels->team) {
      facts.emplace_back(
          "team", fmt::format("{} threads a chain{}", launcher_.main_plan().block_size, launcher_.job().team_reason));
      if (launcher_.job().scratch_cells > 0)
        facts.emplace_back("scratch", launcher_.shared_cells() > 0 ? "in shared memory" : "in global memory");
    }
    for (auto& fact : launcher_.main_plan().facts()) facts.push_back(std::move(fact));
    return facts;
  }

 private:
  /// How many points share their launches. Only those that share their streams can.
  u32 points_together(const Work& work) {
    const Job& job = launcher_.job();
    if (job.points.size() == 1 || job.rules.layout.chain || job.points[1].stream_offset != 0) return 1;
    const u64 slots = work.streams + job.streams.batches;
    // Totals and scores get an eighth of the budget at most, since they are copied back to the host.
    const std::size_t bytes =
        slots * stream_bytes(job, job.streams.samples_per_stream).total(!launcher_.sums()) +
        8 * (Reducer::bytes_a_point(job.rules.layout, job.streams.batches) + DeviceScores::bytes_a_point(job));
    const u32 points = points_a_launch(slots, bytes, launcher_.width(), launcher_.limits().memory);
    // With scratch the points divide one wave of blocks, and each should have a few.
    return launcher_.thread_scratch() > 0 ? std::clamp(launcher_.main_plan().blocks / 4, 1U, points) : points;
  }

  int device_;
  /// Keeps the device current while the members below are destroyed.
  std::optional<DeviceGuard> closing_;
  Facts device_facts_;
  Launcher launcher_;
  DeviceScores scores_;
  StreamRunner streams_{launcher_};
  ChainRunner chains_{launcher_};
  Inspector inspector_{launcher_};
};

}  // namespace

std::unique_ptr<Executor> make_cuda_executor(int device, const Tuning& tuning, void* const* stream) {
  const DeviceGuard guard(device);
  return std::make_unique<CudaExecutor>(device, tuning, stream);
}

}  // namespace mc::detail
