#include "chains.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace mc::detail {

ChainRecords::ChainRecords(const Run& run, const Job& job, std::size_t point)
    : job_(job),
      spans_(run.spans),
      cells_(job.chain_cells()),
      stored_(run.partials[point].chains.data()),
      size_(run.partials[point].chains.size() / cells_.size),
      length_(job.rules.pace.measured_by(run.steps)) {
  if (layout().blocks > 0) {
    block_length_ = layout().block_length(length_);
    for (u64 cut = block_length_; cut < length_; cut += block_length_) cuts_.push_back(cut);
    return;
  }
  const u64 oldest = std::max<u64>(std::bit_floor(length_) >> (Layout::snapshots - 1), 1);
  for (u64 cut = oldest; cut < length_; cut *= 2) cuts_.push_back(cut);
}

u32 ChainRecords::sum_field(u32 column, u64 end) const {
  if (end == length_) return Layout::field(column, Layout::sum);
  if (block_length_ > 0) return layout().block_end(column, low_half(end / block_length_ - 1));
  return layout().snapshot(column, std::countr_zero(end));
}

double ChainRecords::sum_to(std::size_t chain, u32 column, u64 end) const {
  return end == 0 ? 0 : field(chain, sum_field(column, end));
}

std::vector<double> ChainRecords::means(u32 column, u64 begin, u64 end) const {
  const u32 to_end = sum_field(column, end), to_begin = sum_field(column, begin > 0 ? begin : end);
  std::vector<double> all(size_);
  for (std::size_t chain = 0; chain < size_; ++chain) {
    const double shift = moment(chain, column, Layout::shift) - moment(0, column, Layout::shift);
    const double sum = field(chain, to_end) - (begin > 0 ? field(chain, to_begin) : 0);
    all[chain] = shift + sum / static_cast<double>(end - begin);
  }
  return all;
}

double ChainRecords::squares(std::size_t chain, u32 column) const {
  const double sum = moment(chain, column, Layout::sum);
  return std::max(moment(chain, column, Layout::squares) - sum * sum / static_cast<double>(length_), 0.0);
}

void ChainRecords::fold_into(Partial& sums) const {
  if (length_ == 0) return;
  std::vector<double> fields(layout().fields());
  std::size_t chain = 0;
  for (const Span& span : spans_) {
    for (u64 number = span.first; number < span.end; ++number, ++chain) {
      std::memcpy(fields.data(), record(chain), fields.size() * sizeof(double));
      sums.fold({fields.data(), 1}, layout(), job_.pairs.data(), low_half(number % job_.streams.batches));
    }
  }
}

}  // namespace mc::detail
