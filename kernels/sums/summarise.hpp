// From a stream's recorded values to its record and the histograms. Compiled once, not for each model.
#pragma once

#include "../sampler/analysis.hpp"
#include "../sampler/tally.hpp"

namespace mc::detail {

/// One stream's values, or with lanes those of several adjacent streams, read as doubles.
template <class Real, class V = double>
struct ValueTable {
  Real* data;
  std::size_t stride;
  u32 columns;

  [[nodiscard]] MC_INLINE Real* cell(u32 sample, u32 column) const {
    return data + (std::size_t{sample} * columns + column) * stride;
  }
  [[nodiscard]] MC_INLINE V get(u32 sample, u32 column) const { return load(cell(sample, column)); }
  MC_INLINE void put(u32 sample, u32 column, const V& value) const { store(cell(sample, column), value); }

  template <class T>
  static MC_INLINE V load(const T* from) {
#ifndef __CUDA_ARCH__
    if constexpr (is_lanes<V>) {
      return {typename V::Raw{}, __builtin_convertvector(Lanes<T, Traits<V>::width>::load(from).v, typename V::Vector)};
    } else
#endif
      return *from;
  }
  template <class T>
  static MC_INLINE void store(T* to, const V& value) {
#ifndef __CUDA_ARCH__
    if constexpr (is_lanes<V>) {
      using Narrow = Lanes<T, Traits<V>::width>;
      Narrow(typename Narrow::Raw{}, __builtin_convertvector(value.v, typename Narrow::Vector)).store(to);
    } else
#endif
      *to = static_cast<T>(value);
  }
};

template <class Real, class V>
MC_INLINE bool all_finite(const ValueTable<Real, V>& table, const Layout& layout, u32 begin, u32 end) {
  auto bad = V(0) != V(0);
  for (u32 column = 0; column < layout.sampled(); ++column) {
    for (u32 sample = begin; sample < end; ++sample) {
      const V size = mc::abs(table.get(sample, column));  // read even if the answer is known, which needs no branch
      bad = bad || !(size < infinity);
    }
  }
  return !any(bad);
}

/// Moves the finite samples to the front and returns their number. Sample i is number first_index + i * index_step.
template <class Real>
MC_INLINE u32 drop_nonfinite(const ValueTable<Real>& table, const Layout& layout, u32 count, const Record& record,
                             u64 first_index, u64 index_step) {
  u32 kept = 0;
  for (u32 sample = 0; sample < count; ++sample) {
    if (!all_finite(table, layout, sample, sample + 1)) {
      double& first = record[Layout::first_nonfinite];
      first = mc::min(first, static_cast<double>(first_index + sample * index_step));
      continue;
    }
    if (kept < sample) {
      for (u32 column = 0; column < layout.sampled(); ++column) *table.cell(kept, column) = *table.cell(sample, column);
    }
    ++kept;
  }
  return kept;
}

/// Calls visit(histogram, column) on each column whose recorded values are counted: two with antithetic pairs.
template <class Visit>
MC_INLINE void for_each_counted_column(const Layout& layout, const Analysis& analysis, const Visit& visit) {
  for (u32 histogram = 0; histogram < analysis.histogram_count; ++histogram) {
    const u32 output = analysis.histograms[histogram].output;
    for (u32 half = 0; half < (layout.antithetic ? 2 : 1); ++half)
      visit(histogram, half == 0 ? layout.column(Role::output, output) : layout.column(Role::mirror_output, output));
  }
}

/// Counts values, both halves of an antithetic pair included, into [histogram][bin].
template <class Real>
MC_INLINE void count_values(const ValueTable<Real>& table, const Layout& layout, u32 count, const Analysis& analysis,
                            unsigned long long* counts) {
  for_each_counted_column(layout, analysis, [&](u32 histogram, u32 column) {
    const HistogramAxis axis = analysis.histograms[histogram];
    unsigned long long* bins = counts + std::size_t{histogram} * histogram_size;
    // A run of equal bins is one addition, which spares a value that most samples share from contention.
    u32 run_bin = 0, run = 0;
    for (u32 sample = 0; sample < count; ++sample, ++run) {
      const u32 bin = axis.place(table.get(sample, column));
      if (bin == run_bin) continue;
      if (run > 0) increment(bins + run_bin, run);
      run_bin = bin;
      run = 0;
    }
    if (run > 0) increment(bins + run_bin, run);
  });
}

/// Turns the values as recorded into the values that are summed, as Role describes them: antithetic pairs into their
/// mean and half their difference, and the residuals y - sum of slope * control.
template <class Real, class V>
MC_INLINE void combine(const ValueTable<Real, V>& table, const Layout& layout, u32 count, const double* slopes) {
  for (u32 column = 0; layout.antithetic && column < layout.evaluated(); ++column) {
    const u32 mirror = layout.mirror_of(column);
    for (u32 sample = 0; sample < count; ++sample) {
      const V first = table.get(sample, column) * 0.5, second = table.get(sample, mirror) * 0.5;
      table.put(sample, column, first + second);
      table.put(sample, mirror, first - second);
    }
  }
  const u32 first_control = layout.column(Role::control);
  for (u32 output = 0; layout.residuals && output < layout.outputs; ++output) {
    const u32 residual_column = layout.column(Role::residual, output);
    for (u32 sample = 0; sample < count; ++sample) {
      V residual = table.get(sample, output);
      for (u32 i = 0; i < layout.controls; ++i) {
        residual -= slopes[output * layout.controls + i] * table.get(sample, first_control + i);
      }
      table.put(sample, residual_column, residual);
    }
  }
}

/// Carries on the moments of `Count` columns from `first`. Each sum waits on its own last addition, so several at once
/// take no longer than one.
template <u32 Count, class Real, class V>
MC_INLINE void accumulate_columns(const ValueTable<Real, V>& table, u32 first, u32 begin, u32 end,
                                  const Record& record) {
  const auto field = [&](u32 i, Layout::Moment moment) { return &record[Layout::field(first + i, moment)]; };
  const auto empty = table.load(&record[Layout::count]) == 0;
  V shift[Count], low[Count], high[Count], sum[Count], squares[Count];
  MC_ALWAYS_UNROLL
  for (u32 i = 0; i < Count; ++i) {
    shift[i] = mc::select(empty, table.get(begin, first + i), table.load(field(i, Layout::shift)));
    low[i] = mc::select(empty, shift[i], table.load(field(i, Layout::low)));
    high[i] = mc::select(empty, shift[i], table.load(field(i, Layout::high)));
    sum[i] = table.load(field(i, Layout::sum));
    squares[i] = table.load(field(i, Layout::squares));
  }
  for (u32 sample = begin; sample < end; ++sample) {
    MC_ALWAYS_UNROLL
    for (u32 i = 0; i < Count; ++i) {
      const V x = table.get(sample, first + i), deviation = x - shift[i];
      sum[i] += deviation;
      squares[i] = multiply_add(deviation, deviation, squares[i]);
      low[i] = mc::min(low[i], x);
      high[i] = mc::max(high[i], x);
    }
  }
  MC_ALWAYS_UNROLL
  for (u32 i = 0; i < Count; ++i) {
    table.store(field(i, Layout::shift), shift[i]);
    table.store(field(i, Layout::sum), sum[i]);
    table.store(field(i, Layout::squares), squares[i]);
    table.store(field(i, Layout::low), low[i]);
    table.store(field(i, Layout::high), high[i]);
  }
}

/// Carries a record on over samples [begin, end). How a stream is cut into pieces does not change a bit of it.
template <class Real, class V>
MC_INLINE void accumulate(const ValueTable<Real, V>& table, const Layout& layout, u32 begin, u32 end,
                          const ColumnPair* pairs, const Record& record) {
  if (begin == end) return;
  const auto get = [&](u32 field) { return table.load(&record[field]); };
  const auto put = [&](u32 field, const V& value) { table.store(&record[field], value); };
  u32 column = 0;
  for (; column + 3 <= layout.columns(); column += 3) accumulate_columns<3>(table, column, begin, end, record);
  for (; column < layout.columns(); ++column) accumulate_columns<1>(table, column, begin, end, record);
  for (u32 i = 0; i < layout.pairs; ++i) {
    const auto [first, second] = pairs[i];
    const V first_shift = get(Layout::field(first, Layout::shift)),
            second_shift = get(Layout::field(second, Layout::shift));
    V sum = get(layout.product(i));
    for (u32 sample = begin; sample < end; ++sample) {
      sum = multiply_add<V>(table.get(sample, first) - first_shift, table.get(sample, second) - second_shift, sum);
    }
    put(layout.product(i), sum);
  }
  put(Layout::count, get(Layout::count) + (end - begin));
}

/// Keeps the sums at the end of block number `block`, and joins neighbours if that was the last with room.
MC_INLINE void end_block(const Layout& layout, u32 block, const Record& record) {
  for (u32 column = 0; column < layout.columns(); ++column) {
    record[layout.block_end(column, block)] = record[Layout::field(column, Layout::sum)];
    for (u32 joined = 0; block + 1 == layout.blocks && joined < layout.blocks / 2; ++joined)
      record[layout.block_end(column, joined)] = record[layout.block_end(column, 2 * joined + 1)];
  }
}

/// As accumulate, stopping at each power-of-two count and each block's end to keep the sums so far.
template <class Real>
MC_INLINE void accumulate_chain(const ValueTable<Real>& table, const Layout& layout, u32 count, const ColumnPair* pairs,
                                const Record& record) {
  auto done = static_cast<u64>(record[Layout::count]);
  u32 power = 0;
  for (u32 begin = 0, end; begin < count; done += end - begin, begin = end) {
    while (u64{1} << power <= done) ++power;
    const u64 length = layout.blocks > 0 ? layout.block_length(done) : u64{1} << power;
    const u64 to_snapshot = (u64{1} << power) - done, to_block = length - (done & (length - 1));
    end = begin + low_half(mc::min(mc::min(to_snapshot, to_block), u64{count - begin}));
    accumulate(table, layout, begin, end, pairs, record);
    for (u32 column = 0; end - begin == to_snapshot && column < layout.columns(); ++column) {
      record[layout.snapshot(column, power)] = record[Layout::field(column, Layout::sum)];
    }
    if (layout.blocks > 0 && end - begin == to_block) end_block(layout, low_half(done / length), record);
  }
}

/// All of the above, for `count` more samples of one stream.
template <class Real>
MC_INLINE void summarise(const ValueTable<Real>& table, const Layout& layout, u32 count, const Analysis& analysis,
                         const Record& record, unsigned long long* histograms, u64 first_index, u64 index_step) {
  if (!all_finite(table, layout, 0, count))
    count = drop_nonfinite(table, layout, count, record, first_index, index_step);
  count_values(table, layout, count, analysis, histograms);
  combine(table, layout, count, analysis.slopes);
  if (layout.chain) {
    accumulate_chain(table, layout, count, analysis.pairs, record);
  } else {
    accumulate(table, layout, 0, count, analysis.pairs, record);
  }
}

}  // namespace mc::detail
