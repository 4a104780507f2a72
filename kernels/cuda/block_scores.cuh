// Tallies and histograms in a block's shared memory: the tally bins first, then the histograms.
#pragma once

#include "../sampler/launch.hpp"

namespace mc::detail {

MC_DEVICE u32* shared_histograms(const Launch& launch) {
  return shared_words() + launch.shared_bins.size * TallyBins::limbs;
}

/// Counts one output's values in the block's histogram.
template <class Real>
class ValueCounter {
 public:
  MC_DEVICE void open(const HistogramAxis& axis) { core_ = axis.core<Real>(); }

  /// One branch serves all the values, since it is rare for any to lie outside the core.
  template <int Count>
  MC_DEVICE void count(const Real (&values)[Count], u32* counts, const HistogramAxis* axis) const {
    using Bits = typename Traits<Real>::Bits;
    // Four times a bin of the core is also its offset in bytes.
    constexpr u32 core_bytes = 4 * histogram_core;
    Bits quarters[Count], all = 0;
    int offsets[Count];
    MC_UNROLL
    for (int i = 0; i < Count; ++i) {
      quarters[i] = to_bits(place(values[i])) ^ to_bits(+CoreScale<Real>::base);
      all |= quarters[i];
      offsets[i] = static_cast<int>(quarters[i] & (core_bytes - 4));
    }
    if (MC_RARELY(all >= core_bytes)) {
      MC_UNROLL
      for (int i = 0; i < Count; ++i) {
        if (quarters[i] >= core_bytes) offsets[i] = 4 * (search(axis, values[i]) - first_of_core);
      }
    }
    MC_UNROLL
    for (const int offset : offsets)
      atomicAdd(reinterpret_cast<u32*>(reinterpret_cast<char*>(counts + first_of_core) + offset), 1);
  }

 private:
  static constexpr int first_of_core = histogram_tail + 1;
  static __device__ __noinline__ int search(const HistogramAxis* axis, Real x) {
    return static_cast<int>(axis->place(x));
  }

  /// Rounded down.
  [[nodiscard]] MC_DEVICE Real place(Real x) const {
    if constexpr (is_single<Real>) {
      return __fmaf_rd(x, core_.scale, core_.offset);
    } else {
      return __fma_rd(x, core_.scale, core_.offset);
    }
  }

  CoreScale<Real> core_;
};

/// The block's first so many threads add its tallies, which are of the batch of `slot`, to the launch's.
MC_DEVICE void hand_in_tallies(const Launch& launch, u32 slot, u32 threads) {
  const TallyBins shared{shared_words(), launch.shared_bins.size};
  if (shared.bins > 0) {
    const TallyBins global = launch.tally_of(blockIdx.y, slot);
    MC_NO_UNROLL
    for (u32 bin = threadIdx.x; bin < shared.bins; bin += threads)
      global[launch.shared_bins.first + bin].add(shared[bin]);
  }
}

/// Adds those, and its `counts` of histograms.
MC_DEVICE void hand_in_scores(const Launch& launch, u32 slot, u32 counts) {
  hand_in_tallies(launch, slot, blockDim.x);
  const DeviceHistograms& histograms = launch.histograms;
  const std::size_t copy = blockIdx.y * histograms.copies + blockIdx.x % histograms.copies;
  MC_NO_UNROLL
  for (u32 i = threadIdx.x; i < counts; i += blockDim.x) {
    const i64 count = shared_histograms(launch)[i];
    if (count != 0) increment(histograms.counts + copy * counts + i, histograms.sign * count);
  }
}

/// Calls body(begin, end) on this block's slots, a piece at a time, and hands in the scores of each piece. With tallies
/// in shared memory, a piece lies within one batch. With `histograms`, it is too short to overflow a 32-bit count.
template <class Body>
MC_DEVICE void for_each_piece(const Launch& launch, u32 histograms, u32& next_slot, const Body& body) {
  const u32 rows = launch.slots.rows, counts = histograms * histogram_size;
  const u32 words = launch.shared_bins.size * TallyBins::limbs + counts;
  const u32 end = mc::min((blockIdx.x + 1) * launch.slice, launch.slots.size());
  for (u32 begin = blockIdx.x * launch.slice, stop; begin < end; begin = stop) {
    stop = launch.shared_bins.size > 0 ? mc::min(end, (begin / rows + 1) * rows) : end;
    if (counts > 0) stop = mc::min(stop, begin + (1U << 30) / launch.streams.samples_per_stream);
    MC_NO_UNROLL
    for (u32 i = threadIdx.x; i < words; i += blockDim.x) shared_words()[i] = 0;
    if (threadIdx.x == 0) next_slot = begin;
    __syncthreads();
    body(begin, stop);
    __syncthreads();
    if (words == 0) return;
    hand_in_scores(launch, begin, counts);
    __syncthreads();
  }
}

}  // namespace mc::detail
