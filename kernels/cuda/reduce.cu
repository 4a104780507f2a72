// The only file that includes Thrust, which is slow to compile.
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/reduce.h>

#include <cuda/std/functional>

#include "../sums/fold.hpp"
#include "passes.hpp"

namespace mc::detail {
namespace {

/// A sum with the extremes that go with it. For the count, `low` is the first non-finite sample and `high` is 1 if a
/// stream is unfit.
struct Total {
  ExactSum sum;
  double low = infinity, high = -infinity;
};

/// Thrust merges in many places, and each would have its own copy. Before CUDA 12.4, nvcc crashes if it has not.
#if __CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ < 4
#define MC_MERGE_OUTLINE MC_HD
#else
#define MC_MERGE_OUTLINE MC_OUTLINE
#endif

struct Merge {
  MC_MERGE_OUTLINE Total operator()(Total a, const Total& b) const {
    a.sum.merge(b.sum);
    return {a.sum, mc::min(a.low, b.low), mc::max(a.high, b.high)};
  }
};

/// A point's quantities are its count, each column's sum, and the products. For every batch, each is folded in a few
/// segments, a warp to a segment. Thrust then merges the segments of a batch, and for products the batches too.
struct Quantities {
  u32 by_batch, products, batches, segments = 1;

  Quantities(const Layout& layout, u32 batch_count)
      : by_batch(1 + layout.columns()), products(layout.columns() + layout.pairs), batches(batch_count) {}

  [[nodiscard]] MC_INLINE u32 cells() const { return (by_batch + products) * batches; }
  [[nodiscard]] MC_INLINE u32 totals() const { return by_batch * batches + products; }

