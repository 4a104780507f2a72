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

/// Of the plan: the streams are seeded in a way that is known to be unsound; or samples was rounded up.
inline constexpr const char *unsound_seeding = "unsound_seeding", *samples_rounded = "samples_rounded";

/// Of how the run was put together: a merge lacks some streams; or its parts came from different builds.
inline constexpr const char *gaps = "gaps", *mixed_builds = "mixed_builds";

/// Of the whole run.
inline constexpr const char *xorwow_bias = "xorwow_bias", *goal_missed = "goal_missed";
inline constexpr const char* few_chains_for_goal = "few_chains_for_goal";

/// Of what happened to the samples of one point.
inline constexpr const char *skipped_samples = "skipped_samples", *capped_walks = "capped_walks";
inline constexpr const char* tiny_weights = "tiny_weights";

/// Of one output; estimate/diagnostics.cpp has the rule for each.
inline constexpr const char *one_sample = "one_sample", *one_stream = "one_stream", *constant = "constant";
inline constexpr const char *squares_overflow = "squares_overflow", *few_hits = "few_hits", *sobol_ties = "sobol_ties";
inline constexpr const char *measured_once = "measured_once", *warming_up = "warming_up", *rounding = "rounding";
inline constexpr const char *control_off = "control_off", *coarse_quantile = "coarse_quantile";
inline constexpr const char *thin_quantile = "thin_quantile", *not_finite = "not_finite", *thin_bins = "thin_bins";
inline constexpr const char* few_differ = "few_differ";

/// Stands for a code that a result file did not keep.
inline constexpr const char* unknown = "unknown";

}  // namespace codes
}  // namespace mc::detail
