#include <algorithm>

#include "runners.hpp"

namespace mc::detail {

template <class Real>
void Inspector::fetch(const Launch& launch, RawSamples& raw) {
  const Layout& layout = launch.rules.layout;
  const std::size_t slots = launch.slots.size();
  const StreamNotes* notes = host_notes_.fetch(launch.notes, slots, launcher_.stream());
  const Real* values =
      host_values_.fetch(static_cast<const Real*>(launch.values),
                         slots * launch.streams.samples_per_stream * layout.columns(), launcher_.stream());
  const u32 columns = layout.sampled();
  for (u32 place = 0; place < launch.slots.streams; ++place) {
    const u32 slot = launch.slots.slot(place);
    const ValueTable<const Real> table{&values[slot], slots, layout.columns()};
    for (u32 sample = 0; sample < launch.samples(place); ++sample) {
      for (u32 column = 0; column < columns; ++column) raw.values.push_back(table.get(sample, column));
    }
    raw.blocks_used += notes[slot].blocks_used;
    raw.truths &= notes[slot].truths;
    raw.team = notes[slot].team;
  }
}

RawSamples Inspector::run(u32 point, const Streams& streams, const Work& work, std::span<u64> chains,
                          const std::atomic<bool>& cancel) {
  const Job& job = launcher_.job();
  const bool chain = job.rules.layout.chain;
  const u32 measurements = low_half(work.measurements(job.rules.pace));
  Launch launch = launcher_.describe({.first = point}, streams);
  if (chain) launch.streams.samples_per_stream = std::max(1U, measurements);
  launch.probe = work.probe;
  if (work.probe.points != nullptr) {
    launch.probe.points =
        probed_.assign(work.probe.points, work.probe.count * work.probe_dimensions, launcher_.stream());
  }
  RawSamples raw;
  raw.columns = job.rules.layout.sampled();
  for (const Work& piece : launcher_.pieces(launch, work, 1, Purpose::inspect)) {
    launcher_.prepare(launch, piece, 1, Purpose::inspect);
    launch.notes = notes_.reserve<StreamNotes>(piece.streams);
    const CudaStream& stream = launcher_.stream();
    stream.zero(launch.notes, sizeof(StreamNotes) * piece.streams);  // their padding is copied back with them
    if (chain) {
      const std::size_t cells = std::size_t{launch.slots.size()} * launch.cells.size;
      launch.last_samples = measurements;
      launch.chains = by_slot_.reserve<u64>(cells);
      stream.zero(launch.chains, sizeof(u64) * cells);
    }
    if (chains.empty()) {
      launcher_.inspect(launch);
    } else {
      const std::span<u64> stored = chains.subspan((piece.first_stream - work.first_stream) * launch.cells.size,
                                                   piece.streams * launch.cells.size);
      u64* by_chain = by_chain_.assign(stored.data(), stored.size(), stream);
      transpose_chains(launch, by_chain, true, stream);
      launcher_.inspect(launch);
      transpose_chains(launch, by_chain, false, stream);
      stream.copy(stored.data(), by_chain, stored.size_bytes());
    }
    if (job.kernels->single) {
      fetch<float>(launch, raw);
    } else {
      fetch<double>(launch, raw);
    }
    if (cancel) break;
  }
  return raw;
}

}  // namespace mc::detail
