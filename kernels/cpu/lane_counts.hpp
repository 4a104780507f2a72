// Counting the values of several streams into histograms, with SIMD instructions finding the bins.
#pragma once

#include <span>

#include "../sums/summarise.hpp"

namespace mc::detail {

/// Counts the first `wanted` lanes of one column, which are all finite, into an output's histogram.
template <class Real, class V>
MC_HOST_INLINE void count_lanes(const ValueTable<Real, V>& table, u32 column, u32 count, int wanted,
                                const HistogramAxis& axis, std::span<unsigned long long> counts) {
  constexpr int width = Traits<V>::width;
  constexpr u32 run = 32;
  const CoreScale<double> core = axis.double_core;
  const double bin_width = core.scale != 0 ? 1 / core.scale : 0;
  for (u32 first = 0; first < count; first += run) {
    const u32 size = mc::min(run, count - first);
    u64 bins[run][width];
    for (u32 i = 0; i < size; ++i) {
      // The sum is rounded to the nearest quarter of a bin. If that lies above x, it should have been rounded down.
      const V x = table.get(first + i, column), place = x * core.scale + core.offset;
      const auto above = (place - core.offset) * bin_width > x;
      ((to_bits(place) - to_bits(+CoreScale<double>::base) + above.bits) >> 2).store(bins[i]);
    }
    const auto add = [&](u32 i, int lane) {
      const u64 bin = bins[i][lane];
      const bool in_core = MC_USUALLY(bin < histogram_core);
      ++counts[in_core ? histogram_tail + 1 + bin : axis.place(table.cell(first + i, column)[lane])];
    };
    for (u32 i = 0; i < size; ++i) {
      if (wanted >= width) {
        MC_ALWAYS_UNROLL
        for (int lane = 0; lane < width; ++lane) add(i, lane);
      } else {
        for (int lane = 0; lane < wanted; ++lane) add(i, lane);
      }
    }
  }
}

}  // namespace mc::detail
