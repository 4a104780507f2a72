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
      length_(run.steps - std::min(run.steps, job.rules.warmup)) {
  if (layout().blocks > 0) {
    block_length_ = layout().block_length(length_);
    for (u64 cut = block_length_; cut < length_; cut += block_length_) cuts_.push_back(cut);
    return;
  }
  const u64 oldest = std::max<u64>(std::bit_floor(length_) >> (Layout::snapshots - 1), 1);
  for (u64 cut = oldest; cut < length_; cut *= 2) cuts_.push_back(cut);
}

double ChainRecords::sum_to(std::size_t chain, u32 column, u64 end) const {
  if (end == 0) return 0;
  if (end == length_) return moment(chain, column, Layout::sum);
  if (block_length_ > 0) return field(chain, layout().block_end(column, low_half(end / block_length_ - 1)));
  return field(chain, layout().snapshot(column, std::countr_zero(end)));
}

double ChainRecords::mean(std::size_t chain, u32 column, u64 begin, u64 end) const {
  const double shift = moment(chain, column, Layout::shift) - moment(0, column, Layout::shift);
  return shift + (sum_to(chain, column, end) - sum_to(chain, column, begin)) / static_cast<double>(end - begin);
}

double ChainRecords::whole_mean(u32 column) const {
  double sum = 0;
  for (std::size_t chain = 0; chain < size_; ++chain)
    sum += mean(chain, column, 0, length_) / static_cast<double>(size_);
  return sum;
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
