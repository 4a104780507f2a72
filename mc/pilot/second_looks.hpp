// Small trial runs that see what a run's own sums cannot show. What they find is stored in the plan.
#pragma once

#include "../plan/plan.hpp"

namespace mc::detail {

/// How each output value of a point behaves under Sobol points. The job must be loaded in the executor.
std::vector<SobolLook> look_at_sobol(const Job& job, std::size_t point, Executor& executor);

/// A run of few streams has too few batches to show a heavy tail in a tally. So this scores 64 short streams, and sets
/// each point's heavy_bins. The executor must load a job afterwards.
void look_at_tallies(const Job& job, Executor& executor, Plan& plan);

}  // namespace mc::detail
