// Handing a GPU thread its streams, and starting its source on each.
#pragma once

#include "../sampler/launch.hpp"

namespace mc::detail {

/// The engine of each pseudo-random kind. Only a chain, which is recorded, needs Philox's whole counter.
template <EngineKind Kind, bool Sums>
struct EngineOf;
template <bool Sums>
struct EngineOf<EngineKind::philox, Sums> : std::type_identity<PhiloxEngine<std::conditional_t<Sums, u32, u64>>> {};
template <bool Sums>
struct EngineOf<EngineKind::keyed_philox, Sums> : EngineOf<EngineKind::philox, Sums> {};
template <bool Sums>
struct EngineOf<EngineKind::xorwow, Sums> : std::type_identity<RecurrenceEngine<Generator::xorwow>> {};
template <bool Sums>
struct EngineOf<EngineKind::mrg32k3a, Sums> : std::type_identity<RecurrenceEngine<Generator::mrg32k3a>> {};

/// The source of a sampler's kernel, before any mirroring. Only a summing kernel unrolls.
template <class Sampler, class Real, EngineKind Kind, bool Sums>
struct PlainSourceOf {
  using Type = BlockSource<Real, typename OwnEngineOr<Sampler, typename EngineOf<Kind, Sums>::type>::Type, Sums>;
};
template <class Sampler, class Real, bool Sums>
struct PlainSourceOf<Sampler, Real, EngineKind::sobol, Sums> {
  using Type = SobolSource<Real, group_of<Sampler, Real> == 1>;
};

template <class Sampler, class Real, EngineKind Kind, bool Sums, bool Mirrors,
          class Plain = typename PlainSourceOf<Sampler, Real, Kind, Sums>::Type>
using SourceOf = std::conditional_t<Mirrors, Mirrorable<Plain>, Plain>;

/// The state that a pseudo-random stream starts from, by its place in the launch.
template <class Source>
MC_DEVICE State opening_state(const Launch& launch, u32 place) {
  Streams streams = launch.streams;
  streams.generator = Source::generator;  // a constant, so the other generators' code drops out
  return launch.states != nullptr ? launch.states[place] : streams.direct_state(launch.slots.first_stream + place);
}

MC_DEVICE void clear_items(const ThreadScratch& scratch, const StructRun run) {
  const u32 unit = run.item_bytes % 4 == 0 ? 4 : 1;
  MC_NO_UNROLL
  for (u32 number = 0; number < run.items; ++number) {
    char* bytes = scratch.item(run.first_cell, run.item_bytes, number);
    MC_NO_UNROLL
    for (u32 at = 0; at < run.item_bytes; at += unit) {
      if (unit == 4) {
        *reinterpret_cast<u32*>(bytes + at) = 0;
      } else {
        bytes[at] = 0;
      }
    }
  }
}

/// Zeroes so many cells, among which are these runs, in rising order. Inlined, it would cost every kernel up to 25
/// registers, and an argument by reference would put the caller's whole state in memory.
inline __device__ __noinline__ void clear_scratch(const ThreadScratch scratch, u32 cells, const Array<StructRun> runs) {
  const StructRun* run = runs.begin();
  MC_NO_UNROLL
  for (u32 number = 0; number < cells;) {
    if (run == runs.end() || number < run->first_cell) {
      *scratch.cell(number++) = 0;
      continue;
    }
    if (run->starts_as_zeros) clear_items(scratch, *run);
    number = run++->end_cell();
  }
}

/// A thread takes streams in turn when they are equally long, and from its block's counter when they are walks.
template <bool Walks>
class StreamFeed {
 public:
  MC_DEVICE StreamFeed(const Launch& launch, u32& next_slot, u32 begin, u32 end)
      : launch_(launch), next_slot_(next_slot), slot_(begin + threadIdx.x - blockDim.x), end_(end) {}

  MC_DEVICE bool next() {
    for (;;) {
      slot_ = Walks ? atomicAdd(&next_slot_, 1) : slot_ + blockDim.x;
      if (slot_ >= end_) return false;
      if (place() < launch_.slots.streams && (!launch_.repair || record().unfit())) return true;
    }
  }

  [[nodiscard]] MC_DEVICE u32 slot() const { return slot_; }
  [[nodiscard]] MC_DEVICE u32 place() const { return launch_.slots.place(slot_); }
  [[nodiscard]] MC_DEVICE u64 stream() const { return launch_.slots.first_stream + place(); }
  [[nodiscard]] MC_DEVICE Record record() const {
    const std::size_t size = launch_.slots.size();
    return {launch_.records + blockIdx.y * size * launch_.rules.layout.fields() + slot_, size};
  }

  /// Puts the driver on the stream in hand. Returns its first Sobol point.
  template <EngineKind Kind, class Source>
  MC_DEVICE u32 start(Driver<Source>& driver, bool contiguous_scratch) const {
    surround(driver.around(), contiguous_scratch);
    const Streams& streams = launch_.streams;
    if constexpr (Kind == EngineKind::sobol) {
      // As Streams::first_point(), with the 64-bit divisions the same for every stream of the launch.
      const u64 first = launch_.slots.first_stream;
      const u32 along = low_half(first % streams.batches) + place(), replicate = along % streams.batches;
      driver.source().open(launch_.sobol, replicate, Sobol::start(streams.seed, streams.offset + replicate));
      return (low_half(first / streams.batches) + along / streams.batches) * streams.samples_per_stream;
    } else if constexpr (Kind == EngineKind::philox) {
      driver.source().engine().open(Philox::start(streams.seed, streams.offset + stream()));
    } else {
      driver.source().engine().open(opening_state<Source>(launch_, place()));
    }
    return 0;
  }

 private:
  MC_DEVICE void surround(Surroundings& around, bool contiguous_scratch) const {
    around.index = stream() * launch_.streams.samples_per_stream;
    const std::size_t thread = (std::size_t{blockIdx.y} * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;
    // The threads of a warp interleave their scratch.
    const u32 stride = contiguous_scratch ? 1 : 32, own = threadIdx.x % stride;
    around.scratch = {launch_.scratch + (thread - own) * launch_.scratch_cells, stride, own};
    if (launch_.scratch_cells > 0) clear_scratch(around.scratch, launch_.scratch_cells, launch_.structs_of(blockIdx.y));
    around.scores = {launch_.tally_of(blockIdx.y, slot_), launch_.shared_bins,
                     launch_.counters != nullptr ? launch_.counters + blockIdx.y : nullptr};
  }

  const Launch& launch_;
  u32& next_slot_;
  u32 slot_, end_;
};

}  // namespace mc::detail
