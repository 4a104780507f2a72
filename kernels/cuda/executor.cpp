// Runs streams on one GPU: it cuts work into launches that fit memory, and picks the kernel for each.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "../work/axes.hpp"
#include "../work/kernel_choice.hpp"
#include "launch_plan.hpp"
#include "passes.hpp"
#include "scores.hpp"
#include "states.hpp"

namespace mc::detail {
namespace {

constexpr u64 most_streams = 1 << 24;

/// Consecutive sweep points that share their launches.
struct Group {
  u32 first = 0, points = 1;
};

class CudaExecutor final : public Executor {
 public:
  CudaExecutor(int device, const Tuning& tuning, void* const* stream)
      : device_(device),
        tuning_(tuning),
        limits_(device),
        stream_(device, stream),
        device_facts_(cuda_device_facts(device)) {}

  void load(const Job& job) override {
    const DeviceGuard guard(device_);
    job_ = &job;
    choice_ = choose_kernel(job, limits_.shared_bytes);
    ahead_ = {};
    arena_.reset();
    analyses_ = nullptr;
    std::vector<char> samplers;
    for (const Point& point : job.points) {
      const SamplerBytes sampler = point.sampler(placer());
      const auto* bytes = reinterpret_cast<const char*>(sampler.data());
      samplers.insert(samplers.end(), bytes, bytes + job.kernels->sampler_bytes);
    }
    samplers_ = static_cast<const char*>(placer()(samplers.data(), samplers.size()));
  }

  bool run(const Work& work, std::vector<Partial>& partials, const std::atomic<bool>& cancel) override {
    const DeviceGuard guard(device_);
    const u32 together = points_together(work);
    for (u32 first = 0; first < partials.size() && !cancel; first += together) {
      const Group group{first, std::min<u32>(together, partials.size() - first)};
      const std::span<Partial> own(&partials[first], group.points);
      Launch launch = describe(group, job_->streams);
      launch.streams.offset = job_->points[first].stream_offset;
      launch.sobol = states_.sobol_tables(launch.streams, stream_);
      launch.shared_bins = choice_.shared_bins;
      scores_.open(*job_, launch, group.points, stream_);
      if (job_->rules.layout.chain) {
        run_chains(launch, group, work, own.front(), cancel);
      } else {
        run_samples(launch, group, work, own, cancel);
      }
      scores_.collect(*job_, launch, own, stream_);
    }
    for (Partial& partial : partials) partial.attempt(*job_, work);
    return !cancel;
  }

  RawSamples inspect(std::size_t point, const Streams& streams, const Work& work,
                     const std::atomic<bool>& cancel) override {
    const DeviceGuard guard(device_);
    const Layout& layout = job_->rules.layout;
    Launch launch = describe({low_half(point), 1}, streams);
    launch.sobol = states_.sobol_tables(streams, stream_);
    if (layout.chain) launch.streams.samples_per_stream = std::max(1U, low_half(work.measurements(job_->rules.warmup)));
    const u32 length = launch.streams.samples_per_stream;
    RawSamples raw;
    for_each_piece(launch, work, fit(launch, 1, true), [&](const Work& piece) {
      launch.blocks_used = blocks_used_.reserve<u64>(piece.streams);
      aim(launch, piece, 1, true);
      // All of it is copied back, and some of it is never written.
      stream_.zero(launch.values, launch.slots.size() * (stream_bytes(launch, true) - stream_bytes(launch, false)));
      if (layout.chain) {
        launch.last_samples = low_half(work.measurements(job_->rules.warmup));
        launch.chains = chains_.reserve<u64>(std::size_t{launch.slots.size()} * launch.cells.size);
        stream_.zero(launch.chains, sizeof(u64) * launch.slots.size() * launch.cells.size);
      }
      start(recording_kernel(streams), launch, 1);
      const u64* used = pinned_.fetch(launch.blocks_used, launch.slots.size(), stream_);
      const auto append = [&]<class Real>(const Real* on_device) {
        const Real* values =
            pinned_values_.fetch(on_device, std::size_t{launch.slots.size()} * length * layout.columns(), stream_);
        for (u32 place = 0; place < piece.streams; ++place) {
          const u32 slot = launch.slots.slot(place);
          const ValueTable<const Real> table{&values[slot], launch.slots.size(), layout.columns()};
          for (u32 sample = 0; sample < launch.samples(place); ++sample) {
            for (u32 column = 0; column < layout.first_probe(); ++column)
              raw.values.push_back(table.get(sample, column));
          }
          raw.blocks_used += used[slot];
        }
      };
      job_->kernels->single ? append(static_cast<float*>(launch.values)) : append(static_cast<double*>(launch.values));
      return !cancel;
    });
    return raw;
  }

