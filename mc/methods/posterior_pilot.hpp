// The method of a posterior. It has a stage for each sweep point, in which a pilot tunes the proposal.
#pragma once

#include "method.hpp"

namespace mc::detail {

/// The job has untuned samplers, and keeps them until it adopts what the stages found.
std::shared_ptr<const Method> tune_posterior(const Job& job);

}  // namespace mc::detail
