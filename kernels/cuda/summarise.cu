#include "passes.hpp"

namespace mc::detail {
namespace {

constexpr u32 block_size = 128;

template <class Real>
__global__ void summarise_kernel(const __grid_constant__ Launch launch, u64 chains) {
  const u32 slot = blockIdx.x * blockDim.x + threadIdx.x, point = blockIdx.y;
  const std::size_t size = launch.slots.size();
  const u32 place = launch.slots.place(slot);
  if (slot >= size || place >= launch.slots.streams) return;

  const Layout layout = launch.rules.layout;
  const Record record{launch.records + point * size * layout.fields() + slot, size};
  if (launch.repair && !record.unfit()) return;
  if (launch.first_step == 0) record.clear(layout);

  const u64 stream = launch.slots.first_stream + place;
  const u32 length = launch.streams.samples_per_stream;
  const ValueTable<Real> table{static_cast<Real*>(launch.values) + point * size * layout.columns() * length + slot,
                               size, layout.columns()};
  const DeviceHistograms& histograms = launch.histograms;
  const std::size_t copy = point * histograms.copies + launch.slots.batch(slot) % histograms.copies;
  u32 count = launch.samples(place);
  u64 first_index = stream * length;
  if (layout.chain) {
    const u64 earlier = launch.rules.pace.measured_by(launch.first_step);
    count = low_half(launch.rules.pace.measured_by(launch.end_step) - earlier);
    first_index = earlier * chains + stream;
  }
  summarise(table, layout, count, launch.analyses[point], record,
            histograms.counts + copy * histograms.number * histogram_size, first_index, layout.chain ? chains : 1);
}

template <class T>
__device__ void move_either_way(T& by_slot, T& by_chain, bool to_slots) {
  if (to_slots) {
    by_slot = by_chain;
  } else {
    by_chain = by_slot;
  }
}

/// A thread moves one cell of one chain. The bytes of a cell among structs may belong to several items.
__global__ void transpose_kernel(const __grid_constant__ Launch launch, u64* by_chain, bool to_slots) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const u32 cells = launch.cells.size;
  if (i / cells >= launch.slots.streams) return;
  const u32 slot = launch.slots.slot(low_half(i / cells)), cell = low_half(i % cells);
  for (const StructRun& run : launch.structs_of(0)) {
    if (cell < launch.cells.scratch + run.first_cell || cell >= launch.cells.scratch + run.end_cell()) continue;
    const u32 first = (cell - launch.cells.scratch - run.first_cell) * 8;
    for (u32 byte = first; byte < mc::min(first + 8, run.items * run.item_bytes); ++byte) {
      char* item = launch.chain_scratch(slot).item(run.first_cell, run.item_bytes, byte / run.item_bytes);
      move_either_way(item[byte % run.item_bytes], reinterpret_cast<char*>(by_chain + i)[byte - first], to_slots);
    }
    return;
  }
  move_either_way(*launch.chain_cell(slot, cell), by_chain[i], to_slots);
}

}  // namespace

void summarise_streams(const Launch& launch, u32 points, bool single, u64 chains, const CudaStream& stream) {
  const dim3 grid(divide_up(launch.slots.size(), block_size), points);
  const auto kernel = single ? &summarise_kernel<float> : &summarise_kernel<double>;
  kernel<<<grid, block_size, 0, stream>>>(launch, chains);
  check(cudaGetLastError(), "summarising samples");
}

void transpose_chains(const Launch& launch, u64* by_chain, bool to_slots, const CudaStream& stream) {
  const u64 cells = u64{launch.slots.streams} * launch.cells.size;
  transpose_kernel<<<low_half(divide_up<u64>(cells, block_size)), block_size, 0, stream>>>(launch, by_chain, to_slots);
  check(cudaGetLastError(), "moving chains");
}

}  // namespace mc::detail
