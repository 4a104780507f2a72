// The only file that includes Thrust, which is slow to compile.
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/reduce.h>
#include <thrust/tabulate.h>

#include "cuda_passes.hpp"
#include "fold.hpp"

namespace mc::detail {
namespace {

/// A sum with the extremes that go with it. For the count, `low` is the first non-finite sample and `high` is 1 if a
/// stream needs care.
struct Total {
  ExactSum sum;
  double low = infinity, high = -infinity;
};

struct Merge {
  MC_INLINE Total operator()(Total a, const Total& b) const {
    a.sum.merge(b.sum);
    return {a.sum, mc::min(a.low, b.low), mc::max(a.high, b.high)};
  }
};

/// A point's quantities are its count, each column's sum, and the products. Each is folded in several strands for every
/// batch; the strands of a batch are then merged, and for products the batches too.
struct Quantities {
  u32 by_batch, products, batches, strands;

  Quantities(const Layout& layout, u32 batch_count)
      : by_batch(1 + layout.columns()), products(layout.columns() + layout.pairs), batches(batch_count), strands(1) {}

  [[nodiscard]] MC_INLINE u32 cells() const { return (by_batch + products) * batches; }
  [[nodiscard]] MC_INLINE u32 totals() const { return by_batch * batches + products; }

  /// The total that a strand belongs to.
  MC_INLINE u32 operator()(u32 strand) const {
    const u32 point = strand / strands / cells(), cell = strand / strands % cells();
    return point * totals() + (cell < by_batch * batches ? cell : by_batch * (batches - 1) + cell / batches);
  }
};

struct FoldStrand {
  double* records;
  Layout layout;
  Slots slots;
  const ColumnPair* pairs;
  Quantities quantities;

  __device__ Total operator()(u32 strand) const {
    const u32 cell = strand / quantities.strands;
    const u32 lane = cell % slots.batches, quantity = cell % quantities.cells() / slots.batches;
    double* first = records + std::size_t{cell / quantities.cells()} * slots.size() * layout.fields() + lane * slots.rows;
    const u32 rows = lane < slots.streams ? divide_up(slots.streams - lane, slots.batches) : 0;
    Total total;
    for (u32 row = strand % quantities.strands; row < rows; row += quantities.strands) {
      const Record record{first + row, slots.size()};
      const double count = record[Layout::count];
      if (quantity == 0) {
        total.sum.digit[0] += static_cast<i64>(count);
        total.low = mc::min(total.low, record[Layout::first_nonfinite]);
        if (count == Layout::needs_care) total.high = 1;
      } else if (quantity >= quantities.by_batch) {
        fold_product(record, layout, pairs, quantity - quantities.by_batch, total.sum);
      } else if (count > 0) {
        fold_sum(record, quantity - 1, total.sum);
        total.low = mc::min(total.low, record[Layout::field(quantity - 1, Layout::low)]);
        total.high = mc::max(total.high, record[Layout::field(quantity - 1, Layout::high)]);
      }
    }
    return total;
  }
};

/// Gives Thrust its temporary memory without allocating.
struct ArenaAllocator {
  using value_type = char;
  DeviceArena* arena;
  char* allocate(std::ptrdiff_t bytes) const { return static_cast<char*>(arena->take(bytes)); }
  void deallocate(char* /*memory*/, std::size_t /*bytes*/) const {}
};

void add_totals(const Total* total, const Quantities& quantities, const Slots& slots, Partial& partial) {
  for (u32 quantity = 0; quantity < quantities.by_batch; ++quantity) {
    u32 batch = slots.batch(0);
    for (u32 lane = 0; lane < slots.batches; ++lane, ++total, batch = batch + 1 == slots.batches ? 0 : batch + 1) {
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

bool Reducer::reduce(const Launch& launch, const ColumnPair* pairs, std::span<Partial> partials, const CudaStream& stream) {
  const auto points = static_cast<u32>(partials.size());
  Quantities quantities(launch.rules.layout, launch.slots.batches);
  // Enough strands to fill a GPU, but few enough that merging them is the smaller part.
  const u32 most = mc::max(1U, (1U << 18) / (points * quantities.cells()));
  while (2 * quantities.strands <= mc::min(mc::max(most, 4U), launch.slots.rows / 8)) quantities.strands *= 2;
  const u32 strand_count = points * quantities.cells() * quantities.strands;
  const u32 total_count = points * quantities.totals();

  auto* strands = strands_.reserve<Total>(strand_count);
  auto* results = results_.reserve<Total>(total_count);
  // A few totals are written straight to the host, which saves a copy's latency.
  Total* totals = total_count <= 1024 ? results : totals_.reserve<Total>(total_count);
  temporaries_.reset();
  ArenaAllocator allocator{&temporaries_};
  try {
    const auto policy = thrust::cuda::par_nosync(allocator).on(stream);
    thrust::tabulate(policy, strands, strands + strand_count,
                     FoldStrand{launch.records, launch.rules.layout, launch.slots, pairs, quantities});
    const auto keys = thrust::make_transform_iterator(thrust::counting_iterator<u32>(0), quantities);
    thrust::reduce_by_key(policy, keys, keys + strand_count, strands, thrust::make_discard_iterator(), totals,
                          cuda::std::equal_to<u32>(), Merge());
  } catch (const thrust::system_error& error) {
    throw Error(std::string("CUDA failed while running a kernel: ") + error.what());
  }
  if (totals != results) stream.copy(results, totals, total_count * sizeof(Total));
  stream.wait();

  for (u32 i = 0; i < points * quantities.batches; ++i) {
    if (results[i / quantities.batches * quantities.totals() + i % quantities.batches].high > 0) return false;
  }
  for (u32 point = 0; point < points; ++point) {
    add_totals(results + std::size_t{point} * quantities.totals(), quantities, launch.slots, partials[point]);
  }
  return true;
}

}  // namespace mc::detail
