#include "column_sums.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>

namespace mc::detail {

double to_double(const ExactSum& sum) {
  if (sum.top >= ExactSum::overflowed) return not_a_number;
  // After carrying, each digit is at most half a unit of the next, so adding them upwards loses nothing to
  // cancellation.
  constexpr __int128 unit = __int128{1} << ExactSum::place_bits;
  __int128 carry = 0;
  double value = 0;
  int place = ExactSum::places;
  while (place > 0 || carry != 0) {
    --place;
    if (place >= 0) carry += sum.digit[place];
    const __int128 next = (carry + unit / 2) >> ExactSum::place_bits;
    value = value / static_cast<double>(unit) + static_cast<double>(static_cast<i64>(carry - next * unit));
    carry = next;
  }
  return std::ldexp(value, ExactSum::place_bits * (sum.top - place) - 1074);
}

double tally_weight(const Partial& partial, std::size_t batch, u32 bin, u32 bins) {
  assert(bin < bins && batch < partial.attempts.size());
  const auto limb = [&](u32 i) { return partial.tallies[(batch * TallyBins::limbs + i) * bins + bin]; };
  // In two's complement, -x is ~x + 1.
  const bool negative = limb(TallyBins::limbs - 1) >> 31 != 0;
  double size = negative ? 1 : 0, unit = 1;
  for (u32 i = 0; i < TallyBins::limbs; ++i, unit *= 0x1p32) size += unit * (negative ? ~limb(i) : limb(i));
  return (negative ? -size : size) * TallyBin::unit;
}

ColumnSums::ColumnSums(const Partial& partial, const std::vector<ColumnPair>& pairs, double count)
    : partial_(partial), pairs_(pairs), count_(count) {
  const std::size_t batches = partial.counts.size();
  for (std::size_t column = 0; column < partial.low.size(); ++column) {
    ExactSum total;
    for (std::size_t batch = 0; batch < batches; ++batch) total.merge(partial.sums[column * batches + batch]);
    const double rough = to_double(total) / count;
    total.add_product(-rough, count);
    centres_.push_back({rough, to_double(total)});
  }
}

double ColumnSums::mean(u32 column) const {
  return constant(column) ? partial_.low[column] : centres_[column].rough + centres_[column].rest / count_;
}

double ColumnSums::product(u32 a, u32 b) const {
  if (constant(a) || constant(b)) return 0;
  const auto pair = std::ranges::find_if(
      pairs_, [&](const ColumnPair& p) { return p.first == std::min(a, b) && p.second == std::max(a, b); });
  assert(a == b || pair != pairs_.end());
  // With sum(a) = n ra + ea for its rough mean ra and its rest ea, and likewise for b, the centred product is
  //   sum(a b) - n ra rb - ra eb - rb ea - ea eb / n.
  // All but the last and smallest term are added exactly, so the large ones cancel without loss.
  ExactSum sum = partial_.products.at(a == b ? a : centres_.size() + (pair - pairs_.begin()));
  const Centre& first = centres_[a];
  const Centre& second = centres_[b];
  const ExactSum::Product scaled = ExactSum::product(-count_, first.rough);
  sum.add_product(scaled.rounded, second.rough);
  sum.add_product(scaled.error, second.rough);
  sum.add_product(-first.rough, second.rest);
  sum.add_product(-second.rough, first.rest);
  const double centred = to_double(sum) - first.rest * second.rest / count_;
  return a == b && centred < 0 ? 0 : centred;
}

Series ColumnSums::series(u32 column) const {
  const std::size_t batches = partial_.counts.size();
  Series series{mean(column), std::vector<double>(batches)};
  for (std::size_t batch = 0; batch < batches && !constant(column); ++batch) {
    const auto count = static_cast<double>(partial_.counts[batch]);
    if (count == 0) continue;
    ExactSum sum = partial_.sums[column * batches + batch];
    sum.add_product(-centres_[column].rough, count);
    series.deviations[batch] = to_double(sum) / count - centres_[column].rest / count_;
  }
  return series;
}

double ColumnSums::total(u32 column) const { return std::fma(centres_[column].rough, count_, centres_[column].rest); }

bool ColumnSums::two_valued(u32 column) const {
  // Bhatia and Davis: the variance is at most (high - mean)(mean - low), and equal only with all the values at the
  // ends.
  const double most = (partial_.high[column] - mean(column)) * (mean(column) - partial_.low[column]) * count_;
  return !constant(column) && product(column, column) >= most * (1 - 1e-9);
}

}  // namespace mc::detail
