// Warnings. Code tells them apart by their codes; their sentences are only for people, and may be reworded.
#pragma once

#include <string>
#include <vector>

namespace mc::detail {

struct Warning {
  /// One of those below. Result files hold it, so a code is never renamed.
  std::string code;
  std::string text;
};

inline std::vector<std::string> texts_of(const std::vector<Warning>& warnings) {
  std::vector<std::string> texts;
  texts.reserve(warnings.size());
  for (const Warning& warning : warnings) texts.push_back(warning.text);
  return texts;
}

namespace codes {

// docs/doubts.md has an entry for each. First those that only ever are warnings about a whole run.

/// Of the plan.
inline constexpr const char *samples_rounded = "samples_rounded", *odd_parameter = "odd_parameter";
inline constexpr const char *columns_apart = "columns_apart", *points_out_of_step = "points_out_of_step";
inline constexpr const char *spaced_numbers = "spaced_numbers", *uncoupled = "uncoupled";
inline constexpr const char *uneven_draws = "uneven_draws", *racing_items = "racing_items";
/// Of how the run went, or was put together.
inline constexpr const char *gaps = "gaps", *mixed_builds = "mixed_builds", *skipped_samples = "skipped_samples";
inline constexpr const char *goal_missed = "goal_missed", *no_samples = "no_samples";

// The rest are doubts, which results carry. The folder mc/doubts has the rule for each.

/// Of every result of a run, or of a point.
inline constexpr const char *unsound_seeding = "unsound_seeding", *xorwow_bias = "xorwow_bias";
inline constexpr const char *capped_walks = "capped_walks", *tiny_weights = "tiny_weights";
inline constexpr const char* lost_items = "lost_items";
/// There is no error bar to speak of.
inline constexpr const char *one_sample = "one_sample", *one_stream = "one_stream", *constant = "constant";
inline constexpr const char *no_hits = "no_hits", *squares_overflow = "squares_overflow", *not_finite = "not_finite";
/// The mean is far from normal.
inline constexpr const char *few_samples = "few_samples", *few_hits = "few_hits", *heavy_tails = "heavy_tails";
inline constexpr const char *bent_formula = "bent_formula", *few_differ = "few_differ";
/// Of one way of sampling.
inline constexpr const char *exact_control = "exact_control", *control_off = "control_off", *rounding = "rounding";
inline constexpr const char *sobol_ties = "sobol_ties", *sobol_jump = "sobol_jump", *skip_bias = "skip_bias";
inline constexpr const char *measured_once = "measured_once", *warming_up = "warming_up", *unmixed = "unmixed";
inline constexpr const char *short_chains = "short_chains", *broken_ladder = "broken_ladder", *untuned = "untuned";
/// Of weights and importance sampling.
inline constexpr const char *poor_proposal = "poor_proposal", *untrained = "untrained";
inline constexpr const char* unnormalised = "unnormalised";
/// Of derivatives and limits.
inline constexpr const char *unseen_jump = "unseen_jump", *no_slope = "no_slope", *wrong_order = "wrong_order";
/// Of what comes from the histogram.
inline constexpr const char *coarse_quantile = "coarse_quantile", *thin_quantile = "thin_quantile";
inline constexpr const char* thin_tail = "thin_tail";

/// Stands for a code that a result file did not keep.
inline constexpr const char* unknown = "unknown";

}  // namespace codes
}  // namespace mc::detail
