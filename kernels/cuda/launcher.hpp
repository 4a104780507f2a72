// Launching a job's kernels on one GPU, in device memory that is kept from job to job.
#pragma once

#include <map>

#include "../work/kernel_choice.hpp"
#include "../work/launch_plan.hpp"
#include "../work/launch_sizes.hpp"
#include "passes.hpp"
#include "states.hpp"

namespace mc::detail {

/// Consecutive sweep points that share their launches.
struct PointGroup {
  u32 first = 0, points = 1;
};

/// What a launch is for, which decides the memory that it needs.
enum class Purpose {
  /// A summing kernel writes only records.
  sum,
  /// A recording kernel writes every value, and a second pass makes records of those.
  record,
  /// The values themselves are wanted.
  inspect
};

/// Its device must be current for every call.
class Launcher {
 public:
  /// `stream` is the caller's cudaStream_t, or null for one of its own.
  Launcher(int device, const Tuning& tuning, void* const* stream);

  /// Chooses the job's kernel and places its samplers.
  void load(const Job& job);

  [[nodiscard]] const Job& job() const { return *job_; }
  [[nodiscard]] const KernelChoice& choice() const { return choice_; }
  [[nodiscard]] const DeviceLimits& limits() const { return limits_; }
  [[nodiscard]] const CudaStream& stream() const { return stream_; }
  /// Whether the job has a summing kernel.
  [[nodiscard]] bool sums() const { return choice_.summing != nullptr; }
  /// The cells of scratch for each thread. A chain's scratch is among its own cells.
  [[nodiscard]] u32 thread_scratch() const;

  /// The cells of a team's scratch if that fits in shared memory, and otherwise 0.
  [[nodiscard]] u32 shared_cells() const;

  /// That of the kernel which does most of the job, and the streams that this keeps resident.
  const LaunchPlan& main_plan();
  u64 width();

  /// A launch of these points on these streams, which is still without work or memory.
  Launch describe(const PointGroup& group, const Streams& streams);
  /// Gives it the pairs, slopes and histogram axes of its points.
  void add_analyses(Launch& launch, const PointGroup& group);

  /// The most streams that one launch can hold, and work cut into such pieces.
  [[nodiscard]] u64 capacity(const Launch& launch, u32 points, Purpose purpose) const;
  [[nodiscard]] std::vector<Work> pieces(const Launch& launch, const Work& work, u32 points, Purpose purpose) const;

  /// Gives a launch a piece of work, with the memory and the opening states that it needs.
  void prepare(Launch& launch, const Work& piece, u32 points, Purpose purpose);
  /// This changes whenever the records of an earlier launch may have been overwritten.
  [[nodiscard]] u64 generation() const { return generation_; }

  /// Each of these queues the kernels for its Purpose.
  void sum(const Launch& launch, u32 points) { start(*choice_.summing, launch, points); }
  void record(Launch launch, const PointGroup& group);
  void inspect(const Launch& launch) { start(recording_kernel(launch.streams), launch, 1); }

  /// Adds a launch's records to a partial for each point. If some stream is unfit it adds nothing and returns false.
  bool reduce(const Launch& launch, std::span<Partial> partials) {
    return reducer_.reduce(launch, pairs_, partials, stream_);
  }

 private:
  /// Refuses a model whose flags break portable arithmetic.
  void try_flags(const KernelTable& kernels);
  Placer placer();
  [[nodiscard]] const DeviceKernel& recording_kernel(const Streams& streams) const;
  [[nodiscard]] std::size_t shared_bytes(const DeviceKernel& kernel) const;
  const LaunchPlan& plan_for(const DeviceKernel& kernel);
  void start(const DeviceKernel& kernel, Launch launch, u32 points);

  Tuning tuning_;
  DeviceLimits limits_;
  CudaStream stream_;
  /// By kernel, shared memory and scratch; and for teams, their threads and their chains.
  std::map<std::tuple<const void*, std::size_t, std::size_t, u32, u64>, LaunchPlan> plans_;

  const void* passed_trial_ = nullptr;

  const Job* job_ = nullptr;
  KernelChoice choice_;
  u64 generation_ = 0;
  /// In the arena. The analyses are placed when first needed, which for plain runs is never.
  const char* samplers_ = nullptr;
  const Array<StructRun>* struct_runs_ = nullptr;
  const Analysis* analyses_ = nullptr;
  const ColumnPair* pairs_ = nullptr;

  DeviceArena arena_;
  DeviceBuffer records_, values_, scratch_;
  StateMaker states_;
  Reducer reducer_;
};

}  // namespace mc::detail
