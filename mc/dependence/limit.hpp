// An output's mean in the limit of many steps, by Richardson's rule.
//
// With P(l) the mean at level l, and a bias that falls by 2^order from each level to the next,
//   R(l) = P(l) + (P(l) - P(l - 1)) / (2^order - 1)
// is free of that bias. The result is the last R, and the bias that is left is judged by its move from the one before.
#pragma once

#include "combination.hpp"

namespace mc::detail {

/// One output at one sweep point. Its arguments must outlive it.
class Extrapolator {
 public:
  Extrapolator(const PointSums& sums, const OutputInfo& info) : sums_(sums), info_(info), series_(sums, info) {}

  Biased limit(std::size_t element);
  /// What is left of the bias if chance added so many errors to it.
  double least_bias(std::size_t element, double errors);
  std::vector<Estimate::Level> levels(std::size_t element);
  /// The batch means of what is reported, with any bias as unseen. Without an extrapolation, those of the element.
  Series reported(std::size_t element);
  const Batches& batches() { return series_.batches(); }

 private:
  /// P(level) - P(level - 1).
  Series change(std::size_t element, u32 level);
  Series extrapolated(std::size_t element, u32 level);
  Series last_move(std::size_t element);
  /// With the ratio of the last two changes lowered by so many of their errors.
  double left_by_slow_changes(std::size_t element, double errors);
  double bias(std::size_t element);
  [[nodiscard]] double growth() const { return portable::exp2(sums_.plan.options.extrapolate.order); }
  [[nodiscard]] double moves_to_come() const { return std::max(1.0, 1 / (growth() - 1)); }
  [[nodiscard]] u32 finest() const { return sums_.plan.legs.levels - 1; }

  const PointSums& sums_;
  const OutputInfo& info_;
  LegSeries series_;
};

}  // namespace mc::detail
