// Samples with weights: the model's own, or those of importance sampling.
#pragma once

#include "method.hpp"

namespace mc::detail {

/// As wrap_job(). A stage trains one sweep point's proposal, and lays out its histograms.
std::shared_ptr<const Method> weigh_job(const Plan& plan, const KernelTable& model, Job& job);

}  // namespace mc::detail
