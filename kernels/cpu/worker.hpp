// One CPU thread's work: it runs streams in pieces that fit the cache, and summarises each piece as it comes.
#pragma once

#include <algorithm>
#include <atomic>

#include "../../rng/draw_buffer.hpp"
#include "../sums/summarise.hpp"
#include "../work/executor.hpp"

namespace mc::detail {

/// Streams first, first + step, ..., `count` of them, of `samples` samples each.
struct StreamRun {
  u64 first = 0, step = 1, count = 0;
  u32 samples = 0;
};

/// A point as the CPU sees it.
struct HostPoint {
  SamplerBytes sampler;
  Analysis analysis;
};

/// Keeps placed arrays alive.
class HostMemory {
 public:
  [[nodiscard]] Placer placer() {
    return [this](const void* data, std::size_t bytes) -> const void* {
      auto& copy = blocks_.emplace_back(divide_up(bytes, sizeof(std::max_align_t)));
      std::copy_n(static_cast<const char*>(data), bytes, reinterpret_cast<char*>(copy.data()));
      return copy.data();
    };
  }

 private:
  std::vector<SamplerBytes> blocks_;
};

/// A model's code for the CPU, and the streams that one call of it runs.
struct HostChoice {
  HostKernel kernel = nullptr;
  int lanes = 1;
  /// It cannot take a stream in pieces.
  bool whole_streams = false;
  const char* reason = "";
};

/// The code that runs any streams of the model.
HostChoice general_kernel(const KernelTable& kernels, Isa isa);
/// The fastest for this job.
HostChoice fastest_kernel(const Job& job, Isa isa);

template <class Real>
class CpuWorker {
 public:
  /// Receives each piece: its values as [sample][column][lane], its first sample and their number.
  using Sink = std::function<void(Real* values, u64 first, u32 count)>;

  CpuWorker(const Job& job, Isa isa, Generator generator, const std::atomic<bool>& cancel, const HostChoice& choice);

  /// Makes the model's traced code run in place of its fast code, one stream at a time.
  static CpuWorker traced(const Job& job, Isa isa, const std::atomic<bool>& cancel, decltype(HostCall::listen) listen,
                          void* listener);

  /// Adds streams to `partial`'s moments and counters, and to tally() and histograms().
  void sum(const HostPoint& point, const Streams& streams, const StreamRun& run, Partial& partial);
  /// Takes chains on through the work's steps. `cells` are the first chain's.
  void advance(const HostPoint& point, const Streams& streams, const StreamRun& run, const Work& work, u64* cells,
               Partial& partial);
  /// Appends the raw values of streams or chains. `cells` are the first chain's, or null for new chains.
  void inspect(const HostPoint& point, const Streams& streams, const StreamRun& run, const Work& work, u64* cells,
               RawSamples& raw);

  /// One batch's worth, which the caller takes and clears.
  std::vector<u32>& tally() { return tally_; }
  std::vector<unsigned long long>& histograms() { return histograms_; }

 private:
  /// Calls body(first stream, how many lanes are wanted) with the buffer opened on each group of the run's streams.
  template <class Body>
  void for_each_group(const Streams& streams, const StreamRun& run, const Body& body);
  void run_samples(u64 first_index, u32 samples, const Sink& sink);
  /// Calls body(chain, its cells) with the buffer opened where each chain's work begins. `cells` are as inspect()'s.
  template <class Body>
  void for_each_chain(const Streams& streams, const StreamRun& run, const Work& work, u64* cells, const Body& body);
  template <class AnySink>
  void run_chain(u64 chain, const Work& work, u64* cells, const AnySink& sink);
  void summarise_lanes(const Analysis& analysis, u32 count, int wanted, u64 first_index, u64 lane_step);
  /// With null `counters`, nothing is scored.
  void select_point(const HostPoint& point, Counters* counters);

  struct alignas(64) Line {
    char bytes[64];
  };

  const Job& job_;
  const Layout layout_;
  Isa isa_;
  int lanes_;
  HostKernel kernel_;
  const std::atomic<bool>& cancel_;
  u32 piece_;
  HostCall call_;
  std::unique_ptr<DrawBuffer<Real>> buffer_;
  std::vector<Line> values_, scratch_;
  std::vector<double> records_;
  std::vector<u32> tally_;
  std::vector<unsigned long long> histograms_;
};

extern template class CpuWorker<float>;
extern template class CpuWorker<double>;

}  // namespace mc::detail
