#include <algorithm>

#include "runners.hpp"

namespace mc::detail {

void ChainRunner::run(Launch launch, u32 point, const Work& work, Partial& partial, const std::atomic<bool>& cancel) {
  const CudaStream& stream = launcher_.stream();
  const ChainCells cells = launch.cells;
  const u32 steps = chain_steps_a_launch(launch.rules.layout);
  launch.streams.samples_per_stream = steps;
  for (const Work& piece : launcher_.pieces(launch, work, 1, Purpose::record)) {
    launcher_.prepare(launch, piece, 1, Purpose::record);
    u64* stored = &partial.chains[(piece.first_stream - work.first_stream) * cells.size];
    u64* by_chain = by_chain_.assign(stored, piece.streams * cells.size, stream);
    launch.chains = by_slot_.reserve<u64>(std::size_t{launch.slots.size()} * cells.size);
    // A chain's record is the last of its cells, and carries on from launch to launch.
    launch.records = reinterpret_cast<double*>(launch.chains + std::size_t{cells.record} * launch.slots.size());
    transpose_chains(launch, by_chain, true, stream);
    // The warm-up records no values, so all of it goes with the first measurements. But a team that init() has cut
    // down to one warp is whole again only in the next launch.
    const Pace& pace = launch.rules.pace;
    for (; launch.first_step < work.end_step; launch.first_step = launch.end_step) {
      launch.end_step = std::min(pace.steps_for(pace.measured_by(launch.first_step) + steps), work.end_step);
      if (launch.first_step == 0 && launcher_.job().kernels->team) launch.end_step = 1;
      launcher_.record(launch, {.first = point});
    }
    transpose_chains(launch, by_chain, false, stream);
    stream.copy(stored, by_chain, sizeof(u64) * piece.streams * cells.size);
    stream.wait();
    for (u64 chain = 0; chain < piece.streams; ++chain) {
      const auto first = bit_copy<double>(stored[chain * cells.size + cells.record + Layout::first_nonfinite]);
      partial.first_nonfinite = std::min(partial.first_nonfinite, first);
    }
    if (cancel) return;
  }
}

}  // namespace mc::detail
