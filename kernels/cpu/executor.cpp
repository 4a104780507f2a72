// Spreads streams over the CPU's threads.
#include <chrono>
#include <mutex>

#include "../work/axes.hpp"
#include "../work/executor.hpp"
#include "../work/parallel.hpp"
#include "../work/replay.hpp"
#include "worker.hpp"

namespace mc::detail {
namespace {

/// Cuts work into runs of equally long streams. With `by_batch`, a run stays within one batch.
std::vector<StreamRun> cut(const Job& job, const Work& work, bool by_batch, u64 lanes, u64 pieces) {
  const u32 length = job.streams.samples_per_stream;
  const bool short_last = !job.rules.layout.chain && work.last_samples < length;
  const u64 whole = work.streams - (short_last ? 1 : 0);
  const u64 step = by_batch ? job.streams.batches : 1;
  const u64 size = divide_up(divide_up(whole, pieces), lanes) * lanes;
  std::vector<StreamRun> runs;
  for (u64 offset = 0; offset < std::min(step, whole); ++offset) {
    const u64 count = divide_up(whole - offset, step);
    for (u64 done = 0; done < count; done += size) {
      runs.push_back({work.first_stream + offset + done * step, step, std::min(size, count - done), length});
    }
  }
  if (short_last) runs.push_back({work.first_stream + whole, step, 1, work.last_samples});
  return runs;
}

/// The same, for an inspection. The runs are in the order of their streams.
std::vector<StreamRun> cut_in_order(const Job& job, const Streams& streams, const Work& work, u64 lanes, u64 pieces) {
  Job alike;
  alike.streams = streams;
  alike.rules = job.rules;
  return cut(alike, work, false, lanes, pieces);
}

template <class Real>
RawSamples trace_with(CpuWorker<Real> worker, const Job& job, const HostPoint& point, const Streams& streams,
                      const Work& work) {
  RawSamples raw;
  raw.columns = job.rules.layout.sampled();
  for (const StreamRun& run : cut_in_order(job, streams, work, 1, 1))
    worker.inspect(point, streams, run, work, nullptr, raw);
  return raw;
}

class CpuExecutor final : public Executor {
 public:
  explicit CpuExecutor(const Tuning& tuning)
      : threads_(tuning.threads > 0 ? tuning.threads : usable_cores()), isa_(best_isa()) {}

  void load(const Job& job) override {
    job_ = &job;
    choice_ = fastest_kernel(job, isa_);
    memory_ = {};
    points_.clear();
    for (const Analysis& analysis : place_analyses(job, memory_.placer()))
      points_.push_back({job.points[points_.size()].sampler(memory_.placer()), analysis});
    seconds_a_sample_ = infinity;
  }

  bool run(const Work& work, std::span<Partial> partials, const std::atomic<bool>& cancel) override {
    if (job_->kernels->single) {
      run_as<float>(work, partials, cancel);
    } else {
      run_as<double>(work, partials, cancel);
    }
    for (Partial& partial : partials) partial.attempt(*job_, work);
    return !cancel;
  }

  RawSamples inspect(std::size_t point, const Streams& streams, const Work& work, std::span<u64> chains,
                     const std::atomic<bool>& cancel) override {
    // Starting a thread pays only for about a millisecond of work.
    const u64 length = job_->rules.layout.chain ? work.end_step - work.first_step : streams.samples_per_stream;
    const double samples = std::max(1.0, static_cast<double>(work.streams) * static_cast<double>(length));
    const auto threads =
        static_cast<u64>(std::clamp(samples * seconds_a_sample_ / 1e-3, 1.0, static_cast<double>(threads_)));
    const auto before = std::chrono::steady_clock::now();
    RawSamples raw = job_->kernels->single ? inspect_as<float>(point, streams, work, chains, threads, cancel)
                                           : inspect_as<double>(point, streams, work, chains, threads, cancel);
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - before;
    seconds_a_sample_ = took.count() * static_cast<double>(std::min(threads, work.streams)) / samples;
    return raw;
  }

  u64 width() override { return threads_ * choice_.lanes; }
  [[nodiscard]] u64 lanes() const override { return choice_.lanes; }

  [[nodiscard]] double nominal_speed() const override { return 1e8 * static_cast<double>(threads_); }

