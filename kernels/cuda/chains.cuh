// Running chains in the recording kernel: one to a thread, or one to a block that is its team.
#pragma once

#include "block_scores.cuh"
#include "stream_feed.cuh"

namespace mc::detail {

/// The generator's state, in the first cells of a slot's chain.
MC_DEVICE State stored_generator(const Launch& launch, u32 slot) {
  State state;
  MC_UNROLL
  for (u32 i = 0; i < 6; ++i) state.word[i] = low_half(*launch.chain_cell(slot, i / 2) >> (i % 2 * 32));
  return state;
}

MC_DEVICE void store_generator(const Launch& launch, u32 slot, const State& state) {
  MC_UNROLL
  for (u32 i = 0; i < 3; ++i) *launch.chain_cell(slot, i) = join(state.word[2 * i], state.word[2 * i + 1]);
}

template <class Real, class Sampler, class Collector>
MC_DEVICE void run_chains(const Sampler& sampler, const Launch& launch, Collector& collector) {
  auto& engine = collector.driver().source().engine();
  while (collector.next_stream()) {
    const u32 slot = collector.feed().slot();
    if (launch.first_step > 0) engine.open(stored_generator(launch, slot));
    Surroundings& around = collector.driver().around();
    around.index = collector.feed().stream();
    around.scratch = launch.chain_scratch(slot);
    run_chain<Real>(sampler, launch.rules, collector, launch.chain_cell(slot, ChainCells::state), launch.slots.size(),
                    launch.first_step, launch.end_step);
    store_generator(launch, slot, engine.state());
  }
}

MC_DEVICE void copy_cells(u64* to, const u64* from, u32 cells, const Team& team) {
  for (u32 i = team.rank; i < cells; i += team.size) to[i] = from[i];
}

/// Block b is the team of the launch's chain b. Its shared memory has tally bins, then the room for sums, and then the
/// chain's scratch if that fits.
template <class Real, class Source, class Sampler>
MC_DEVICE void run_team(const Sampler& sampler, const Launch& launch) {
  const u32 slot = launch.slots.slot(blockIdx.x), tally_words = launch.shared_bins.size * TallyBins::limbs;
  Recorder<TeamSource<Source>, 1> recorder(TeamSource<Source>({}), launch.rules.layout);
  recorder.record_into(static_cast<Real*>(launch.values) + slot, launch.slots.size(), 0, 0, 0);
  TeamSource<Source>& source = recorder.driver().source();
  Team& team = source.team();
  team.rank = threadIdx.x;
  team.size = blockDim.x;
  team.partial_sums = shared_words() + tally_words;

  Surroundings& around = recorder.driver().around();
  around.index = launch.slots.first_stream + blockIdx.x;
  around.scores = {launch.tally_of(0, slot), launch.shared_bins, launch.counters};
  source.engine().open(launch.first_step > 0 ? stored_generator(launch, slot)
                                             : opening_state<Source>(launch, blockIdx.x));

  u64* stored = launch.chain_scratch(slot).base;
  u64* shared = static_cast<u64*>(team.partial_sums) + Team::largest;
  around.scratch = {launch.shared_cells > 0 ? shared : stored, 1, 0};
  copy_cells(shared, stored, launch.shared_cells, team);
  for (u32 i = team.rank; i < tally_words; i += team.size) shared_words()[i] = 0;
  if (team.rank == 0 && launch.notes != nullptr) launch.notes[slot].team.cycles = clock64();
  team.settle();

  run_chain<Real>(sampler, launch.rules, recorder, launch.chain_cell(slot, ChainCells::state), launch.slots.size(),
                  launch.first_step, launch.end_step);

  team.settle();
  copy_cells(stored, shared, launch.shared_cells, team);
  hand_in_tallies(launch, slot, team.size);
  if (team.rank > 0) return;
  store_generator(launch, slot, source.engine().state());
  if (launch.notes == nullptr) return;
  const TeamNotes notes{static_cast<u32>(team.most_items), team.size, clock64() - launch.notes[slot].team.cycles};
  launch.notes[slot] = {source.position(), recorder.truths(), notes};
}

}  // namespace mc::detail
