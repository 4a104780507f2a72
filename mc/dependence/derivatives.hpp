// Derivatives of an output's mean, from differences between legs. docs/dependence.md explains them.
#pragma once

#include "combination.hpp"

namespace mc::detail {

/// The weights of the values at these offsets, in the first or second derivative at 0 of the polynomial through them.
std::vector<double> difference_weights(const std::vector<int>& offsets, int order);

/// The output values that an element is made of.
std::vector<u32> values_behind(const Plan& plan, const OutputInfo& info, std::size_t element);

/// Whether a run has met values far beyond those of the pilot, which may so have missed a jump.
bool outgrew_pilot(const PointSums& sums, u32 value);

/// The bump that an element's first derivative needs.
Width width_for(const Plan& plan, const Bump& bump, const OutputInfo& info, std::size_t element);

/// One output at one sweep point. Its arguments must outlive it.
class Differentiator {
 public:
  Differentiator(const PointSums& sums, const OutputInfo& info) : sums_(sums), info_(info), series_(sums, info) {}

  /// `parameter` counts Legs::varied, and `order` is 1 or 2. Only a wide bump has a sure bias.
  Biased derivative(std::size_t element, std::size_t parameter, int order);

 private:
  /// The formula over leg 0 and a narrow bump's two legs, or a wide one's first four; or over those at `stretch` times
  /// their offsets.
  [[nodiscard]] Terms terms(std::size_t parameter, Width width, int order, int stretch = 1) const;
  Biased by_narrow_bump(std::size_t element, std::size_t parameter);
  Biased by_wide_bump(std::size_t element, std::size_t parameter, int order);
  double rounding(std::size_t element, std::size_t parameter, const Terms& formula, double slope);

  const PointSums& sums_;
  const OutputInfo& info_;
  LegSeries series_;
};

/// The orders that are wanted by a varied parameter.
std::vector<int> orders_of(const Options& options, const std::string& key);

}  // namespace mc::detail
