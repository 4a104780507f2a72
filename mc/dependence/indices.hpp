// Sobol' indices, from the columns that kernels/sampler/pick_freeze.hpp describes.
#pragma once

#include "../doubts/doubts.hpp"

namespace mc::detail {

/// Gives an estimate the indices of this value, which is among the plan's indexed_values(), and returns their doubts.
Doubts add_indices(const PointSums& sums, u32 value, Estimate& estimate);

}  // namespace mc::detail
