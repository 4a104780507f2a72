// Few chains make few batches, so each chain is cut into blocks that are long enough to count as independent.
#pragma once

#include "chains.hpp"

namespace mc::detail {

/// With fewer batches than this an error bar is itself unsure: chains are cut into blocks, and a goal is wary.
inline constexpr u64 enough_batches = 32;

/// Whether these chains, which fill so many batches, are cut into blocks.
bool wants_blocks(const ChainRecords& chains, std::size_t batches);

/// The least length of a block that suits every output. It is length() if the chains should stay whole.
u64 block_length(const ChainRecords& chains);

/// Makes the blocks the batches of the counts and sums of `folded`. Its tallies and histograms keep their own.
void use_blocks(const ChainRecords& chains, u64 least_length, Partial& folded);

/// A column's autocorrelation time from the longest blocks of which there are so many, or else from the shortest. It is
/// noisy, but sees the slowest motion that the run can.
double slowest_time(const ChainRecords& chains, u32 column, std::size_t blocks);

}  // namespace mc::detail
