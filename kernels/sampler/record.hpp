// What a stream leaves behind: a record of doubles, from which exact sums are made.
#pragma once

#include "../../rng/base/portability.hpp"

namespace mc::detail {

/// A sample's values lie in columns: its outputs and controls; with antithetic pairs, the same again for half their
/// difference; then a probe of each output's residual after the controls.
struct Layout {
  /// Outputs that the sampler returns, and all of them, with the run-time ones after those.
  u32 returned = 0, outputs = 0;
  u32 controls = 0;
  /// Pairs of columns whose products are summed: each control, and for a covariance each output, with every column
  /// before it. With antithetic pairs, two outputs are followed by their two half differences.
  u32 pairs = 0;
  bool antithetic = false, probes = false, chain = false;
  /// Whether the pairs include those among the outputs.
  bool covariance = false;

  [[nodiscard]] MC_INLINE u32 evaluated() const { return outputs + controls; }
  [[nodiscard]] MC_INLINE u32 first_probe() const { return evaluated() * (antithetic ? 2 : 1); }
  [[nodiscard]] MC_INLINE u32 columns() const { return first_probe() + (probes ? outputs : 0); }

  /// The fields of a record: how many samples were finite, and the number of the first that was not; the moments of
  /// each column about its first value; the pairs' products about the same; and a chain's sums at its last few
  /// power-of-two counts.
  static constexpr u32 count = 0, first_nonfinite = 1;
  enum Moment : u32 { shift, sum, squares, low, high };
  static constexpr u32 snapshots = 6;
  static MC_INLINE u32 field(u32 column, Moment moment) { return 2 + 5 * column + moment; }
  [[nodiscard]] MC_INLINE u32 product(u32 pair) const { return field(columns(), shift) + pair; }
  [[nodiscard]] MC_INLINE u32 snapshot(u32 column, u32 power) const {
    return product(pairs) + column * snapshots + power % snapshots;
  }
  [[nodiscard]] MC_INLINE u32 fields() const { return product(pairs) + (chain ? columns() * snapshots : 0); }

  /// A count that sends a stream back, from the summing kernel to the recording one.
  static constexpr double needs_care = -1;
};

struct ColumnPair {
  u32 first, second;
};

/// One stream's record, among others that are stored field by field.
struct Record {
  double* data;
  std::size_t stride;

  MC_INLINE double& operator[](u32 field) const { return data[field * stride]; }

  MC_INLINE void clear(const Layout& layout) const {
    for (u32 field = 0; field < layout.fields(); ++field) (*this)[field] = 0;
    (*this)[Layout::first_nonfinite] = infinity;
  }
};

/// A chain's memory, in 8-byte cells: its generator, the model's state, its scratch, then its record.
struct ChainCells {
  static constexpr u32 state = 3;
  u32 scratch = 0, record = 0, size = 0;
};

}  // namespace mc::detail
