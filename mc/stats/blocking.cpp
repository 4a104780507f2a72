#include "blocking.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "batches.hpp"

namespace mc::detail {
namespace {

/// One way to cut every chain.
struct Blocking {
  u64 least_length;
  /// Where each block ends. The last is the chain's length.
  std::vector<u64> ends;
};

Blocking blocking_of(const ChainRecords& chains, u64 least_length) {
  Blocking blocking{least_length, {}};
  for (const u64 cut : chains.cuts()) {
    const u64 begin = blocking.ends.empty() ? 0 : blocking.ends.back();
    if (cut - begin >= least_length && chains.length() - cut >= least_length) blocking.ends.push_back(cut);
  }
  blocking.ends.push_back(chains.length());
  return blocking;
}

/// From the longest blocks of which there are `fewest` in all, down to at most 512 blocks.
std::vector<Blocking> blockings_of(const ChainRecords& chains, std::size_t fewest) {
  std::vector<Blocking> blockings{blocking_of(chains, chains.length())};
  for (u64 length = std::bit_floor(chains.length()) / 2; length > 0; length /= 2) {
    Blocking finer = blocking_of(chains, length);
    if (finer.ends.size() == blockings.back().ends.size() || finer.ends.size() * chains.size() > 512) break;
    if (blockings.back().ends.size() * chains.size() < fewest) blockings.pop_back();
    blockings.push_back(std::move(finer));
  }
  return blockings;
}

struct BlockScatter {
  /// The autocorrelation time that the blocks give: their length times the variance of their means, over that of one
  /// measurement. NaN for a constant.
  double time;
  /// The correlation of neighbouring blocks, in the sds that chance gives it.
  double neighbours;
};

BlockScatter scatter_of(const ChainRecords& chains, u32 column, const Blocking& blocking) {
  const auto count = static_cast<double>(chains.size()), length = static_cast<double>(chains.length());
  const std::vector<double> wholes = chains.means(column, 0, chains.length());
  const double mean = mean_of(wholes);
  // [block][chain].
  std::vector<std::vector<double>> means;
  means.reserve(blocking.ends.size());
  for (const u64 end : blocking.ends)
    means.push_back(chains.means(column, means.empty() ? 0 : blocking.ends[means.size() - 1], end));

  double of_measurements = 0, of_blocks = 0, of_neighbours = 0;
  for (std::size_t chain = 0; chain < chains.size(); ++chain) {
    const double offset = wholes[chain] - mean;
    of_measurements += chains.squares(chain, column) + length * offset * offset;
    u64 begin = 0;
    double previous = 0;
    for (std::size_t block = 0; block < means.size(); ++block) {
      const u64 end = blocking.ends[block];
      const double scaled = (means[block][chain] - mean) * std::sqrt(static_cast<double>(end - begin));
      of_blocks += scaled * scaled;
      of_neighbours += previous * scaled;
      previous = scaled;
      begin = end;
    }
  }
  const double blocks = count * static_cast<double>(blocking.ends.size()), pairs = blocks - count;
  const double variance = of_blocks / (blocks - 1);
  return {.time = variance / (of_measurements / (count * length - 1)),
          .neighbours = pairs > 0 ? of_neighbours / (variance * std::sqrt(pairs)) : 0};
}

// Blocks of length L miss about time / 2L of the variance. So an output takes the shortest blocks that are ten times
// long and show no correlation with their neighbours, and then doubles them, since it chose those for looking good.
//
// Blocks that are ten times long and yet clearly correlated show a slow motion under a quick one. That is far slower
// than the time says, and the test sees it ever less as the blocks get fewer, so they are doubled once more. It may
// show only in longer blocks, so the search goes on while there are 64 of them.
std::size_t blocking_for(const ChainRecords& chains, u32 column, const std::vector<Blocking>& blockings) {
  std::size_t found = 0, doublings = 1;
  for (std::size_t blocking = blockings.size() - 1; blocking > 0; --blocking) {
    if (found > 0 && blockings[blocking].ends.size() * chains.size() < 64) break;
    const BlockScatter scatter = scatter_of(chains, column, blockings[blocking]);
    if (10 * scatter.time > static_cast<double>(blockings[blocking].least_length)) continue;
    if (scatter.neighbours > 2.5) {
      doublings = 2;
      found = 0;
    } else if (found == 0 && !(scatter.neighbours > 1.3)) {
      found = blocking;
    }
  }
  return found - std::min(found, doublings);
}

}  // namespace

bool wants_blocks(const ChainRecords& chains, std::size_t batches) {
  if (batches == 0 || batches >= enough_batches) return false;
  // Snapshots give only a few unequal blocks, which short chains gain nothing from.
  return chains.layout().blocks > 0 || batches == 1 || chains.length() >= 1024;
}

u64 block_length(const ChainRecords& chains) {
  const std::vector<Blocking> blockings = blockings_of(chains, 4);
  std::size_t chosen = blockings.size() - 1;
  for (u32 column = 0; column < chains.layout().outputs; ++column)
    chosen = std::min(chosen, blocking_for(chains, column, blockings));
  return blockings[chosen].least_length;
}

void use_blocks(const ChainRecords& chains, u64 least_length, Partial& folded) {
  const std::vector<u64> ends = blocking_of(chains, least_length).ends;
  const std::size_t blocks = chains.size() * ends.size();
  folded.counts.assign(blocks, 0);
  folded.sums.assign(blocks * chains.layout().columns(), {});
  for (std::size_t block = 0; block < blocks; ++block) {
    const std::size_t chain = block / ends.size(), own = block % ends.size();
    const u64 begin = own > 0 ? ends[own - 1] : 0, end = ends[own];
    folded.counts[block] = end - begin;
    for (u32 column = 0; column < chains.layout().columns(); ++column) {
      // The terms are added one by one, so that the blocks add up to exactly the chain's sum.
      ExactSum& sum = folded.sums[column * blocks + block];
      sum.add_product(chains.moment(chain, column, Layout::shift), static_cast<double>(end - begin));
      sum.add(chains.sum_to(chain, column, end));
      sum.add(-chains.sum_to(chain, column, begin));
    }
  }
}

double slowest_time(const ChainRecords& chains, u32 column, std::size_t blocks) {
  return scatter_of(chains, column, blockings_of(chains, blocks).front()).time;
}

}  // namespace mc::detail
