// What some streams of one sweep point add up to. Partials merge exactly, in any order.
#pragma once

#include <span>
#include <vector>

#include "../sums/exact_sum.hpp"
#include "job.hpp"

namespace mc::detail {

/// The sizes of a partial's parts.
struct Shape {
  Layout layout;
  u32 batches = 0, tally_bins = 0, histograms = 0;

  /// Only chains, whose samples are not independent, need histograms by batch.
  [[nodiscard]] u32 histogram_batches() const {
    if (histograms == 0) return 0;
    return layout.chain ? batches : 1;
  }
};

inline Shape shape_of(const Job& job) {
  return {job.rules.layout, job.streams.batches, job.tally_bins, low_half(job.histograms.size())};
}

/// About what the partial of one point takes.
double point_bytes(const Job& job);
/// How many points to hand an executor at once, so that working copies of their partials stay small.
std::size_t points_at_once(const Job& job);

struct Partial {
  /// Samples run, and those of them that were finite: [batch].
  std::vector<u64> attempts, counts;
  /// [column][batch].
  std::vector<ExactSum> sums;
  /// Each column's squares, then each pair's products.
  std::vector<ExactSum> products;
  /// [column].
  std::vector<double> low, high;
  double first_nonfinite = infinity;
  Counters counters;
  /// [batch][limb][bin].
  std::vector<u32> tallies;
  /// [batch][histogram][bin].
  std::vector<unsigned long long> histograms;
  /// [chain][cell]. A chain's moments stay in its own record, so the sums above are empty until fold() reads those.
  std::vector<u64> chains;

  Partial() = default;
  explicit Partial(const Shape& shape);

  /// Adds one stream's record to a batch.
  void fold(const Record& record, const Layout& layout, const ColumnPair* pairs, u32 batch);
  /// Adds 256-bit bins, given as [limb][bin], to a batch's.
  void add_tally(u32 batch, const u32* limbs, u32 bins);
  /// Adds all the histograms to a batch's, or to the only set.
  void add_histograms(u32 batch, std::span<const unsigned long long> more);
  /// Counts the samples in `work` as attempted.
  void attempt(const Job& job, const Work& work);
  /// Adds all but the chains. Parts that `other` lacks are left alone.
  void merge(const Partial& other);

  /// As 64-bit words, for files and for MPI. docs/file-format.md gives their order.
  void write(std::vector<u64>& words) const;
  /// Reads one partial from the front of `words` and drops it from them. Throws InputError if they do not fit the
  /// shape.
  static Partial read(const Shape& shape, std::span<const u64>& words);
};

/// Empty partials for so many points, with room for the chains of `work`.
std::vector<Partial> fresh_partials(const Job& job, std::size_t points, const Work& work);

/// A partial that is only being kept. Most of its words are zero or short, so this is several times smaller.
class PackedPartial {
 public:
  explicit PackedPartial(const Partial& partial);
  [[nodiscard]] Partial unpack(const Shape& shape) const;

 private:
  std::vector<unsigned char> bytes_;
};

}  // namespace mc::detail
