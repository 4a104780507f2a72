#include "../../rng/jumps.hpp"
#include "states.hpp"

namespace mc::detail {
namespace {

constexpr u32 block_size = 256, most_level = 16;

/// Thread t reaches state t by the bits of t, then strides on by the grid's size, 2^level, from shared memory.
template <class Jump>
__global__ void fill_states(const Jump* jumps, State first, u32 level, u32 count, State* states) {
  __shared__ Jump stride;
  for (u32 i = threadIdx.x; i < sizeof(Jump) / sizeof(u32); i += blockDim.x) {
    reinterpret_cast<u32*>(&stride)[i] = reinterpret_cast<const u32*>(jumps + level)[i];
  }
  __syncthreads();
  u32 place = blockIdx.x * blockDim.x + threadIdx.x;
  if (place >= count) return;
  State state = skip_subsequences(jumps, first, place);
  for (;;) {
    states[place] = state;
    place += 1U << level;
    if (place >= count) return;
    state = stride.apply(state);
  }
}

/// blockIdx.y is the replicate.
__global__ void fill_scrambles(Streams streams, Sobol::Scramble* scrambles) {
  const u32 dimension = blockIdx.x * blockDim.x + threadIdx.x;
  if (dimension >= Sobol::dimensions) return;
  const u64 key = Sobol::key(streams.direct_state(blockIdx.y));
  scrambles[blockIdx.y * Sobol::dimensions + dimension] = Sobol::scramble(key, dimension);
}

template <class Jump>
void launch(const std::vector<Jump>& table, DeviceBuffer& buffer, const void*& jumps, const State& first, u32 count,
            State* states, const CudaStream& stream) {
  if (jumps == nullptr) jumps = buffer.assign(table.data(), most_level + 1, stream);
  u32 level = 8;
  while (level < most_level && 1U << level < count) ++level;
  fill_states<<<(1U << level) / block_size, block_size, 0, stream>>>(static_cast<const Jump*>(jumps), first, level,
                                                                     count, states);
  check(cudaGetLastError(), "seeding streams");
}

}  // namespace

const State* StateMaker::make(const Streams& streams, u64 first, u32 count, const CudaStream& stream) {
  if (streams.given != nullptr) return states_.assign(streams.given + first, count, stream);
  if (!streams.jumps()) return nullptr;
  auto* states = states_.reserve<State>(count);
  switch (streams.generator) {
    case Generator::xorwow:
      launch(xorwow_jumps(), xorwow_buffer_, xorwow_jumps_, streams.state(first), count, states, stream);
      break;
    case Generator::mrg32k3a:
      launch(mrg_jumps(), mrg_buffer_, mrg_jumps_, streams.state(first), count, states, stream);
      break;
    case Generator::philox:
    case Generator::sobol:
      break;
  }
  return states;
}

SobolTables StateMaker::sobol_tables(const Streams& streams, const CudaStream& stream) {
  if (streams.generator != Generator::sobol) return {};
  if (nibbles_ == nullptr)
    nibbles_ = nibble_buffer_.assign(Sobol::table(), Sobol::dimensions * Sobol::words_a_dimension, stream);
  auto* scrambles = scrambles_.reserve<Sobol::Scramble>(streams.batches * Sobol::dimensions);
  const dim3 grid(divide_up(Sobol::dimensions, block_size), streams.batches);
  fill_scrambles<<<grid, block_size, 0, stream>>>(streams, scrambles);
  check(cudaGetLastError(), "scrambling Sobol points");
  return {nibbles_, scrambles};
}

}  // namespace mc::detail