  u64 width() override {
    const DeviceGuard guard(device_);
    const LaunchPlan& plan = plan_for(main_kernel());
    return u64{plan.blocks} * plan.block_size;
  }

  [[nodiscard]] double nominal_speed() const override { return 4e9 * limits_.sms; }

  Facts facts() override {
    const DeviceGuard guard(device_);
    Facts facts = device_facts_;
    facts.emplace_back("kernel", sums() ? "summing" : "recording");
    facts.emplace_back("chosen because", choice_.reason);
    if (job_->tally_bins > 0)
      facts.emplace_back("tally bins",
                         fmt::format("{} of {} in shared memory", choice_.shared_bins.size, job_->tally_bins));
    for (auto& fact : plan_for(main_kernel()).facts()) facts.push_back(std::move(fact));
    return facts;
  }

 private:
  Placer placer() {
    return [this](const void* data, std::size_t bytes) -> const void* {
      void* copy = arena_.take(bytes);
      stream_.copy(copy, data, bytes);
      return copy;
    };
  }

  [[nodiscard]] bool sums() const { return choice_.summing != nullptr; }
  [[nodiscard]] const DeviceKernel& recording_kernel(const Streams& streams) const {
    return recording_kernel_for(*job_->kernels, streams.generator);
  }
  [[nodiscard]] const DeviceKernel& main_kernel() const {
    return sums() ? *choice_.summing : recording_kernel(job_->streams);
  }

  [[nodiscard]] std::size_t shared_bytes(const DeviceKernel& kernel) const {
    return choice_.tally_bytes + (&kernel == choice_.summing ? choice_.histogram_bytes : 0);
  }
  [[nodiscard]] u32 thread_scratch() const {
    return job_->rules.layout.chain || !job_->gpu_needs_scratch ? 0 : job_->scratch_cells;
  }
  [[nodiscard]] std::size_t budget() const { return std::min<std::size_t>(limits_.memory / 6, std::size_t{2} << 30); }

  const LaunchPlan& plan_for(const DeviceKernel& kernel) {
    const std::size_t shared = shared_bytes(kernel), scratch = thread_scratch() * sizeof(u64);
    return plans_
        .try_emplace({kernel.address, shared, scratch}, limits_, *job_->kernels, kernel.address, shared, scratch,
                     tuning_)
        .first->second;
  }

  [[nodiscard]] std::size_t stream_bytes(const Launch& launch, bool recorded) const {
    const Layout& layout = launch.rules.layout;
    const std::size_t values =
        std::size_t{launch.streams.samples_per_stream} * layout.columns() * (job_->kernels->single ? 4 : 8);
    return sizeof(u64) * (layout.chain ? 2 * launch.cells.size : layout.fields()) + sizeof(State) +
           (recorded ? values : 0);
  }

  /// The most streams that one launch can hold.
  [[nodiscard]] u64 fit(const Launch& launch, u32 points, bool recorded) const {
    const u64 streams = std::min(budget() / stream_bytes(launch, recorded), most_streams) / points;
    // A launch has a slot in every batch, used or not.
    const u64 least = launch.streams.batches * stream_bytes(launch, recorded);
    if (least <= limits_.memory / 3) return std::max<u64>(streams, launch.streams.batches);
    throw InputError(
        fmt::format("the least launch needs {} bytes of GPU memory and {} can be spared; lower rng.samples_per_stream "
                    "or the model's size",
                    least, limits_.memory / 3));
  }

  u32 points_together(const Work& work) {
    const Job& job = *job_;
    if (job.points.size() == 1 || job.rules.layout.chain || job.points[1].stream_offset != 0) return 1;
    const u64 slots = work.streams + job.streams.batches;
    const std::size_t each =
        slots * stream_bytes(describe({}, job.streams), !sums()) +
        8 * (Reducer::bytes_a_point(job.rules.layout, job.streams.batches) + DeviceScores::bytes_a_point(job));
    // More than a few waves of streams would only make the buffers slower to allocate.
    u64 most = std::min({budget() / each, 8 * width() / slots, u64{1024}});
    if (thread_scratch() > 0) most = std::min<u64>(most, plan_for(main_kernel()).blocks / 4);
    return low_half(std::max<u64>(most, 1));
  }

  Launch describe(const Group& group, const Streams& streams) {
    Launch launch;
    launch.streams = streams;
    launch.rules = job_->rules;
    launch.samplers = samplers_ + std::size_t{group.first} * job_->kernels->sampler_bytes;
    launch.scratch_cells = thread_scratch();
    launch.cells = job_->chain_cells();
    return launch;
  }

