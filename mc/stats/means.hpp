// The estimators of means: of output values, of tally bins, and of formulas of values. docs/statistics.md explains
// them.
#pragma once

#include "point_sums.hpp"

namespace mc::detail {

/// The degrees of freedom of an output value's error.
double degrees_of_freedom(const PointSums& sums);

/// An output value's mean, with its error and its interval, and the variance of one sample.
Estimate estimate_value(const PointSums& sums, u32 column);

/// Adds what the error is worth in independent samples: a chain's effective size, or the variance reduction.
void add_efficiency(const PointSums& sums, Estimate& estimate);

/// The covariance of two outputs in single evaluations of the model.
double plain_covariance(const PointSums& sums, u32 a, u32 b);

/// The batch means of one element of any output. A tally's elements go on to its bins for what fell outside.
Series element_series(const PointSums& sums, const OutputInfo& info, std::size_t element);

/// A mean with its error from the scatter of these batches.
Estimate estimate_by_batches(const PointSums& sums, const Series& series, const Batches& batches);

}  // namespace mc::detail
