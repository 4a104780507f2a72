// Doubts of a formula of means. It has the doubts of what it names, too.
#pragma once

#include "../derived/derived.hpp"
#include "tallies.hpp"

namespace mc::detail {

/// Its arguments must outlive it.
class DerivedExaminer {
 public:
  DerivedExaminer(const PointSums& sums, const DerivedOutput& derived);

  /// Of the element that `derived` is at.
  [[nodiscard]] Doubts examine(std::size_t element, const Estimate& estimate) const;

 private:
  void add_input(const DerivedFormula::Input& input);
  void add_quantile(const OutputInfo& tally, double p);

  const PointSums& sums_;
  const DerivedOutput& derived_;
  /// Those that every element has; and for each tally that is named bin by bin, the code of each bin or null.
  Doubts shared_;
  std::vector<std::vector<const char*>> of_bins_;
};

}  // namespace mc::detail
