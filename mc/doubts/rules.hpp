// The single rules that the examinations are made of. Each gives a doubt, or none.
#pragma once

#include "doubts.hpp"

namespace mc::detail {

using Verdict = std::optional<Warning>;

inline void note(Doubts& doubts, Verdict verdict) {
  if (verdict) doubts.push_back(std::move(*verdict));
}

/// With fewer effective hits than this, 95% intervals cover as little as 70%.
inline constexpr double least_hits = 50;

inline Warning one_stream() {
  return {codes::one_stream,
          "this error bar needs several streams or chains; raise samples or chains, or lower rng.samples_per_stream"};
}

// values.cpp: of any output value.
Verdict lacks_error(const PointSums& sums, u32 column, const Estimate& estimate);
Verdict explained_by_controls(const PointSums& sums, u32 column);
Verdict carried_by_one_sample(const PointSums& sums, u32 column);
Verdict near_rounding(const PointSums& sums, u32 column, const Estimate& estimate);

// replicates.cpp: under Sobol points.
Verdict tied_replicates(const Series& series);
Verdict hidden_jump(const PointSums& sums, const Series& series, double error, double leap, double comparisons);

// weights.cpp: under importance sampling.
/// Whether samples come from a proposal, and not all plainly.
bool is_steered(const PointSums& sums);
/// Whether the proposal was trained for a value, or for one that it follows.
bool is_served(const PointSums& sums, u32 value);
Verdict failed_proposal(const PointSums& sums);
Verdict served_by_chance(const PointSums& sums, u32 value);
/// Of a tally, whose scores no pilot sees. It is only a warning.
Verdict bins_served_by_chance(const PointSums& sums, const Output& tally);
Verdict coarse_uniforms(const PointSums& sums, const Estimate& estimate);

// chains.cpp. Those of the first kind are about the chains themselves, and so bear on their tallies too.
Doubts examine_mixing(const PointSums& sums, u32 column);
Verdict carried_by_few_excursions(const PointSums& sums, u32 column);
/// Of all the results at a point: under tempering, and of a posterior.
Verdict broken_ladder(const PointSums& sums);
Verdict untuned_posterior(const PointSums& sums);
Verdict posterior_near_bound(const PointSums& sums);

}  // namespace mc::detail
