// Telling models apart by what they do with the same draws.
#pragma once

#include "../plan/plan.hpp"

namespace mc::detail {

/// Runs up to 256 fixed samples, at each of up to 16 points that are spread over the sweep. The numbers come in pairs,
/// a sum and the sum of its terms' sizes, so that a comparison can allow for rounding. Each point has a pair for the
/// blocks of words that it used, one for its tallies, and one for each of its first columns. In portable arithmetic a
/// last pair holds a hash of the values' bits, and allows nothing.
///
/// `words` is what a sample takes. The executor must load a job afterwards.
std::vector<double> take_fingerprint(const Job& job, double words, Executor& executor);

bool same_fingerprint(const std::vector<double>& a, const std::vector<double>& b, bool single);

/// Whether a model with scratch does something else when that is interleaved, as it does if it takes pointers into it.
/// The executor must load a job afterwards.
bool needs_contiguous_scratch(const Job& job, Executor& executor);

}  // namespace mc::detail
