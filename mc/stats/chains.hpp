// Reading the records that chains carry.
#pragma once

#include "../plan/run.hpp"

namespace mc::detail {

/// The chains of one point. The run and the job must outlive this.
class ChainRecords {
 public:
  ChainRecords(const Run& run, const Job& job, std::size_t point);

  [[nodiscard]] std::size_t size() const { return size_; }
  /// The measurements of each chain.
  [[nodiscard]] u64 length() const { return length_; }
  [[nodiscard]] const Layout& layout() const { return job_.rules.layout; }
  /// The counts of measurements, above 0 and below length(), at which the records kept their sums. They rise.
  [[nodiscard]] const std::vector<u64>& cuts() const { return cuts_; }

  [[nodiscard]] double moment(std::size_t chain, u32 column, Layout::Moment which) const {
    return field(chain, Layout::field(column, which));
  }
  /// The sum of x - shift over the first `end` measurements, where `end` is 0, a cut or length().
  [[nodiscard]] double sum_to(std::size_t chain, u32 column, u64 end) const;
  /// Each chain's mean over [begin, end), less the first chain's shift so that it keeps its digits.
  [[nodiscard]] std::vector<double> means(u32 column, u64 begin, u64 end) const;
  /// The sum of the squares of a chain's measurements about their own mean.
  [[nodiscard]] double squares(std::size_t chain, u32 column) const;

  /// A chain's state, and its scratch.
  [[nodiscard]] const u64* state(std::size_t chain) const { return stored_ + chain * cells_.size + ChainCells::state; }
  [[nodiscard]] const u64* scratch(std::size_t chain) const { return stored_ + chain * cells_.size + cells_.scratch; }

  /// Adds every chain's moments to `sums`, in the batch of the chain's number.
  void fold_into(Partial& sums) const;

 private:
  /// The field that has the sum to an `end` above 0.
  [[nodiscard]] u32 sum_field(u32 column, u64 end) const;
  [[nodiscard]] const u64* record(std::size_t chain) const { return stored_ + chain * cells_.size + cells_.record; }
  [[nodiscard]] double field(std::size_t chain, u32 number) const { return bit_copy<double>(record(chain)[number]); }

  const Job& job_;
  const std::vector<Span>& spans_;
  ChainCells cells_;
  const u64* stored_;
  std::size_t size_;
  u64 length_;
  /// 0 if the records have only snapshots.
  u64 block_length_ = 0;
  std::vector<u64> cuts_;
};

}  // namespace mc::detail
