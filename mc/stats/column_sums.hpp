// Means and centred products from a partial's exact sums, without cancellation.
#pragma once

#include "../../kernels/work/partial.hpp"
#include "batches.hpp"

namespace mc::detail {

/// To the nearest double, or nearly; NaN if a term overflowed.
double to_double(const ExactSum& sum);

/// The weight that one batch has in a bin, of a partial with so many `bins`.
double tally_weight(const Partial& partial, std::size_t batch, u32 bin, u32 bins);

class ColumnSums {
 public:
  ColumnSums(const Partial& partial, const std::vector<ColumnPair>& pairs, double count);

  [[nodiscard]] bool constant(u32 column) const { return partial_.low[column] == partial_.high[column]; }
  [[nodiscard]] double mean(u32 column) const;
  /// The sum over samples of (a - mean a)(b - mean b).
  [[nodiscard]] double product(u32 a, u32 b) const;
  [[nodiscard]] Series series(u32 column) const;
  [[nodiscard]] double total(u32 column) const;
  [[nodiscard]] double range(u32 column) const { return partial_.high[column] - partial_.low[column]; }
  /// Whether every sample has the least value or the greatest, and those differ.
  [[nodiscard]] bool two_valued(u32 column) const;

 private:
  /// The column's sum is count * rough + rest.
  struct Centre {
    double rough, rest;
  };

  const Partial& partial_;
  const std::vector<ColumnPair>& pairs_;
  double count_;
  std::vector<Centre> centres_;
};

}  // namespace mc::detail
