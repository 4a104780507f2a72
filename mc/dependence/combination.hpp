// Weighted sums of an output's means over the legs of a sweep point. Batch b has the same streams in every leg, so the
// error comes from the batches' own sums, and keeps what the legs have in common out of it.
#pragma once

#include "../derived/element_series.hpp"

namespace mc::detail {

struct Term {
  std::size_t leg;
  double weight;
};
using Terms = std::vector<Term>;

/// Its arguments must outlive it.
class LegSeries {
 public:
  LegSeries(const PointSums& sums, const OutputInfo& info) : sums_(sums), info_(info) {}

  /// The weights add up to 0. Each leg is taken less leg 0, so legs that are the same give exactly 0.
  Series change(std::size_t element, const Terms& terms);
  Series at(std::size_t element, std::size_t leg) { return of_leg(leg).at(element); }
  const Batches& batches() { return of_leg(0).paired_batches(); }

 private:
  ElementSeries& of_leg(std::size_t leg);

  const PointSums& sums_;
  const OutputInfo& info_;
  std::map<std::size_t, ElementSeries> legs_;
};

/// An error from few batches is widened by Student's t, so that 1.96 of it either side covers 95%. Under Sobol points
/// it covers a hidden jump too, where one point moves the sum by `leap`.
double widened_error(const PointSums& sums, const Batches& batches, const Series& series, double leap = 0);

/// A result that has a bias.
struct Biased {
  /// Its error includes the bias.
  Estimate::Value value;
  /// The bias as it is estimated, and what is left of that if chance added all that it could.
  double bias = 0, sure_bias = 0;
  std::vector<Warning> doubts{};
};

}  // namespace mc::detail
