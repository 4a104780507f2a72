// How long a run would take, from timing a little of it in little memory.
#pragma once

#include "schedule.hpp"

namespace mc::detail {

/// The seconds that the rest of the run would take, with its pilot. The executor must then load a job before it is
/// used.
double rehearse(const Run& run, const Schedule& schedule, const Job& job, Executor& executor);

}  // namespace mc::detail
