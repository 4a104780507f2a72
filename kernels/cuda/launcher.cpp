#include "launcher.hpp"

#include <algorithm>

#include "../work/axes.hpp"
#include "../work/flaws.hpp"
#include "runtime_table.hpp"

namespace mc::detail {
namespace {

/// Of a block's shared memory, this is left for the kernels' static variables.
constexpr std::size_t static_shared_bytes = 1024;

DeviceLimits limits_of(int device) {
  const auto attribute = [&](cudaDeviceAttr which) { return device_attribute(device, which); };
  DeviceLimits limits{.sms = attribute(cudaDevAttrMultiProcessorCount),
                      .threads_per_sm = attribute(cudaDevAttrMaxThreadsPerMultiProcessor),
                      .blocks_per_sm = attribute(cudaDevAttrMaxBlocksPerMultiprocessor),
                      .shared_bytes = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) - static_shared_bytes};
  std::size_t total = 0;
  check(cudaMemGetInfo(&limits.memory, &total), "describing a device");
  return limits;
}

/// Asks the runtime about a kernel, and lets it have the shared memory that it needs.
KernelDemands demands_of(const KernelTable& kernels, const void* kernel, const DeviceLimits& device,
                         std::size_t shared_bytes, std::size_t scratch_bytes) {
  const CudaRuntime& runtime = *kernels.runtime;
  cudaFuncAttributes attributes{};
  check(runtime.attributes(&attributes, kernel), "loading the model's kernel");
  // The limit belongs to the kernel, which other sessions share, so it is raised once and for all.
  if (shared_bytes > static_cast<std::size_t>(attributes.maxDynamicSharedSizeBytes)) {
    const std::size_t most = device.shared_bytes + static_shared_bytes - attributes.sharedSizeBytes;
    check(runtime.set_attribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(most)),
          "asking for shared memory");
  }
  return {.registers = attributes.numRegs,
          .largest_block = attributes.maxThreadsPerBlock,
          .walks = kernels.kind == Kind::walk,
          .shared_bytes = shared_bytes,
          .scratch_bytes = scratch_bytes,
          .resident_blocks = [&runtime, kernel](int block_size, std::size_t shared) {
            int count = 0;
            check(runtime.occupancy(&count, kernel, block_size, shared), "finding the occupancy");
            return count;
          }};
}

/// As Launch::struct_runs.
const Array<StructRun>* place_struct_runs(const Job& job, const Placer& place) {
  if (std::ranges::all_of(job.points, [](const Point& point) { return point.struct_runs.empty(); })) return nullptr;
  std::vector<Array<StructRun>> of_points;
  of_points.reserve(job.points.size());
  for (const Point& point : job.points) of_points.push_back(place_array(place, point.struct_runs));
  return place_all(place, of_points);
}

}  // namespace

Launcher::Launcher(int device, const Tuning& tuning, void* const* stream)
    : tuning_(tuning), limits_(limits_of(device)), stream_(stream) {}

void Launcher::load(const Job& job) {
  job_ = &job;
  choice_ = choose_kernel(job, limits_.shared_bytes);
  ++generation_;
  arena_.reset();
  analyses_ = nullptr;
  if (job.rules.arithmetic == Arithmetic::portable) try_flags(*job.kernels);
  std::vector<char> samplers;
  for (const Point& point : job.points) {
    const SamplerBytes sampler = point.sampler(placer());
    const auto* bytes = reinterpret_cast<const char*>(sampler.data());
    samplers.insert(samplers.end(), bytes, bytes + job.kernels->sampler_bytes);
  }
  samplers_ = static_cast<const char*>(placer()(samplers.data(), samplers.size()));
  struct_runs_ = place_struct_runs(job, placer());
}

void Launcher::try_flags(const KernelTable& kernels) {
  if (kernels.device_trial == nullptr || kernels.device_trial == passed_trial_) return;
  void* on_device = arena_.take(sizeof(Flaw));
  void* arguments[] = {static_cast<void*>(&on_device)};
  check(kernels.runtime->launch(kernels.device_trial, 1, 1, arguments, 0, stream_), "trying the model's arithmetic");
  Flaw found = Flaw::none;
  stream_.copy(&found, on_device, sizeof found);
  stream_.wait();
  refuse_device_flaw(found);
  passed_trial_ = kernels.device_trial;
}

Placer Launcher::placer() {
  return [this](const void* data, std::size_t bytes) -> const void* {
    void* copy = arena_.take(bytes);
    stream_.copy(copy, data, bytes);
    return copy;
  };
}

u32 Launcher::thread_scratch() const {
  return job_->rules.layout.chain || !job_->gpu_needs_scratch ? 0 : job_->scratch_cells;
}

const DeviceKernel& Launcher::recording_kernel(const Streams& streams) const {
  return recording_kernel_for(*job_, streams.generator);
}

u32 Launcher::shared_cells() const {
  const std::size_t bytes = choice_.tally_bytes + Team::sum_bytes + sizeof(u64) * job_->scratch_cells;
  return job_->kernels->team && bytes <= limits_.shared_bytes ? job_->scratch_cells : 0;
}

