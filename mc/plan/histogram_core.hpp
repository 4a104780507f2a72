// Where an output's fine histogram lies. The pilot chooses it.
#pragma once

#include <cmath>
#include <vector>

namespace mc::detail {

/// The histogram's equal bins, which have tails of growing bins on either side.
struct HistogramCore {
  /// The first edge, and the width of a bin. On a logarithmic axis both are of log2(x).
  double low = 0, width = 1;
  bool logarithmic = false;

  /// Whether each bin is centred on one whole number.
  [[nodiscard]] bool unit_bins() const { return !logarithmic && width == 1 && low != std::floor(low); }
  /// Those of the whole histogram, with its tails.
  [[nodiscard]] std::vector<double> edges() const;

  bool operator==(const HistogramCore&) const = default;
};

}  // namespace mc::detail
