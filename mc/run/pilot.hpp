// Pilots: small fixed samples that size a run. They have their own seed, so every shard and every seed of a config
// finds the same. Each needs its job to be loaded in the executor.
#pragma once

#include "../plan/plan.hpp"

namespace mc::detail {

/// The pilots' own streams, of so many samples each.
Streams pilot_streams(const Job& job, u32 length);

/// The random words that a sample takes, or a chain's step.
double pilot_words(const Job& job, Executor& executor);

/// Finds one point's histogram cores and control slopes.
void pilot_point(const Job& job, std::size_t point, Executor& executor, PlanPoint& found);

}  // namespace mc::detail
