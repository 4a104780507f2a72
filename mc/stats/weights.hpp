// Estimators for samples with weights. kernels/sampler/weighted.hpp has the columns that they read.
//
// A mean is the sum of w y over the number of samples, which is unbiased. It is not divided by the sum of the weights:
// where a proposal goes after a rare event, that sum is far less certain than the mean is.
#pragma once

#include "point_sums.hpp"

namespace mc::detail {

/// The mean of w y^2.
double weighted_square(const PointSums& sums, u32 value);

/// The mean of w (y - m)^2, where m is the value's mean: its variance without the weights.
double weighted_variance(const PointSums& sums, u32 value);

/// Kish's (sum of w)^2 / (sum of w^2).
double effective_samples(const PointSums& sums);
/// The same; but for the value that a proposal was trained for, w is the weight times the value.
double effective_samples(const PointSums& sums, u32 value);

}  // namespace mc::detail
