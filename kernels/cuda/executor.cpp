// Runs streams on one GPU: it cuts work into launches that fit memory, and picks the kernel for each.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "../work/histogram_axis.hpp"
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
      start(job_->kernels->record, launch, 1);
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
    facts.emplace_back("kernel", summing_kernel() != nullptr ? "summing" : "recording");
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

  /// The summing kernel takes only whole multiples of this many samples.
  [[nodiscard]] u32 turn() const {
    return job_->streams.generator == Generator::xorwow ? job_->kernels->xorwow_turn : job_->kernels->group;
  }

  /// Null if the job needs more than the moments of the returned outputs.
  [[nodiscard]] const void* summing_kernel() const {
    const KernelTable& kernels = *job_->kernels;
    const Streams& streams = job_->streams;
    const Layout& layout = job_->rules.layout;
    if (layout.columns() != layout.returned || layout.pairs > 0 || job_->histograms) return nullptr;
    if (streams.samples_per_stream % turn() != 0) return nullptr;
    if (streams.generator == Generator::xorwow || kernels.owns_generator) return kernels.sum_xorwow;
    if (streams.generator != Generator::philox) return nullptr;
    return streams.seeding == Seeding::seed || streams.given != nullptr ? kernels.sum_philox_by_seed
                                                                        : kernels.sum_philox;
  }
  [[nodiscard]] const void* main_kernel() const {
    return summing_kernel() != nullptr ? summing_kernel() : job_->kernels->record;
  }

  [[nodiscard]] std::size_t shared_bytes() const { return DeviceScores::shared_bytes(*job_); }
  [[nodiscard]] u32 thread_scratch() const { return job_->rules.layout.chain ? 0 : job_->scratch_cells; }
  [[nodiscard]] std::size_t budget() const { return std::min<std::size_t>(limits_.memory / 6, std::size_t{2} << 30); }

  const LaunchPlan& plan_for(const void* kernel) {
    const std::size_t scratch = thread_scratch() * sizeof(u64);
    return plans_
        .try_emplace({kernel, shared_bytes(), scratch}, limits_, *job_->kernels, kernel, shared_bytes(), scratch,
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
        slots * stream_bytes(describe({}, job.streams), summing_kernel() == nullptr) +
        8 * (Reducer::bytes_a_point(job.rules.layout, job.streams.batches) + DeviceScores::bytes_a_point(job));
    // More than a few waves of streams would only make the buffers slower to allocate.
    u64 most = std::min({budget() / each, 8 * width() / slots, u64{1024}});
    if (thread_scratch() > 0) most = std::min<u64>(most, plan_for(job.kernels->record).blocks / 4);
    return low_half(std::max<u64>(most, 1));
  }

  Launch describe(const Group& group, const Streams& streams) {
    Launch launch;
    launch.streams = streams;
    launch.rules = job_->rules;
    launch.samplers = samplers_ + std::size_t{group.first} * job_->kernels->sampler_bytes;
    launch.scratch_cells = thread_scratch();
    launch.cells = job_->chain_cells();
    if (streams.generator == Generator::sobol) {
      if (sobol_table_ == nullptr) sobol_table_ = sobol_.assign(Sobol::table().data(), Sobol::table().size(), stream_);
      launch.sobol_table = sobol_table_;
    }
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

  void start(const void* kernel, Launch launch, u32 points) {
    const LaunchPlan& plan = plan_for(kernel);
    const u32 slots = launch.slots.size();
    // Points that share a launch are left to the hardware to balance, unless each thread needs scratch.
    const u32 blocks = points > 1 && launch.scratch_cells == 0 ? divide_up(slots, plan.block_size)
                                                               : std::max(plan.blocks / points, 1U);
    // A small launch is spread thinly, one warp to each of an SM's four schedulers.
    launch.slice = std::max(divide_up(slots, blocks), std::min(32U, divide_up<u32>(slots * points, 4 * limits_.sms)));
    if (launch.slice > 32) launch.slice = divide_up(launch.slice, 32U) * 32;
    if (launch.slice > plan.block_size && plan.waves > 1) {
      launch.slice = divide_up(launch.slice, plan.waves * plan.block_size) * plan.block_size;
    }
    const dim3 grid(divide_up(slots, launch.slice), points);
    const u32 block_size = std::min(plan.block_size, divide_up(launch.slice, 32U) * 32);
    launch.scratch = scratch_.reserve<u64>(std::size_t{launch.scratch_cells} * grid.x * points * block_size);
    void* arguments[] = {&launch};
    check(job_->kernels->runtime->launch(kernel, grid, block_size, arguments, launch.shared_tally ? shared_bytes() : 0,
                                         stream_),
          "launching the model's kernel");
  }

  /// Placed when first needed, which for most runs is never.
  void place_analyses() {
    if (analyses_ != nullptr) return;
    std::vector<Analysis> analyses;
    for (const Point& point : job_->points) analyses.push_back(place_analysis(*job_, point, placer()));
    pairs_ = analyses.front().pairs;
    analyses_ = static_cast<const Analysis*>(placer()(analyses.data(), analyses.size() * sizeof(Analysis)));
  }

  void record(const Launch& launch, const Group& group) {
    place_analyses();
    start(job_->kernels->record, launch, group.points);
    summarise_streams(launch, group.points, job_->kernels->single, analyses_ + group.first, scores_.histograms(),
                      job_->chains, stream_);
  }

  void run_samples(Launch launch, const Group& group, const Work& work, std::span<Partial> partials,
                   const std::atomic<bool>& cancel) {
    const void* summing = summing_kernel();
    const u32 length = launch.streams.samples_per_stream;
    const auto reduce = [&] { return reducer_.reduce(launch, pairs_, partials, stream_); };

    const u64 summed = summing == nullptr ? 0 : work.streams - (work.last_samples % turn() != 0 ? 1 : 0);

    for_each_piece(launch, work.part(0, summed, length), fit(launch, group.points, false), [&](const Work& piece) {
      aim(launch, piece, group.points, false);
      start(summing, launch, group.points);
      if (reduce()) return !cancel;
      // Some streams need care. They are recorded, the others summed again, and neither scores a second time.
      const Launch scoring = launch;
      launch.tallies = nullptr;
      launch.counters = nullptr;
      launch.shared_tally = false;
      for_each_piece(launch, piece, fit(launch, group.points, true), [&](const Work& part) {
        aim(launch, part, group.points, true);
        launch.repair = false;
        start(summing, launch, group.points);
        launch.repair = true;
        record(launch, group);
        return reduce() && !cancel;
      });
      launch = scoring;
      return !cancel;
    });

    if (summed == work.streams) return;
    for_each_piece(launch, work.part(summed, work.streams, length), fit(launch, group.points, true),
                   [&](const Work& piece) {
                     aim(launch, piece, group.points, true);
                     record(launch, group);
                     return reduce() && !cancel;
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
  const char* samplers_ = nullptr;
  const Analysis* analyses_ = nullptr;
  const ColumnPair* pairs_ = nullptr;
  const u32* sobol_table_ = nullptr;
  DeviceScores scores_;

  DeviceArena arena_;
  DeviceBuffer records_, values_, scratch_, chains_, staging_, blocks_used_, sobol_;
  PinnedBuffer pinned_, pinned_values_;
  StateMaker states_;
  Reducer reducer_;
};

}  // namespace

std::unique_ptr<Executor> make_cuda_executor(int device, const Tuning& tuning, void* const* stream) {
  return std::make_unique<CudaExecutor>(device, tuning, stream);
}

}  // namespace mc::detail
