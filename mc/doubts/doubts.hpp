// The rules that doubt a result. They read sums and estimates, and change neither. docs/doubts.md explains each to
// users.
#pragma once

#include "../spread/tails.hpp"
#include "../stats/point_sums.hpp"

namespace mc::detail {

/// Each is a code and a sentence. One that another warning already explains has no sentence.
using Doubts = std::vector<Warning>;

/// Of every result of a run, on account of its generator.
Doubts examine_generator(const Run& run);
/// A count for a sentence. In a sweep it is "some", so that the points' sentences fold together.
std::string counted(const Plan& plan, u64 count);
/// Of every result of one kind at a point, on account of what befell its samples.
Doubts examine_events(const PointSums& sums, Output::Kind kind);

/// Of an output value with at least one sample.
Doubts examine_value(const PointSums& sums, u32 column, const Estimate& estimate);
/// Of every output value, on account of the controls or the antithetic pairs.
Doubts examine_controls_and_pairs(const PointSums& sums);

/// Of one element's difference from the "first" or the "best" point, over these batches. `size` is about that of the
/// element there.
Doubts examine_difference(const Batches& batches, const Series& difference, double size, const char* other = "first");

/// Of a derivative or an index with these batch means, which is one of so many. `what` names it in a sentence.
Doubts examine_combination(const PointSums& sums, const Batches& batches, const Series& series, const char* what,
                           double comparisons = 1);
/// Of a derivative that took a narrow bump, and has values that its pilot did not see; and of one that no bump suits.
Warning unseen_jump();
Warning no_slope();
/// Of all the indices of a value, by the column of its squares.
Doubts examine_variance(const PointSums& sums, u32 column);
/// Of a limit of about this size, by the last two changes from level to level.
Doubts examine_order(const PointSums& sums, const Batches& batches, const Series& earlier, const Series& last,
                     double size, double comparisons);

/// Of what a distribution with this estimate gives.
Doubts examine_quantile(const Distribution& distribution, double p, const Estimate& estimate);
Doubts examine_shortfall(const Distribution& distribution, const UpperTail& tail, const Estimate& estimate);
Doubts examine_shortest(const Distribution& distribution, const Shortest& shortest);
/// The same when samples have weights. The series are those of WeightedDistribution.
Doubts examine_weighted_quantile(const PointSums& sums, u32 value, const Quantile& quantile, const Series& tail);
Doubts examine_weighted_shortfall(const PointSums& sums, u32 value, const Estimate::Shortfall& shortfall,
                                  const Series& excess);
Doubts examine_weighted_shortest(const PointSums& sums, const Estimate::Interval& interval);

}  // namespace mc::detail