  Facts facts() override {
    return {cpu_facts().front(),
            {"threads", std::to_string(threads_)},
            {"instruction set", name_of(isa_)},
            {"streams a thread", std::to_string(choice_.lanes)},
            {"kernel", choice_.lanes > 1 ? "SIMD lanes" : "scalar"},
            {"chosen because", choice_.reason}};
  }

 private:
  template <class Real>
  RawSamples inspect_as(std::size_t point, const Streams& streams, const Work& work, std::span<u64> chains, u64 threads,
                        const std::atomic<bool>& cancel) {
    const HostChoice general = general_kernel(*job_->kernels, isa_);
    const std::vector<StreamRun> runs = cut_in_order(*job_, streams, work, general.lanes, threads);
    std::vector<RawSamples> parts(runs.size());
    parallel_for(runs.size(), threads, [&](std::size_t i) {
      u64* cells = chains.empty() ? nullptr : &chains[(runs[i].first - work.first_stream) * job_->chain_cells().size];
      CpuWorker<Real>(*job_, isa_, streams.generator, cancel, general)
          .inspect(points_[point], streams, runs[i], work, cells, parts[i]);
    });
    RawSamples raw;
    raw.columns = job_->rules.layout.sampled();
    for (const RawSamples& part : parts) {
      raw.values.insert(raw.values.end(), part.values.begin(), part.values.end());
      raw.blocks_used += part.blocks_used;
      raw.truths &= part.truths;
    }
    return raw;
  }

  template <class Real>
  void run_as(const Work& work, std::span<Partial> partials, const std::atomic<bool>& cancel) {
    const Job& job = *job_;
    const bool chain = job.rules.layout.chain;
    // A thread holds the tallies and histograms of one batch, not of all.
    const bool by_batch = job.tally_bins > 0 || (chain && !job.histograms.empty());
    const auto runs = cut(job, work, by_batch, choice_.lanes, divide_up<u64>(32 * threads_, partials.size()));
    const Shape moments_only{job.rules.layout, job.streams.batches};
    TaskQueue queue(runs.size() * partials.size());
    std::mutex lock;

    queue.run(threads_, [&](std::size_t /*thread*/) {
      CpuWorker<Real> worker(job, isa_, job.streams.generator, cancel, choice_);
      Partial own(moments_only);
      std::size_t task = 0;
      for (bool more = queue.take(task); more && !cancel;) {
        const std::size_t place = task / runs.size(), point = work.first_point + place;
        const StreamRun& run = runs[task % runs.size()];
        Partial& partial = partials[place];
        const Streams streams = job.streams_of(point);
        if (chain) {
          u64* cells = &partial.chains[(run.first - work.first_stream) * job.chain_cells().size];
          worker.advance(points_[point], streams, run, work, cells, own);
        } else {
          worker.sum(points_[point], streams, run, own);
        }

        more = queue.take(task);
        const bool leaving = !more || task / runs.size() != place;
        if (!leaving && !by_batch) continue;
        const std::lock_guard guard(lock);
        const u32 batch = low_half(run.first % streams.batches);
        if (job.tally_bins > 0) partial.add_tally(batch, worker.tally().data(), job.tally_bins);
        partial.add_histograms(batch, worker.histograms());
        std::ranges::fill(worker.tally(), 0);
        std::ranges::fill(worker.histograms(), 0);
        if (leaving) partial.merge(std::exchange(own, Partial(moments_only)));
      }
    });
  }

  u64 threads_;
  Isa isa_;
  const Job* job_ = nullptr;
  HostChoice choice_;
  HostMemory memory_;
  std::vector<HostPoint> points_;
  /// Of one thread, in the last inspection.
  double seconds_a_sample_ = infinity;
};

}  // namespace

std::unique_ptr<Executor> make_cpu_executor(const Tuning& tuning) { return std::make_unique<CpuExecutor>(tuning); }

RawSamples trace(const Job& job, std::size_t point, const Work& work, DrawListener listener) {
  HostMemory memory;
  const HostPoint placed{job.points[point].sampler(memory.placer()), {}};
  const Streams streams = job.streams_of(point);
  const auto listen = [](void* to, Heard what, u64 bits, double value) {
    (*static_cast<DrawListener*>(to))(what, bits, value);
  };
  if (job.kernels->single) {
    return trace_with(CpuWorker<float>::traced(job, best_isa(), never, listen, &listener), job, placed, streams, work);
  }
  return trace_with(CpuWorker<double>::traced(job, best_isa(), never, listen, &listener), job, placed, streams, work);
}

}  // namespace mc::detail
