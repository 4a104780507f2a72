// What the replicates of Sobol points can hide.
//
// Where an output jumps, a replicate's sum depends on which side of the jump one point falls. If that is nearly always
// the same side, the replicates agree with each other and are all wrong, by up to the leap of that one point.
#pragma once

#include "point_sums.hpp"

namespace mc::detail {

/// How far one point can move the sum of an output value.
double value_leap(const PointSums& sums, u32 column);
/// The same for any bin of a tally: the weight that a sample scores in all its bins.
double tally_leap(const Output& tally);

/// Whether an error is less than about one point could move the mean.
inline bool below_one_leap(const PointSums& sums, double error, double leap) {
  return error < leap / sums.attempts.total();
}
/// Whether up to about three replicates lie far to one side of the rest. A long tail skews them less, and does little
/// harm. `comparisons` are made in all.
inline bool lopsided(const PointSums& sums, const Series& series, double comparisons = 1) {
  return sums.attempts.skewed(series, 1.5, 0.02 / comparisons);
}

/// The error, raised to cover what either of those may hide. Some runs report this, since the chance of a
/// hidden jump does not fall as the run goes on, and a doubt would keep a goal from ever being met.
double covering_error(const PointSums& sums, const Series& series, double error, double leap, double comparisons = 1);
/// Whether a point's errors are those. A file of release 1.0 has had no pilot, and keeps the errors that it stopped on.
inline bool covers_jumps(const PointSums& sums) {
  return sums.plan.widens_sobol_errors() && sums.plan.points[sums.point].sobol_looks.size() == sums.plan.values;
}

}  // namespace mc::detail
