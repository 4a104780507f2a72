// Pilots: small fixed samples that size a run. They have their own seed, so every shard and every seed of a config
// finds the same. Each needs its job to be loaded in the executor.
#pragma once

#include "../plan/plan.hpp"

namespace mc::detail {

/// The pilots' own streams, of so many samples each.
Streams pilot_streams(const Job& job, u32 length);

/// A job of this one point, to inspect: it has no mirror images, and each thread's scratch is in one piece.
Job trial_job(const Plan& plan, const KernelTable* kernels, Point point);

/// The job at a few points spread over the sweep, on such streams. It has no histograms, and measures every step.
Job brief_job(const Job& job, std::size_t most_points, u32 length);

/// The random words that a sample takes, or a chain's step.
double pilot_words(const Job& job, Executor& executor);

/// The returned outputs that a point gives as bools or comparisons, as bits.
u32 pilot_truths(const Job& job, std::size_t point, Executor& executor);

/// Whether the job's sweep points, which are so many, take different numbers of words from the same streams. It tries
/// up to 16 against the first.
bool points_differ_in_words(const Job& job, std::size_t points, Executor& executor);
/// The same of the legs of the first sweep point, and of the last.
bool legs_differ_in_words(const Job& job, std::size_t points, Executor& executor);

}  // namespace mc::detail
