#include "passes.hpp"

namespace mc::detail {
namespace {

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

void transpose_chains(const Launch& launch, u64* by_chain, bool to_slots, const CudaStream& stream) {
  constexpr u32 block_size = 128;
  const u64 cells = u64{launch.slots.streams} * launch.cells.size;
  transpose_kernel<<<low_half(divide_up<u64>(cells, block_size)), block_size, 0, stream>>>(launch, by_chain, to_slots);
  check(cudaGetLastError(), "moving chains");
}

}  // namespace mc::detail
