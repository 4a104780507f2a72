// Adding one stream's record to exact sums.
#pragma once

#include "../sampler/record.hpp"
#include "exact_sum.hpp"

namespace mc::detail {

/// The sum of a column's values: count * shift + sum.
template <class Sum>
MC_INLINE void fold_sum(const Record& record, u32 column, Sum& total) {
  total.add_product(record[Layout::count], record[Layout::field(column, Layout::shift)]);
  total.add(record[Layout::field(column, Layout::sum)]);
}

/// The sum of the products of two columns' values. With x = a + dx and y = b + dy for the shifts a and b,
///   sum(x y) = sum(dx dy) + b sum(dx) + a sum(dy) + count a b,
/// and `shifted` is the first term. The others are added without rounding, so centring later cancels nothing.
template <class Sum>
MC_INLINE void fold_product(const Record& record, const ColumnPair& pair, double shifted, Sum& total) {
  const double first_shift = record[Layout::field(pair.first, Layout::shift)];
  const double second_shift = record[Layout::field(pair.second, Layout::shift)];
  const double first_sum = record[Layout::field(pair.first, Layout::sum)];
  total.add(shifted);
  if (pair.first == pair.second) {
    total.add_product(2 * first_shift, first_sum);
  } else {
    total.add_product(second_shift, first_sum);
    total.add_product(first_shift, record[Layout::field(pair.second, Layout::sum)]);
  }
  const ExactSum::Product scaled = ExactSum::product(record[Layout::count], first_shift);
  total.add_product(scaled.rounded, second_shift);
  total.add(scaled.error * second_shift);
}

/// Product i is column i's square, or past the columns one of the pairs.
template <class Sum>
MC_INLINE void fold_product(const Record& record, const Layout& layout, const ColumnPair* pairs, u32 i, Sum& total) {
  const bool square = i < layout.columns();
  fold_product(record, square ? ColumnPair{i, i} : pairs[i - layout.columns()],
               record[square ? Layout::field(i, Layout::squares) : layout.product(i - layout.columns())], total);
}

}  // namespace mc::detail
