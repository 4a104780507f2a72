// The arguments of the per-model code: a GPU launch, or a call on the CPU.
#pragma once

#include "../../rng/sobol_source.hpp"
#include "../../rng/streams.hpp"
#include "analysis.hpp"
#include "loops.hpp"

namespace mc::detail {

/// Where each of a launch's streams lies. Slots are sorted by batch, so that a batch's records are adjacent and a block
/// of threads stays within one batch for long. A group is the slots of one batch:
/// slot = group * rows + row holds stream first_stream + row * batches + group.
struct Slots {
  u64 first_stream = 0;
  u32 streams = 0, batches = 0, rows = 0;

  /// The batches that have a stream in this launch.
  [[nodiscard]] MC_INLINE u32 groups() const { return mc::min(batches, streams); }
  [[nodiscard]] MC_INLINE u32 size() const { return rows * groups(); }
  /// The stream's place in the launch; `streams` or more for a slot that is only padding.
  [[nodiscard]] MC_INLINE u32 place(u32 slot) const { return slot % rows * batches + slot / rows; }
  [[nodiscard]] MC_INLINE u32 slot(u32 place) const { return place % batches * rows + place / batches; }
  [[nodiscard]] MC_INLINE u32 batch(u32 slot) const {
    return (low_half(first_stream % batches) + slot / rows) % batches;
  }
};

/// Histograms on the device: [point][copy][histogram][count].
struct DeviceHistograms {
  /// Null while values are not counted.
  unsigned long long* counts = nullptr;
  u32 copies = 1;
  /// With -1, a summing kernel takes back what it counted before.
  int sign = 1;
  /// The histograms in each copy.
  u32 number = 0;
};

/// Of a team: the most items of one call, the threads that were left at the end, and the clock cycles that it took.
struct TeamNotes {
  u32 items = 0, threads = 0;
  i64 cycles = 0;
};

/// What an inspection learns of a stream, beside its values.
struct StreamNotes {
  u64 blocks_used = 0;
  /// The returned outputs that were always truths, as bits.
  u32 truths = ~0U;
  TeamNotes team;
};

/// blockIdx.y picks the sweep point; every array but `states` has a part for each.
struct Launch {
  Streams streams;
  Rules rules;
  Slots slots;
  /// The slots that one block takes.
  u32 slice = 0;
  /// Samples in the last stream, which may be short.
  u32 last_samples = 0;
  const void* samplers = nullptr;
  /// The streams' opening states by place, when seeding takes jumps.
  const State* states = nullptr;
  SobolTables sobol;
  const Analysis* analyses = nullptr;
  double* records = nullptr;
  void* values = nullptr;
  /// If set, receives each slot's.
  StreamNotes* notes = nullptr;
  Probe probe;
  u64* scratch = nullptr;
  u32 scratch_cells = 0;
  /// Where each point's scratch holds structs; null if none does.
  const Array<StructRun>* struct_runs = nullptr;
  u32* tallies = nullptr;
  u32 tally_bins = 0;
  /// The bins of which each block has its own copy, in shared memory.
  BinRange shared_bins;
  DeviceHistograms histograms;
  Counters* counters = nullptr;
  /// Run only the streams whose records are marked as unfit.
  bool repair = false;
  /// Each thread's scratch lies in one piece. Otherwise it is interleaved, as scratch.hpp describes.
  bool contiguous_scratch = false;
  /// Chains: [cell][slot], and the steps to take.
  u64* chains = nullptr;
  ChainCells cells;
  u64 first_step = 0, end_step = 0;
  /// The cells of a team's scratch, if it lies in shared memory; or 0.
  u32 shared_cells = 0;

  /// The bins of a slot's batch.
  [[nodiscard]] MC_INLINE TallyBins tally_of(u32 point, u32 slot) const {
    const std::size_t batch = point * slots.batches + slots.batch(slot);
    return {tallies != nullptr ? tallies + batch * TallyBins::limbs * tally_bins : nullptr, tally_bins};
  }

  /// Where one cell of a slot's chain lies.
  [[nodiscard]] MC_INLINE u64* chain_cell(u32 slot, u32 cell) const {
    const std::size_t size = slots.size(), scratch_size = cells.record - cells.scratch;
    if (contiguous_scratch && cell >= cells.scratch && cell < cells.record)
      return chains + cells.scratch * size + slot * scratch_size + (cell - cells.scratch);
    return chains + cell * size + slot;
  }

  [[nodiscard]] MC_INLINE ThreadScratch chain_scratch(u32 slot) const {
    if (contiguous_scratch) return {chain_cell(slot, cells.scratch), 1, 0};
    return {chain_cell(0, cells.scratch), slots.size(), slot};
  }

  [[nodiscard]] MC_INLINE Array<StructRun> structs_of(u32 point) const {
    return struct_runs != nullptr ? struct_runs[point] : Array<StructRun>();
  }

  [[nodiscard]] MC_INLINE u32 samples(u32 place) const {
    return place + 1 == slots.streams ? last_samples : streams.samples_per_stream;
  }
};

/// What a replay hears of: a draw of bits, whose value is that of a uniform; a normal; or the value that one of a
/// translated model's distributions gave.
enum class Heard { uniform, normal, variate };

/// Samples [first, end) of the streams that a DrawBuffer is on, or those steps of a chain.
struct HostCall {
  const void* sampler = nullptr;
  void* buffer = nullptr;
  Rules rules;
  Surroundings around;
  void* values = nullptr;
  u64 first = 0, end = 0;
  u64* chain_state = nullptr;
  /// If set, loses the bit of each returned output that was not always a truth.
  u32* truths = nullptr;
  /// For a replay: hears of every draw.
  void (*listen)(void* listener, Heard what, u64 bits, double value) = nullptr;
  void* listener = nullptr;
};

}  // namespace mc::detail
