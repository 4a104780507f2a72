#include "partial.hpp"

#include <algorithm>
#include <cassert>

#include "../sums/fold.hpp"
#include "../sums/summarise.hpp"

namespace mc::detail {
namespace {

template <class T, class Merge>
void merge_each(std::vector<T>& into, const std::vector<T>& from, const Merge& merge) {
  assert(from.empty() || from.size() == into.size());
  for (std::size_t i = 0; i < from.size(); ++i) merge(into[i], from[i]);
}

}  // namespace

double point_bytes(const Job& job) {
  const Shape shape = shape_of(job);
  const u64 batch = sizeof(ExactSum) * shape.layout.columns() + sizeof(u32) * TallyBins::limbs * shape.tally_bins;
  const u64 cells =
      u64{histogram_size} * shape.histograms * shape.histogram_batches() + job.chains * job.chain_cells().size;
  return static_cast<double>(shape.batches * batch + sizeof(u64) * cells);
}

std::size_t points_at_once(const Job& job) {
  constexpr double most_bytes = 0x1p25;
  return static_cast<std::size_t>(std::max(most_bytes / std::max(point_bytes(job), 1.0), 1.0));
}

std::vector<Partial> fresh_partials(const Job& job, std::size_t points, const Work& work) {
  std::vector<Partial> partials;
  partials.reserve(points);
  while (partials.size() < points) {
    Partial& partial = partials.emplace_back(shape_of(job));
    if (job.rules.layout.chain) partial.chains.resize(work.streams * job.chain_cells().size);
  }
  return partials;
}

Partial::Partial(const Shape& shape)
    : attempts(shape.batches),
      counts(shape.batches),
      sums(std::size_t{shape.layout.columns()} * shape.batches),
      products(shape.layout.columns() + shape.layout.pairs),
      low(shape.layout.columns(), infinity),
      high(shape.layout.columns(), -infinity),
      tallies(std::size_t{shape.batches} * TallyBins::limbs * shape.tally_bins),
      histograms(std::size_t{shape.histogram_batches()} * shape.histograms * histogram_size) {}

void Partial::fold(const Record& record, const Layout& layout, const ColumnPair* pairs, u32 batch) {
  assert(batch < counts.size() && !record.unfit());
  first_nonfinite = std::min(first_nonfinite, record[Layout::first_nonfinite]);
  if (record[Layout::count] == 0) return;
  counts[batch] += static_cast<u64>(record[Layout::count]);
  for (u32 column = 0; column < layout.columns(); ++column) {
    fold_sum(record, column, sums[column * counts.size() + batch]);
    // Adding 0 makes -0 into 0, which min and max would otherwise pick between by order.
    low[column] = std::min(low[column], record[Layout::field(column, Layout::low)] + 0.0);
    high[column] = std::max(high[column], record[Layout::field(column, Layout::high)] + 0.0);
  }
  for (u32 i = 0; i < products.size(); ++i) fold_product(record, layout, pairs, i, products[i]);
}

void Partial::add_tally(u32 batch, const u32* limbs, u32 bins) {
  assert(tallies.size() == counts.size() * TallyBins::limbs * bins);
  // A run of bins at a time. Most of its limbs are all zeros, and are then only read.
  constexpr u32 run = 256;
  constexpr u32 zeros[run]{};
  for (u32 first = 0; first < bins; first += run) {
    const u32 size = std::min(run, bins - first);
    u32 carries[run]{}, any_carry = 0;
    for (std::size_t limb = 0; limb < TallyBins::limbs; ++limb) {
      const u32* from = limbs + limb * bins + first;
      if (any_carry == 0 && std::equal(from, from + size, zeros)) continue;
      u32* to = &tallies[(batch * TallyBins::limbs + limb) * bins + first];
      any_carry = 0;
      for (u32 i = 0; i < size; ++i) {
        const u64 sum = u64{to[i]} + from[i] + carries[i];
        to[i] = low_half(sum);
        carries[i] = high_half(sum);
        any_carry |= carries[i];
      }
    }
  }
}

void Partial::add_histograms(u32 batch, std::span<const unsigned long long> more) {
  const std::size_t first = histograms.size() == more.size() ? 0 : batch * more.size();
  for (std::size_t i = 0; i < more.size(); ++i) histograms[first + i] += more[i];
}

void Partial::attempt(const Job& job, const Work& work) {
  const u64 batches = attempts.size();
  const bool chain = job.rules.layout.chain;
  const u64 each = chain ? work.measurements(job.rules.pace) : job.streams.samples_per_stream;
  // Stream first + i shares its batch with every `batches`th stream after it.
  for (u64 i = 0; i < std::min(batches, work.streams); ++i) {
    attempts[(work.first_stream + i) % batches] += divide_up(work.streams - i, batches) * each;
  }
  assert(chain || work.streams == 0 || work.last_samples <= each);
  if (!chain && work.streams > 0)
    attempts[(work.first_stream + work.streams - 1) % batches] -= each - work.last_samples;
}

void Partial::merge(const Partial& other) {
  const auto add = [](auto& a, const auto& b) { a += b; };
  const auto add_exactly = [](ExactSum& a, const ExactSum& b) { a.merge(b); };
  merge_each(attempts, other.attempts, add);
  merge_each(counts, other.counts, add);
  merge_each(sums, other.sums, add_exactly);
  merge_each(products, other.products, add_exactly);
  merge_each(low, other.low, [](double& a, double b) { a = std::min(a, b); });
  merge_each(high, other.high, [](double& a, double b) { a = std::max(a, b); });
  merge_each(histograms, other.histograms, add);
  first_nonfinite = std::min(first_nonfinite, other.first_nonfinite);
  counters += other.counters;
  const std::size_t per_batch = other.tallies.size() / counts.size();
  for (u32 batch = 0; per_batch > 0 && batch < counts.size(); ++batch) {
    add_tally(batch, &other.tallies[batch * per_batch], low_half(per_batch / TallyBins::limbs));
  }
}

}  // namespace mc::detail