std::size_t Launcher::shared_bytes(const DeviceKernel& kernel) const {
  if (job_->kernels->team) return choice_.tally_bytes + Team::sum_bytes + sizeof(u64) * shared_cells();
  return choice_.tally_bytes + (&kernel == choice_.summing ? choice_.histogram_bytes : 0);
}

const LaunchPlan& Launcher::plan_for(const DeviceKernel& kernel) {
  const std::size_t shared = shared_bytes(kernel), scratch = thread_scratch() * sizeof(u64);
  const bool team = job_->kernels->team;
  const std::tuple key(kernel.address, shared, scratch, job_->team_threads, team ? job_->chains : 0);
  if (!plans_.contains(key)) {
    const KernelDemands demands = demands_of(*job_->kernels, kernel.address, limits_, shared, scratch);
    plans_[key] = team ? plan_teams(limits_, demands, tuning_, job_->team_threads, job_->chains)
                       : plan_launch(limits_, demands, tuning_);
  }
  return plans_.at(key);
}

const LaunchPlan& Launcher::main_plan() {
  return plan_for(sums() ? *choice_.summing : recording_kernel(job_->streams));
}

u64 Launcher::width() {
  const LaunchPlan& plan = main_plan();
  return u64{plan.blocks} * (job_->kernels->team ? 1 : plan.block_size);
}

Launch Launcher::describe(const PointGroup& group, const Streams& streams) {
  Launch launch;
  launch.streams = streams;
  launch.rules = job_->rules;
  launch.samplers = samplers_ + std::size_t{group.first} * job_->kernels->sampler_bytes;
  launch.sobol = states_.sobol_tables(streams, stream_);
  launch.scratch_cells = thread_scratch();
  launch.struct_runs = struct_runs_ != nullptr ? struct_runs_ + group.first : nullptr;
  launch.contiguous_scratch = job_->contiguous_scratch;
  launch.cells = job_->chain_cells();
  launch.shared_cells = shared_cells();
  return launch;
}

void Launcher::add_analyses(Launch& launch, const PointGroup& group) {
  if (analyses_ == nullptr) {
    const std::vector<Analysis> analyses = place_analyses(*job_, placer());
    pairs_ = analyses.front().pairs;
    analyses_ = place_all(placer(), analyses);
  }
  launch.analyses = analyses_ + group.first;
}

u64 Launcher::capacity(const Launch& launch, u32 points, Purpose purpose) const {
  const StreamBytes bytes = stream_bytes(*job_, launch.streams.samples_per_stream);
  return streams_that_fit(bytes.total(purpose != Purpose::sum), points, launch.streams.batches, limits_.memory);
}

std::vector<Work> Launcher::pieces(const Launch& launch, const Work& work, u32 points, Purpose purpose) const {
  return even_pieces(work, capacity(launch, points, purpose), launch.streams.samples_per_stream);
}

void Launcher::prepare(Launch& launch, const Work& piece, u32 points, Purpose purpose) {
  ++generation_;
  // An inspection sums nothing, so its slots need not be sorted by batch.
  launch.slots = slots_for(piece, purpose == Purpose::inspect ? 1 : launch.streams.batches);
  launch.last_samples = piece.last_samples;
  launch.first_step = piece.first_step;
  launch.end_step = piece.end_step;
  // A chain that has started carries its generator's state with it.
  const bool opens = piece.first_step == 0;
  launch.states = opens ? states_.make(launch.streams, piece.first_stream, launch.slots.streams, stream_) : nullptr;
  const std::size_t slots = std::size_t{launch.slots.size()} * points;
  launch.records = records_.reserve<double>(slots * launch.rules.layout.fields());
  if (purpose == Purpose::sum) return;
  const std::size_t value_bytes = slots * stream_bytes(*job_, launch.streams.samples_per_stream).values;
  launch.values = values_.reserve<char>(value_bytes);
  // All of an inspection's values are copied back, and some of them are never written.
  if (purpose == Purpose::inspect) stream_.zero(launch.values, value_bytes);
}

void Launcher::record(Launch launch, const PointGroup& group) {
  add_analyses(launch, group);
  start(recording_kernel(launch.streams), launch, group.points);
  const bool portable = job_->rules.arithmetic == Arithmetic::portable;
  const auto summarise = portable ? summarise_streams<Arithmetic::portable> : summarise_streams<Arithmetic::fast>;
  summarise(launch, group.points, job_->kernels->single, job_->chains, stream_);
}

void Launcher::start(const DeviceKernel& kernel, Launch launch, u32 points) {
  Grid grid = grid_for(plan_for(kernel), launch.slots.size(), points, launch.scratch_cells > 0, limits_.sms);
  if (job_->full_warps && grid.slice < 32) grid = {32, divide_up(launch.slots.size(), 32U), 32};
  if (job_->kernels->team) grid = {1, launch.slots.streams, plan_for(kernel).block_size};
  launch.slice = grid.slice;
  launch.scratch = scratch_.reserve<u64>(std::size_t{launch.scratch_cells} * grid.blocks * points * grid.block_size);
  void* arguments[] = {&launch};
  check(job_->kernels->runtime->launch(kernel.address, dim3(grid.blocks, points), grid.block_size, arguments,
                                       shared_bytes(kernel), stream_),
        "launching the model's kernel");
}

}  // namespace mc::detail
