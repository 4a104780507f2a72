// The second pass, which summarises what a recording kernel wrote. One file compiles it for each arithmetic.
#pragma once

#include "passes.hpp"

namespace mc::detail {
namespace {

constexpr u32 block_size = 128;

/// What one stream or chain has recorded in a launch, and where that is to be summed and counted.
template <class Real>
struct Recorded {
  ValueTable<Real> table;
  u32 count;
  /// Sample i is number first_index + i * index_step.
  u64 first_index, index_step;
  Record record;
  unsigned long long* histograms;

  __device__ void summarise_all(const Layout& layout, const Analysis& analysis) const {
    summarise(table, layout, count, analysis, record, histograms, first_index, index_step);
  }
};

template <class Real>
__device__ Recorded<Real> recorded_in(const Launch& launch, u32 point, u32 slot, u64 chains) {
  const Layout& layout = launch.rules.layout;
  const std::size_t size = launch.slots.size();
  const u32 place = launch.slots.place(slot);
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
  return {table,
          count,
          first_index,
          layout.chain ? chains : 1,
          {launch.records + point * size * layout.fields() + slot, size},
          histograms.counts + copy * histograms.number * histogram_size};
}

/// A thread for each stream or chain. It waits on memory, so its registers are held to where an SM takes five blocks.
template <class Real>
__global__ void __launch_bounds__(block_size, 5) summarise_kernel(const __grid_constant__ Launch launch, u64 chains) {
  const u32 slot = blockIdx.x * blockDim.x + threadIdx.x, point = blockIdx.y;
  if (slot >= launch.slots.size() || launch.slots.place(slot) >= launch.slots.streams) return;
  const Layout layout = launch.rules.layout;
  const Recorded<Real> own = recorded_in<Real>(launch, point, slot, chains);
  if (launch.repair && !own.record.unfit()) return;
  if (launch.first_step == 0) own.record.clear(layout);
  own.summarise_all(layout, launch.analyses[point]);
}

/// A block for each chain, with the same result. Its threads fetch, check, count and combine a sample each. The sums
/// have one order, so one thread makes them, but it waits only on shared memory.
template <class Real>
__global__ void summarise_few_chains_kernel(const __grid_constant__ Launch launch, u64 chains) {
  extern __shared__ double copied_values[];
  const Layout layout = launch.rules.layout;
  const Analysis analysis = launch.analyses[0];
  const Recorded<Real> own = recorded_in<Real>(launch, 0, launch.slots.slot(blockIdx.x), chains);
  const ValueTable<Real> copy{reinterpret_cast<Real*>(copied_values), 1, layout.columns()};
  if (launch.first_step == 0 && threadIdx.x == 0) own.record.clear(layout);

  bool finite = true;
  for (u32 sample = threadIdx.x; sample < own.count; sample += blockDim.x) {
    for (u32 column = 0; column < layout.sampled(); ++column)
      *copy.cell(sample, column) = *own.table.cell(sample, column);
    finite = finite && all_finite(copy, layout, sample, sample + 1);
  }
  if (__syncthreads_and(static_cast<int>(finite)) == 0) {
    if (threadIdx.x == 0) own.summarise_all(layout, analysis);
    return;
  }
  for (u32 sample = threadIdx.x; sample < own.count; sample += blockDim.x) {
    const ValueTable<Real> one{copy.cell(sample, 0), 1, layout.columns()};
    count_values(one, layout, 1, analysis, own.histograms);
    combine(one, layout, 1, analysis.slopes);
  }
  __syncthreads();
  if (threadIdx.x == 0) accumulate_chain(copy, layout, own.count, analysis.pairs, own.record);
}

}  // namespace

template <>
void summarise_streams<compiled_arithmetic>(const Launch& launch, u32 points, bool single, u64 chains,
                                            const CudaStream& stream) {
  // About the blocks that a large GPU holds at once, and the shared memory that any block may have.
  constexpr u32 few_chains = 1024, most_bytes = 48 << 10;
  const Layout& layout = launch.rules.layout;
  const std::size_t bytes =
      (single ? sizeof(float) : sizeof(double)) * launch.streams.samples_per_stream * layout.columns();
  if (layout.chain && launch.slots.streams <= few_chains && bytes <= most_bytes) {
    const auto kernel = single ? &summarise_few_chains_kernel<float> : &summarise_few_chains_kernel<double>;
    kernel<<<launch.slots.streams, block_size, bytes, stream>>>(launch, chains);
  } else {
    const auto kernel = single ? &summarise_kernel<float> : &summarise_kernel<double>;
    kernel<<<dim3(divide_up(launch.slots.size(), block_size), points), block_size, 0, stream>>>(launch, chains);
  }
  check(cudaGetLastError(), "summarising samples");
}

}  // namespace mc::detail
