#include "ladder.hpp"

#include <algorithm>
#include <cstring>

namespace mc::detail {

LadderTraffic::LadderTraffic(const PointSums& sums) {
  const Ladder ladder{.rungs = sums.plan.outputs.front().rungs()};
  swap_rates.assign(ladder.rungs - 1, not_a_number);
  if (!sums.chains) return;
  const ChainRecords& chains = *sums.chains;
  for (std::size_t chain = 0; chain < chains.size(); ++chain) {
    RoundTrips own{};
    std::memcpy(&own, chains.state(chain), sizeof own);
    trips = {trips.early + own.early, trips.measured + own.measured};
  }
  for (u32 pair = 0; pair < swap_rates.size(); ++pair) {
    // A pair is tried in the steps whose number has the parity of its own.
    const auto tries_in = [&](u64 steps) { return (steps + 1 - pair % 2) / 2; };
    const u64 tries = tries_in(sums.run.steps) - tries_in(std::min(sums.run.steps, sums.plan.options.warmup));
    u64 swaps = 0;
    for (std::size_t chain = 0; chain < chains.size(); ++chain) swaps += chains.scratch(chain)[ladder.swaps_cell(pair)];
    swap_rates[pair] = static_cast<double>(swaps) / static_cast<double>(tries * chains.size());
  }
}

}  // namespace mc::detail
