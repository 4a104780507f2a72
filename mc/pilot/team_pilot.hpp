// The pilot that sizes a chain's team on the GPU. What it finds changes only the speed.
#pragma once

#include "../../kernels/work/executor.hpp"

namespace mc::detail {

/// Sets the job's team_threads and team_reason. Returns false if its items race with each other, so that a chain must
/// keep to one thread. The executor must then load a job before it is used.
bool fit_team(Job& job, Executor& executor);

}  // namespace mc::detail
