// Expected shortfall and the shortest interval, from the same histogram as quantiles.
#pragma once

#include "distribution.hpp"

namespace mc::detail {

/// The values above a quantile q, by their excess over it.
struct UpperTail {
  Estimate::Shortfall shortfall{};
  /// How many are above q, and the sums of their excesses and of the squares of those.
  double count = 0, sum = 0, squares = 0;
  /// The greatest excess.
  double farthest = 0;
};

/// The shortfall is q + E[max(X - q, 0)] / (1 - p), which is right at an atom too (Rockafellar and Uryasev, 2002). A
/// small change of q leaves it as it is, so its error is that of the mean excess, with what the bins hide added.
UpperTail upper_tail(const Distribution& distribution, double p);

/// The shortest interval that holds a share p of the values (JCGM 101:2008, 7.7).
struct Shortest {
  Estimate::Interval interval;
  /// How many values lie below it.
  double first_rank = 0;
};
Shortest shortest_interval(const Distribution& distribution, double p);

}  // namespace mc::detail
