// Whether a run may stop at its precision goal.
#pragma once

#include "../plan/run.hpp"

namespace mc::detail {

/// An error bar from fewer is too unsure to stop on: the run would tend to stop when it is small by chance.
inline constexpr u64 least_samples_for_goal = 10'000;

/// Why the goal is not met.
struct Obstacle {
  /// Empty if it is met.
  std::string text;
  /// Set if chance may have decided: for a doubt that may be gone at the next check, or a goal that is met on an unsure
  /// error.
  bool by_chance = false;
};

Obstacle goal_obstacle(const Run& run);

/// Whether the goal is for this output.
bool watched(const Plan& plan, const OutputInfo& info);
/// The error that it allows a mean.
double goal_for(const Options& options, double mean);
/// The same for a derivative of that mean. One that may be 0 has no size of its own, and takes the mean's, over the
/// parameter's.
double goal_for(const Options& options, const Estimate::Value& derivative, double mean, const Bump& bump, int order);

}  // namespace mc::detail
