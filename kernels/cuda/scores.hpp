// Tallies, histograms and counters, which gather on the device over all the launches of a group of points.
#pragma once

#include <algorithm>

#include "passes.hpp"

namespace mc::detail {

class DeviceScores {
 public:
  static std::size_t bytes_a_point(const Job& job) {
    return sizeof(u32) * job.streams.batches * limbs(job) + sizeof(u64) * copies(job) * bins(job);
  }

  /// Clears them, and points the launch at them.
  void open(const Job& job, Launch& launch, u32 points, const CudaStream& stream) {
    launch.tally_bins = job.tally_bins;
    launch.tallies = zeroed<u32>(tallies_, limbs(job) * launch.streams.batches * points, stream);
    const bool counted =
        job.tally_bins > 0 || job.kernels->kind == Kind::walk || job.has_faults || job.gpu_needs_scratch;
    launch.counters = zeroed<Counters>(counters_, counted ? points : 0, stream);
    launch.histograms = {zeroed<unsigned long long>(counts_, bins(job) * copies(job) * points, stream), copies(job), 1,
                         low_half(job.histograms.size())};
  }

  void collect(const Job& job, const Launch& launch, std::span<Partial> partials, const CudaStream& stream) {
    const u32 batches = launch.streams.batches;
    if (launch.counters != nullptr) {
      const Counters* counters = pinned_.fetch(launch.counters, partials.size(), stream);
      for (std::size_t point = 0; point < partials.size(); ++point) partials[point].counters += counters[point];
    }
    if (launch.tallies != nullptr) {
      // A few megabytes at a time: pinned memory is slow to allocate, and these are added while still in the cache.
      const std::size_t all = batches * partials.size(), together = std::max<std::size_t>((1 << 20) / limbs(job), 1);
      const u32* fetched = nullptr;
      for (std::size_t i = 0; i < all; ++i) {
        if (i % together == 0)
          fetched = pinned_.fetch(launch.tallies + i * limbs(job), std::min(together, all - i) * limbs(job), stream);
        partials[i / batches].add_tally(i % batches, fetched + i % together * limbs(job), launch.tally_bins);
      }
    }
    if (launch.histograms.counts != nullptr) {
      const auto* all = pinned_.fetch(launch.histograms.counts, bins(job) * copies(job) * partials.size(), stream);
      for (u32 i = 0; i < copies(job) * partials.size(); ++i) {
        partials[i / copies(job)].add_histograms(i % copies(job), {all + i * bins(job), bins(job)});
      }
    }
  }

 private:
  static std::size_t limbs(const Job& job) { return std::size_t{TallyBins::limbs} * job.tally_bins; }
  static std::size_t bins(const Job& job) { return job.histograms.size() * histogram_size; }

  /// Chains need a histogram for each batch. Other models have several only to spread the contention.
  static u32 copies(const Job& job) {
    if (job.rules.layout.chain) return job.streams.batches;
    return std::clamp<u32>(64 / std::max(low_half(job.histograms.size()), 1U), 1, 16);
  }

  template <class T>
  static T* zeroed(DeviceBuffer& buffer, std::size_t count, const CudaStream& stream) {
    if (count == 0) return nullptr;
    T* memory = buffer.reserve<T>(count);
    stream.zero(memory, count * sizeof(T));
    return memory;
  }

  DeviceBuffer tallies_, counters_, counts_;
  PinnedBuffer pinned_;
};

}  // namespace mc::detail
