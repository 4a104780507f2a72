// The estimators of means: of output values, and of tally bins. docs/statistics.md explains them.
#pragma once

#include "point_sums.hpp"

namespace mc::detail {

/// An output value's mean, with its error and its interval, and the variance of one sample.
Estimate estimate_value(const PointSums& sums, u32 column);

/// Whether the squares of a column's values are within double precision.
bool squares_fit(const PointSums& sums, u32 column);
/// Whether an output can only be 0 or 1, and was one of those in every sample.
bool never_hit(const PointSums& sums, u32 column);

/// Adds what the error is worth in independent samples: a chain's effective size, or the variance reduction.
void add_efficiency(const PointSums& sums, u32 column, Estimate& estimate);

/// The covariance of two outputs in single evaluations of the model.
double plain_covariance(const PointSums& sums, u32 a, u32 b);

/// The batch means of an output value, corrected by the controls.
Series value_series(const PointSums& sums, u32 column);
/// Those of a tally's bin, over the partial's attempts.
Series tally_series(const Partial& partial, const Batches& attempts, const Job& job, u32 bin);

/// Is shown each bin of a tally in turn, with its batch means. Those take most of a large tally's time, so it spares
/// making them again.
using BinWatcher = std::function<void(const Estimate&, const Series&)>;
/// Fills a tally's bins, as weights, and those for what fell outside.
void estimate_tally(const PointSums& sums, const OutputInfo& info, Output& tally, const BinWatcher& watcher);

}  // namespace mc::detail
