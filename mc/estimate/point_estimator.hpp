// The outputs of one sweep point: each kind's estimators, with the doubts that its rules raise.
#pragma once

#include <utility>

#include "../doubts/tallies.hpp"
#include "../stats/means.hpp"

namespace mc::detail {

/// A doubt, with the name of the output or the element that it is about.
struct OutputDoubt {
  std::string output;
  Warning doubt;
};

class PointEstimator {
 public:
  /// `all` must outlive this.
  PointEstimator(const RunSums& all, std::size_t point) : sums_(all, point) {}

  /// Only the means, what they depend on, and their errors, which is quick.
  [[nodiscard]] Output means(const OutputInfo& info) const;
  /// With its doubts, and with the quantiles, tails, histogram and raw samples that the plan asks for.
  Output output(const OutputInfo& info);

  /// Sets each element's difference from the same of the first point. Batch b has the same streams at both, so the
  /// error comes from the batches' own differences, and keeps what the points have in common out of it.
  void add_differences(const OutputInfo& info, const PointSums& first, Output& output);

  [[nodiscard]] std::vector<double> covariance() const;

  [[nodiscard]] const PointSums& sums() const { return sums_; }
  /// Hands over the sentences of the doubts that were found since the last call.
  std::vector<OutputDoubt> take_sentences() { return std::exchange(sentences_, {}); }

 private:
  void fill_values(const OutputInfo& info, Output& output);
  void fill_tally(const OutputInfo& info, Output& output);
  void fill_derived(const OutputInfo& info, Output& output);
  void add_samples(u32 column, Estimate& estimate) const;
  void add_distribution(u32 column, const std::string& name, Estimate& estimate);
  void add_weighted_distribution(u32 column, const std::string& name, Estimate& estimate);
  /// Keeps the doubts' sentences under a name.
  void tell(const std::string& name, const Doubts& doubts);
  /// That, and gives an estimate their codes.
  void raise(const std::string& name, const Doubts& doubts, Estimate& estimate);

  PointSums sums_;
  std::vector<OutputDoubt> sentences_;
};

}  // namespace mc::detail
