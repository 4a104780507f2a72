// The pilot that lays out the histograms of a run with weights.
#pragma once

#include "../plan/plan.hpp"

namespace mc::detail {

inline constexpr u32 weighted_axis_samples = 4096;

/// One for each output value. The job has one point, with the run's proposal, and is loaded in the executor.
std::vector<WeightedAxis> choose_weighted_axes(const Plan& plan, const Job& job, Executor& executor,
                                               const std::atomic<bool>& cancel);

}  // namespace mc::detail
