// Quantiles and a plain histogram, from an output's fine histogram.
#pragma once

#include "../plan/plan.hpp"
#include "batches.hpp"

namespace mc::detail {

class Distribution {
 public:
  Distribution(const Plan& plan, std::size_t point, const Partial& partial, u32 column);

  [[nodiscard]] Quantile quantile(double p, const Batches& batches) const;
  /// Whether the quantile lies in a bin that is wide for a distribution of this standard deviation, and full.
  [[nodiscard]] bool too_coarse(double p, double sd) const;
  /// 64 bins over the part of the core that holds samples.
  [[nodiscard]] Histogram histogram() const;

 private:
  /// The bin of the value with this rank, counted from 1.
  [[nodiscard]] u32 bin_of(double rank) const;
  [[nodiscard]] double lower_edge(u32 bin) const;
  [[nodiscard]] double upper_edge(u32 bin) const;
  /// The standard error of the share of samples up to a bin, from the scatter between batches.
  [[nodiscard]] double scatter(u32 bin, const Batches& batches) const;

  std::vector<std::span<const unsigned long long>> by_batch_;
  std::vector<double> edges_;
  /// The values in all the bins before each, and at the end all of them.
  std::vector<u64> before_;
  double least_ = -infinity, greatest_ = infinity;
  bool whole_numbers_;
};

}  // namespace mc::detail
