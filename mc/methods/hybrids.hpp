// Sensitivity indices, by a PickFreeze sampler. Its stages centre each sweep point's values.
#pragma once

#include "method.hpp"

namespace mc::detail {

/// As wrap_job().
std::shared_ptr<const Method> add_hybrids(const Plan& plan, const std::vector<u32>& group_of_draw, Job& job);

}  // namespace mc::detail
