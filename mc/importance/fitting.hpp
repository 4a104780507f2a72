// Fitting a mixture to weighted points.
#pragma once

#include "prober.hpp"

namespace mc::detail {

/// Points whose weights add up to 1, and make them stand for the density that a mixture should have.
struct Target {
  Matrix points;
  Numbers weights;
  /// The batch's own, at those points.
  Numbers values;
};

/// The points of a batch with these weights, thinned without bias to about `most`. Some weight must be above 0.
Target target_of(const Batch& batch, const Numbers& weights, Index most);

/// The mean of the output's size, by a batch that was drawn.
inline double estimate_of(const Batch& batch) { return (batch.values * batch.weights).sum() / batch.drawn; }

/// One step of expectation and maximisation. What the points leave uncertain stays near what it was.
void refit(Mixture& mixture, const Target& target);

/// Refits, splits the components that have points enough, and joins again those that are most alike.
void adapt(Mixture& mixture, const Target& target);

/// Gives a fitted mixture the wider components that make it safe to draw from.
using Defence = std::function<Mixture(Mixture)>;

/// The fewest and plainest components whose mean square, on a batch that they were not fitted to, is within a factor
/// `slack` of the best.
Mixture simplest(Mixture mixture, const Target& fitted_to, const Batch& unseen, const Defence& defend, double slack);

}  // namespace mc::detail
