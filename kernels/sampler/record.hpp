// What a stream leaves behind: a record of doubles, from which exact sums are made.
#pragma once

#include "../../rng/base/portability.hpp"

namespace mc::detail {

/// The table of columns. A sample's values lie in columns of these roles, in this order: one for each output, or for
/// each control. Code that reads a column asks Layout::column for it. Result files hold sums in the same order.
enum class Role : u32 {
  /// An output's value. With antithetic pairs it is recorded for the first evaluation, and summed as the pair's mean.
  output,
  /// The same of a control.
  control,
  /// With antithetic pairs: recorded as the mirrored evaluation's value, and summed as half the pair's difference.
  mirror_output,
  mirror_control,
  /// With controls: an output less the controls times the pilot's slopes. It is worked out from the others, and shows
  /// whether one sample carries the residual variance.
  residual
};

/// The columns of a job, and where their sums lie in a stream's record.
struct Layout {
  /// Outputs that the sampler returns, and all of them, with the run-time ones after those.
  u32 returned = 0, outputs = 0;
  u32 controls = 0;
  /// How many pairs of columns have their products summed; list_pairs() gives them.
  u32 pairs = 0;
  /// Which roles have columns. A job has residuals just when it has controls.
  bool antithetic = false, residuals = false;
  bool chain = false;
  /// Whether the pairs include those among the outputs.
  bool covariance = false;
  /// The room for blocks in a chain's record: 0, or a power of two from 2.
  u32 blocks = 0;

  /// The columns of one evaluation of the model: its outputs and controls.
  [[nodiscard]] MC_INLINE constexpr u32 evaluated() const { return outputs + controls; }
  /// The columns that the model fills for one sample: those of one evaluation, or of a pair.
  [[nodiscard]] MC_INLINE constexpr u32 sampled() const { return evaluated() * (antithetic ? 2 : 1); }
  [[nodiscard]] MC_INLINE constexpr u32 columns() const { return sampled() + (residuals ? outputs : 0); }

  /// The column of output or control number `index` in a role that this layout has.
  [[nodiscard]] MC_INLINE constexpr u32 column(Role role, u32 index = 0) const {
    switch (role) {
      case Role::output:
        return index;
      case Role::control:
        return outputs + index;
      case Role::mirror_output:
        return mirror_of(index);
      case Role::mirror_control:
        return mirror_of(outputs + index);
      case Role::residual:
        break;
    }
    return sampled() + index;
  }
  /// Where the mirrored evaluation has one of the first evaluation's columns.
  [[nodiscard]] MC_INLINE constexpr u32 mirror_of(u32 evaluated_column) const { return evaluated() + evaluated_column; }

  /// A record starts with how many samples were finite, and the number of the first that was not.
  static constexpr u32 count = 0, first_nonfinite = 1;
  /// Then, for each column x: its first value; the sums of (x - shift) and of (x - shift)^2; its least and greatest.
  enum Moment : u32 { shift, sum, squares, low, high };
  static MC_INLINE constexpr u32 field(u32 column, Moment moment) { return 2 + 5 * column + moment; }
  /// Then, for each pair of columns x and y, the sum of (x - shift of x)(y - shift of y).
  [[nodiscard]] MC_INLINE constexpr u32 product(u32 pair) const { return field(columns(), shift) + pair; }
  /// A chain's ends with each column's `sum` as it stood after 2^power measurements, for the last few powers.
  static constexpr u32 snapshots = 6;
  [[nodiscard]] MC_INLINE u32 snapshot(u32 column, u32 power) const {
    return product(pairs) + column * snapshots + power % snapshots;
  }
  [[nodiscard]] MC_INLINE constexpr u32 fields() const { return product(pairs) + (chain ? columns() * snapshots : 0); }

  /// A run of few chains also keeps each column's `sum` as it stood at the end of every whole block of measurements.
  /// When the room is full, neighbouring blocks are joined, so after `measured` of them a block has this length.
  [[nodiscard]] MC_INLINE u64 block_length(u64 measured) const {
    u64 length = 1;
    while (measured / length >= blocks) length *= 2;
    return length;
  }
  [[nodiscard]] MC_INLINE u32 block_end(u32 column, u32 block) const { return fields() + column * blocks + block; }
  /// The fields of a record with its blocks.
  [[nodiscard]] MC_INLINE u32 chain_fields() const { return block_end(columns(), 0); }
};

struct ColumnPair {
  u32 first, second;
};

/// Lists the pairs of columns whose products are summed, in the order in which records and files hold them: each
/// control, and for a covariance each output, with every column before it. With antithetic pairs, two outputs are
/// followed by their two half differences. Returns their number; `pairs` may be null.
MC_INLINE constexpr u32 list_pairs(const Layout& layout, ColumnPair* pairs) {
  u32 count = 0;
  for (u32 second = 0; second < layout.evaluated(); ++second) {
    const bool control = second >= layout.column(Role::control);
    if (!control && !layout.covariance) continue;
    for (u32 first = 0; first < second; ++first) {
      const bool with_halves = !control && layout.antithetic;
      if (pairs != nullptr) pairs[count] = {first, second};
      if (pairs != nullptr && with_halves) pairs[count + 1] = {layout.mirror_of(first), layout.mirror_of(second)};
      count += with_halves ? 2 : 1;
    }
  }
  return count;
}

/// One stream's record, among others that are stored field by field.
struct Record {
  double* data;
  std::size_t stride;

  MC_INLINE double& operator[](u32 field) const { return data[field * stride]; }

  /// A summing kernel marks a stream whose sums it cannot vouch for, and the recording kernel does that one again.
  /// The mark is a count that no stream can have, and lasts only until then.
  static constexpr double unfit_count = -1;
  [[nodiscard]] MC_INLINE bool unfit() const { return (*this)[Layout::count] == unfit_count; }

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
