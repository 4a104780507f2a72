// From a run's sums to its results. Nothing here depends on timing, or on how the work was split.
#pragma once

#include "../plan/run.hpp"

namespace mc::detail {

/// One element of a sweep point, less that of the first point.
struct Difference {
  double mean, error;
};

struct Report {
  std::vector<Result> points;
  /// [point][output][element], if the sweep asks for them.
  std::vector<std::vector<std::vector<Difference>>> differences;
  /// Those of every point, with repeats folded together.
  std::vector<std::string> warnings;
};

Report estimate(const Run& run);

/// The samples run so far for each point.
u64 samples_of(const Run& run);

/// The first element of the first point's first output.
Estimate first_estimate(const Run& run);

/// The outputs that a history follows: the scalar ones.
std::vector<const OutputInfo*> followed_outputs(const Plan& plan);
Look look_at(const Run& run);

}  // namespace mc::detail
