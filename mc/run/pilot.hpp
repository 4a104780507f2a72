// Pilots: small fixed samples that size a run. They have their own seed, so every shard and every seed of a config
// finds the same. Each needs its job to be loaded in the executor.
#pragma once

#include "../plan/plan.hpp"

namespace mc::detail {

/// The random words that a sample takes, or a chain's step.
double pilot_words(const Job& job, Executor& executor);

/// Finds one point's histogram cores and control slopes.
void pilot_point(const Job& job, std::size_t point, Executor& executor, PlanPoint& found);

/// Numbers that tell one model from another by what it does with the same draws, at the first point. They come in
/// pairs, a sum and the sum of its terms' sizes: first of the blocks of words used, then of the first columns' values.
/// `words` is what a sample takes, and chains are measured from their first step.
std::vector<double> pilot_fingerprint(const Job& job, double words, Executor& executor);

}  // namespace mc::detail
