// Reading the records that chains carry.
#pragma once

#include "../plan/run.hpp"

namespace mc::detail {

/// Adds every chain's moments to `sums`, in the batch of the chain's number.
void fold_chains(const Run& run, const Job& job, std::size_t point, Partial& sums);

/// Whether the chains' early measurements of a column differ from their later ones, beyond chance.
bool still_warming(const Run& run, const Job& job, std::size_t point, u32 column);

}  // namespace mc::detail
