// From a run's sums to its results. Nothing here depends on timing, or on how the work was split.
#pragma once

#include "../plan/run.hpp"

namespace mc::detail {

struct Report {
  /// Their own lists of warnings are empty.
  std::vector<Result> points;
  /// Those of every point, with repeats folded together.
  std::vector<Warning> warnings;
};

Report estimate(const Run& run);

/// The codes that any of its elements has, each once.
std::vector<std::string> doubts_of(const Output& output);

/// The first element of the first point's first output.
Estimate first_estimate(const Run& run);

/// The outputs that a history follows: the scalar ones.
std::vector<const OutputInfo*> followed_outputs(const Plan& plan);
/// How those stand now.
HistoryEntry history_entry(const Run& run);

}  // namespace mc::detail
