// The outputs of one sweep point: each kind's estimators, with the doubts that its diagnostics raise.
#pragma once

#include <utility>

#include "diagnostics.hpp"

namespace mc::detail {

/// A doubt, with the name of the output or the element that it is about.
struct OutputDoubt {
  std::string output;
  Doubt doubt;
};

class PointEstimator {
 public:
  /// `job` is the plan's bare job.
  PointEstimator(const Run& run, const Job& job, std::size_t point) : sums_(run, job, point) {}

  /// With the quantiles, histogram and raw samples that the plan asks for.
  Output output(const OutputInfo& info) { return estimate(info, true); }
  /// Without those, which is quicker.
  Output means(const OutputInfo& info) { return estimate(info, false); }

  /// Sets each element's difference from the same of the first point. Batch b has the same streams at both, so the
  /// error comes from the batches' own differences, and keeps what the points have in common out of it.
  void add_differences(const OutputInfo& info, const PointSums& first, Output& output);

  [[nodiscard]] std::vector<double> covariance() const;

  [[nodiscard]] const PointSums& sums() const { return sums_; }
  /// Hands over those that were found since the last call.
  std::vector<OutputDoubt> take_doubts() { return std::exchange(doubts_, {}); }

 private:
  Output estimate(const OutputInfo& info, bool distributions);
  void estimate_values(const OutputInfo& info, bool distributions, Output& output);
  void estimate_tally(const OutputInfo& info, Output& output);
  void add_distribution(u32 column, const std::string& name, Estimate& estimate);
  void raise(const std::string& name, const Doubts& doubts);

  PointSums sums_;
  std::vector<OutputDoubt> doubts_;
};

}  // namespace mc::detail
