// What the pilot found for one sweep point: the controls' slopes, and the fine histograms behind quantiles.
#pragma once

#include "../../rng/math/math.hpp"
#include "axis.hpp"
#include "record.hpp"

namespace mc::detail {

/// A histogram has equal bins in its core, and tails whose bins grow geometrically. It has a count for each bin, and
/// one more at each end for what lies outside.
inline constexpr u32 histogram_bins = 3200, histogram_size = histogram_bins + 2;
inline constexpr u32 histogram_core = 2048, histogram_tail = (histogram_bins - histogram_core) / 2;

/// Finds a bin of the core without reading its edges. The core's width is a power of two and its edges are whole or
/// half multiples of that, so x * scale + offset is exactly `base` plus x's place in the core, counted in bins. With a
/// scale of 0 no value seems to be in the core.
template <class Real>
struct CoreScale {
  /// From here on Real counts in quarters. Rounded down to those, the sum's low bits are four times the bin.
  static constexpr Real base = is_single<Real> ? 0x1p21 : 0x1p50;
  Real scale = 0, offset = 0;
};

struct HistogramAxis {
  /// Its origin and scale are of log2(x) if the axis is logarithmic.
  AxisView cells;
  bool logarithmic = false;
  CoreScale<float> single_core;
  CoreScale<double> double_core;
  /// The output value that it counts.
  u32 output = 0;

  template <class Real>
  [[nodiscard]] MC_INLINE CoreScale<Real> core() const {
    if constexpr (is_single<Real>) {
      return single_core;
    } else {
      return double_core;
    }
  }

  /// The count that x belongs to. NaN shares the last.
  [[nodiscard]] MC_INLINE u32 place(double x) const {
    const double along = logarithmic ? rough_log2(x) : x;
    return mc::min(cells.cell_near(x, (along - cells.origin) * cells.scale + 1), histogram_size - 1);
  }

 private:
  static MC_INLINE double rough_log2(double x) {
#ifdef __CUDA_ARCH__
    return __log2f(static_cast<float>(x));
#else
    return plain_log(x) * 1.4426950408889634;
#endif
  }
};

struct Analysis {
  const ColumnPair* pairs = nullptr;
  /// Rough coefficients of the controls, [output][control], for the residual columns.
  const double* slopes = nullptr;
  /// An axis for each histogram, or null.
  const HistogramAxis* histograms = nullptr;
  u32 histogram_count = 0;
};

}  // namespace mc::detail
