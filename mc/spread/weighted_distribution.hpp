// An output's distribution when samples have weights.
//
// The probability beyond x is the weight beyond it over the number of samples. An upper tail is counted from the top
// and a lower one from the bottom, so that neither depends on the sum of all the weights. Errors come from the batches.
#pragma once

#include "../stats/point_sums.hpp"

namespace mc::detail {

/// The sums must outlive this.
class WeightedDistribution {
 public:
  WeightedDistribution(const PointSums& sums, u32 value);

  struct WeightedQuantile {
    Quantile quantile;
    /// The probability of its bin and all beyond, on its side of the median.
    Series tail;
  };
  [[nodiscard]] WeightedQuantile quantile(double p) const;

  struct WeightedShortfall {
    Estimate::Shortfall shortfall;
    /// The mean of max(X - quantile, 0).
    Series excess;
  };
  /// As upper_tail() has it.
  [[nodiscard]] WeightedShortfall shortfall(double p) const;

  [[nodiscard]] Estimate::Interval shortest_interval(double p) const;
  [[nodiscard]] Histogram histogram() const;

 private:
  /// A value, and its bin. With no bin, the probability that was asked for is more than there is.
  struct Place {
    double value = not_a_number;
    std::optional<u32> bin;
  };

  /// Where so much probability lies above, or else below.
  [[nodiscard]] Place place_of(double probability, bool above) const;
  /// Whether all of a bin's values are its lower edge.
  [[nodiscard]] bool atom(u32 bin) const;
  /// The greatest value that a bin can hold.
  [[nodiscard]] double top(u32 bin) const { return atom(bin) ? edges_[bin] : edges_[bin + 1]; }
  [[nodiscard]] Series sum_of(u32 first_bin, u32 end_bin) const;

  const PointSums& sums_;
  const WeightedAxis& axis_;
  std::vector<double> edges_;
  /// For each bin: its probability, and that times how far into it its values lie.
  std::vector<Series> weights_, moments_;
};

}  // namespace mc::detail
