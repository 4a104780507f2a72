// Functions of means, with jackknife errors.
#pragma once

#include "../stats/point_sums.hpp"
#include "derived_formula.hpp"

namespace mc::detail {

/// A function at the inputs' means. Its deviations are the jackknife's pseudo-values, so they can be treated as any
/// batch means. `inputs` has a series for each variable.
Series jackknife(const std::function<double(const std::vector<double>&)>& formula, const std::vector<Series>& inputs,
                 const Batches& batches);

/// A derived output at one point and on one rung, an element at a time. `sums` must outlive it.
class DerivedOutput {
 public:
  DerivedOutput(const PointSums& sums, const OutputInfo& info);

  /// What follows is of this element. It starts at the first.
  void move_to(std::size_t element);

  [[nodiscard]] Series series() const;
  [[nodiscard]] Estimate estimate() const;
  /// The formula where each input's mean is moved by shift(its number).
  [[nodiscard]] double moved(const std::function<double(std::size_t)>& shift) const;

  /// All the outputs on that rung.
  const std::vector<OutputInfo> outputs;
  const DerivedFormula formula;
  /// Those of the tallies, if it uses any.
  const Batches& batches;
  /// The batch means of each of the formula's inputs.
  std::vector<Series> inputs;

 private:
  /// How far the formula moves when each input is moved by itself, added in squares.
  [[nodiscard]] double spread_by(const std::function<double(std::size_t)>& shift) const;
  [[nodiscard]] double jump_allowance(std::size_t input) const;

  const PointSums& sums_;
  /// For each input: a tally's bin sizes, if it is divided by them; and how far one Sobol point can move its sum.
  std::vector<std::vector<double>> sizes_;
  std::vector<double> leaps_;
  std::size_t element_ = 0;
};

}  // namespace mc::detail
