// The combinations and sizes that a plan may not have.
#pragma once

#include "../plan/plan.hpp"

namespace mc::detail {

/// Refuses methods that cannot work together.
void check_methods(const Options& options);

/// Refuses options that make no sense together, or for this model, and adds warnings about the seeding.
void check_combination(Plan& plan, const KernelTable& kernels, std::size_t declared_controls);

/// For a run on the GPU: refuses a generator for which the method's kernels were not compiled.
void check_gpu_generator(const Options& options, const KernelTable& kernels);

/// Refuses a plan that is past a limit, once its sizes are known.
void check_sizes(const Plan& plan, const Job& job);

/// The part of that which needs only the first point, so that a large sweep is refused before the rest are prepared.
void check_memory(const Plan& plan, const Job& job);

}  // namespace mc::detail