  /// The total that a segment belongs to.
  MC_INLINE u32 operator()(u32 segment) const {
    const u32 point = segment / segments / cells(), cell = segment / segments % cells();
    return point * totals() + (cell < by_batch * batches ? cell : by_batch * (batches - 1) + cell / batches);
  }
};

constexpr u32 warp_size = 32, block_size = 128;

template <class T, class Combine>
__device__ T across_warp(T value, const Combine& combine) {
  for (u32 distance = warp_size / 2; distance > 0; distance /= 2)
    value = combine(value, __shfl_xor_sync(0xffffffff, value, distance));
  return value;
}

__global__ void fold_segments(double* records, Layout layout, Slots slots, const ColumnPair* pairs,
                              Quantities quantities, Total* segments, u32 segment_count) {
  const u32 segment = blockIdx.x * (block_size / warp_size) + threadIdx.x / warp_size;
  if (segment >= segment_count) return;
  const u32 cell = segment / quantities.segments;
  const u32 group = cell % slots.groups(), quantity = cell % quantities.cells() / slots.groups();
  double* first =
      records + std::size_t{cell / quantities.cells()} * slots.size() * layout.fields() + group * slots.rows;
  const u32 rows = divide_up(slots.streams - group, slots.batches);

  DigitSum<long long> sum;  // a segment has far fewer than 2^23 terms
  double low = infinity, high = -infinity;
  for (u32 row = segment % quantities.segments * warp_size + threadIdx.x % warp_size; row < rows;
       row += quantities.segments * warp_size) {
    const Record record{first + row, slots.size()};
    const double count = record[Layout::count];
    if (quantity == 0) {
      sum.digit[0] += static_cast<long long>(count);
      low = mc::min(low, record[Layout::first_nonfinite]);
      if (record.unfit()) high = 1;
    } else if (quantity >= quantities.by_batch) {
      fold_product(record, layout, pairs, quantity - quantities.by_batch, sum);
    } else if (count > 0) {
      fold_sum(record, quantity - 1, sum);
      low = mc::min(low, record[Layout::field(quantity - 1, Layout::low)]);
      high = mc::max(high, record[Layout::field(quantity - 1, Layout::high)]);
    }
  }

  const auto larger = [](auto a, auto b) { return mc::max(a, b); };
  Total total{{}, -across_warp(-low, larger), across_warp(high, larger)};
  total.sum.top = across_warp(sum.top, larger);
  sum.raise(total.sum.top);
  MC_UNROLL
  for (int i = 0; i < ExactSum::places; ++i)
    total.sum.digit[i] = across_warp(sum.digit[i], [](auto a, auto b) { return a + b; });
  if (threadIdx.x % warp_size == 0) segments[segment] = total;
}

/// Gives Thrust its temporary memory without allocating.
struct ArenaAllocator {
  using value_type = char;
  DeviceArena* arena;
  [[nodiscard]] char* allocate(std::ptrdiff_t bytes) const { return static_cast<char*>(arena->take(bytes)); }
  void deallocate(char* /*memory*/, std::size_t /*bytes*/) const {}
};

void add_totals(const Total* total, const Quantities& quantities, const Slots& slots, Partial& partial) {
  for (u32 quantity = 0; quantity < quantities.by_batch; ++quantity) {
    u32 batch = slots.batch(0);
    for (u32 group = 0; group < slots.groups(); ++group, ++total, batch = batch + 1 == slots.batches ? 0 : batch + 1) {
      if (quantity == 0) {
        partial.counts[batch] += static_cast<u64>(total->sum.digit[0]);
        partial.first_nonfinite = mc::min(partial.first_nonfinite, total->low);
      } else {
        const u32 column = quantity - 1;
        partial.sums[std::size_t{column} * slots.batches + batch].merge(total->sum);
        partial.low[column] = mc::min(partial.low[column], total->low + 0.0);
        partial.high[column] = mc::max(partial.high[column], total->high + 0.0);
      }
    }
  }
  for (ExactSum& product : partial.products) product.merge((total++)->sum);
}

}  // namespace

std::size_t Reducer::bytes_a_point(const Layout& layout, u32 batches) {
  return 2 * sizeof(Total) * Quantities(layout, batches).cells();
}

const void* Reducer::kernel() { return reinterpret_cast<const void*>(&fold_segments); }

bool Reducer::reduce(const Launch& launch, const ColumnPair* pairs, std::span<Partial> partials,
                     const CudaStream& stream) {
  const auto points = static_cast<u32>(partials.size());
  Quantities quantities(launch.rules.layout, launch.slots.groups());
  quantities.segments = divide_up(launch.slots.rows, 32 * warp_size);
  const u32 segment_count = points * quantities.cells() * quantities.segments;
  const u32 total_count = points * quantities.totals();

  // A few segments go straight to the host and are merged there, which saves two launches and a copy.
  const bool few = segment_count <= 1024;
  auto* results = results_.reserve<Total>(total_count + (few ? segment_count : 0));
  Total* segments = few ? results + total_count : segments_.reserve<Total>(segment_count);
  fold_segments<<<divide_up(segment_count, block_size / warp_size), block_size, 0, stream>>>(
      launch.records, launch.rules.layout, launch.slots, pairs, quantities, segments, segment_count);
  check(cudaGetLastError(), "adding up streams");

  const auto merge = [&](const auto& policy, Total* totals) {
    const auto keys = thrust::make_transform_iterator(thrust::counting_iterator<u32>(0), quantities);
    thrust::reduce_by_key(policy, keys, keys + segment_count, segments, thrust::make_discard_iterator(), totals,
                          cuda::std::equal_to<u32>(), Merge());
  };
  if (!few) {
    auto* totals = totals_.reserve<Total>(total_count);
    temporaries_.reset();
    ArenaAllocator allocator{&temporaries_};
    try {
      merge(thrust::cuda::par_nosync(allocator).on(stream), totals);
    } catch (const thrust::system_error& error) {
      throw Error(std::string("CUDA failed while running a kernel: ") + error.what());
    }
    stream.copy(results, totals, total_count * sizeof(Total));
  }
  stream.wait();
  if (few) merge(thrust::seq, results);

  for (u32 i = 0; i < points * quantities.batches; ++i) {
    if (results[i / quantities.batches * quantities.totals() + i % quantities.batches].high > 0) return false;
  }
  for (u32 point = 0; point < points; ++point) {
    add_totals(results + std::size_t{point} * quantities.totals(), quantities, launch.slots, partials[point]);
  }
  return true;
}

}  // namespace mc::detail