  /// Calls body on even pieces of at most `most` streams, until it returns false.
  template <class Body>
  static void for_each_piece(const Launch& launch, const Work& work, u64 most, const Body& body) {
    if (work.streams == 0) return;
    const u64 size = divide_up(work.streams, divide_up(work.streams, most));
    for (u64 begin = 0; begin < work.streams; begin += size) {
      if (!body(work.part(begin, std::min(begin + size, work.streams), launch.streams.samples_per_stream))) return;
    }
  }

  /// Points a launch at a piece of work, with the memory and states that it needs.
  void aim(Launch& launch, const Work& piece, u32 points, bool recorded) {
    ahead_ = {};
    // An inspection sums nothing, so it needs no slots as padding between batches.
    const u32 batches = launch.blocks_used != nullptr ? 1 : launch.streams.batches;
    const u32 streams = low_half(piece.streams);
    launch.slots = {piece.first_stream, streams, batches, divide_up(streams, batches)};
    launch.last_samples = piece.last_samples;
    launch.first_step = piece.first_step;
    launch.end_step = piece.end_step;
    launch.states =
        piece.first_step == 0 ? states_.make(launch.streams, piece.first_stream, streams, stream_) : nullptr;
    const std::size_t slots = std::size_t{launch.slots.size()} * points;
    launch.records = records_.reserve<double>(slots * launch.rules.layout.fields());
    if (recorded) {
      launch.values = values_.reserve<char>(slots * (stream_bytes(launch, true) - stream_bytes(launch, false)));
    }
  }

  void start(const DeviceKernel& kernel, Launch launch, u32 points) {
    const auto [slice, blocks, block_size] =
        plan_for(kernel).grid(launch.slots.size(), points, launch.scratch_cells > 0, limits_.sms);
    const dim3 grid(blocks, points);
    launch.slice = slice;
    launch.scratch = scratch_.reserve<u64>(std::size_t{launch.scratch_cells} * grid.x * points * block_size);
    void* arguments[] = {&launch};
    check(job_->kernels->runtime->launch(kernel.address, grid, block_size, arguments, shared_bytes(kernel), stream_),
          "launching the model's kernel");
  }

  /// Placed when first needed, which for plain runs is never.
  void add_analyses(Launch& launch, const Group& group) {
    if (analyses_ == nullptr) {
      std::vector<Analysis> analyses;
      for (const Point& point : job_->points) analyses.push_back(place_analysis(*job_, point, placer()));
      pairs_ = analyses.front().pairs;
      analyses_ = static_cast<const Analysis*>(placer()(analyses.data(), analyses.size() * sizeof(Analysis)));
    }
    launch.analyses = analyses_ + group.first;
  }

  void record(Launch launch, const Group& group) {
    add_analyses(launch, group);
    start(recording_kernel(launch.streams), launch, group.points);
    summarise_streams(launch, group.points, job_->kernels->single, job_->chains, stream_);
  }

  void run_samples(Launch launch, const Group& group, const Work& work, std::span<Partial> partials,
                   const std::atomic<bool>& cancel) {
    const u32 length = launch.streams.samples_per_stream;
    const u64 summed = sums() ? work.streams - (work.last_samples % choice_.turn != 0 ? 1 : 0) : 0;
    if (main_kernel().variant.features != 0) add_analyses(launch, group);
    if (sum_ahead(launch, work) && reducer_.reduce(summed_ahead(work), pairs_, partials, stream_)) return;

    for_each_piece(launch, work.part(0, summed, length), fit(launch, group.points, false), [&](const Work& piece) {
      aim(launch, piece, group.points, false);
      start(*choice_.summing, launch, group.points);
      if (!reducer_.reduce(launch, pairs_, partials, stream_)) repair(launch, group, piece, partials, cancel);
      return !cancel;
    });

    if (summed == work.streams) return;
    for_each_piece(launch, work.part(summed, work.streams, length), fit(launch, group.points, true),
                   [&](const Work& piece) {
                     aim(launch, piece, group.points, true);
                     record(launch, group);
                     return reducer_.reduce(launch, pairs_, partials, stream_) && !cancel;
                   });
  }

  /// A launch takes as long as one stream does, however few it has, and a Sobol run is looked at after many small ones.
  /// So the first of those sums the streams that follow too. Only their records can wait to be asked for, so this is
  /// for jobs that score nothing else. Returns whether the records of `work` are there now.
  bool sum_ahead(Launch launch, const Work& work) {
    const u32 batches = launch.streams.batches, length = launch.streams.samples_per_stream;
    const bool scores = launch.counters != nullptr || launch.histograms.counts != nullptr;
    const bool whole_rows =
        work.first_stream % batches == 0 && work.streams % batches == 0 && work.last_samples == length;
    if (launch.streams.generator != Generator::sobol || !sums() || scores || job_->points.size() > 1 || !whole_rows)
      return false;
    const Slots& held = ahead_.slots;
    if (held.first_stream <= work.first_stream && work.first_stream + work.streams <= held.first_stream + held.streams)
      return work.streams > 0;
    const u64 most =
        std::min({work.streams + work.streams_to_come, width(), fit(launch, 1, false)}) / batches * batches;
    if (work.streams == 0 || 2 * work.streams > most) return false;
    aim(launch, {work.first_stream, most, length}, 1, false);
    start(*choice_.summing, launch, 1);
    ahead_ = launch;
    return true;
  }

  /// The rows of that launch which hold `work`.
  [[nodiscard]] Launch summed_ahead(const Work& work) const {
    Launch rows = ahead_;
    rows.records += (work.first_stream - rows.slots.first_stream) / rows.slots.batches;
    rows.slots.first_stream = work.first_stream;
    rows.slots.streams = low_half(work.streams);
    return rows;
  }

  /// Some streams of a summed piece need care. Those are recorded and the others summed again, in parts whose values
  /// fit in memory. Which kernel a stream's sums come from so depends on that stream alone.
  void repair(Launch launch, const Group& group, const Work& piece, std::span<Partial> partials,
              const std::atomic<bool>& cancel) {
    // Every stream has scored, and has counted its values.
    launch.tallies = nullptr;
    launch.counters = nullptr;
    launch.shared_bins = {};
    const DeviceHistograms histograms = launch.histograms;
    for_each_piece(launch, piece, fit(launch, group.points, true), [&](const Work& part) {
      aim(launch, part, group.points, true);
      launch.repair = false;
      launch.histograms = {};
      start(*choice_.summing, launch, group.points);
      launch.repair = true;
      if (histograms.counts != nullptr) {
        // Values that are not finite were counted too, so these streams' counts are taken back, and made anew.
        launch.histograms = {histograms.counts, histograms.copies, -1};
        start(*choice_.summing, launch, group.points);
      }
      launch.histograms = histograms;
      record(launch, group);
      return reducer_.reduce(launch, pairs_, partials, stream_) && !cancel;
    });
  }

  void run_chains(Launch launch, const Group& group, const Work& work, Partial& partial,
                  const std::atomic<bool>& cancel) {
    const ChainCells cells = launch.cells;
    // The values buffer holds this many steps of each chain.
    const u32 steps = std::clamp<u32>(4096 / std::max(launch.rules.layout.columns(), 1U), 1, 256);
    launch.streams.samples_per_stream = steps;
    for_each_piece(launch, work, fit(launch, 1, true), [&](const Work& piece) {
      aim(launch, piece, 1, true);
      u64* stored = &partial.chains[(piece.first_stream - work.first_stream) * cells.size];
      u64* by_chain = staging_.assign(stored, piece.streams * cells.size, stream_);
      launch.chains = chains_.reserve<u64>(std::size_t{launch.slots.size()} * cells.size);
      launch.records = reinterpret_cast<double*>(launch.chains + std::size_t{cells.record} * launch.slots.size());
      transpose_chains(launch, by_chain, true, stream_);
      for (; launch.first_step < work.end_step; launch.first_step = launch.end_step) {
        launch.end_step = std::min(std::max(launch.first_step, launch.rules.warmup) + steps, work.end_step);
        record(launch, group);
      }
      transpose_chains(launch, by_chain, false, stream_);
      stream_.copy(stored, by_chain, sizeof(u64) * piece.streams * cells.size);
      stream_.wait();
      for (u64 chain = 0; chain < piece.streams; ++chain) {
        const auto first = bit_copy<double>(stored[chain * cells.size + cells.record + Layout::first_nonfinite]);
        partial.first_nonfinite = std::min(partial.first_nonfinite, first);
      }
      return !cancel;
    });
  }

  int device_;
  Tuning tuning_;
  DeviceLimits limits_;
  CudaStream stream_;
  Facts device_facts_;
  std::map<std::tuple<const void*, std::size_t, std::size_t>, LaunchPlan> plans_;

  const Job* job_ = nullptr;
  KernelChoice choice_;
  /// The launch whose records hold streams that are still to be asked for; empty once those are overwritten.
  Launch ahead_;
  const char* samplers_ = nullptr;
  const Analysis* analyses_ = nullptr;
  const ColumnPair* pairs_ = nullptr;
  DeviceScores scores_;

  DeviceArena arena_;
  DeviceBuffer records_, values_, scratch_, chains_, staging_, blocks_used_;
  PinnedBuffer pinned_, pinned_values_;
  StateMaker states_;
  Reducer reducer_;
};

}  // namespace

std::unique_ptr<Executor> make_cuda_executor(int device, const Tuning& tuning, void* const* stream) {
  return std::make_unique<CudaExecutor>(device, tuning, stream);
}

}  // namespace mc::detail
