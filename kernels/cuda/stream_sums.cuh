// A stream's sums, kept in a thread's registers until they are written as its record.
//
// They are sums of deviations from the stream's first sample, so a large mean costs no digits. With controls c, an
// output y is not summed itself. Its residual p = y - b.c is, with the pilot's slopes b, and y's sums follow from those
// of p and c in double precision. The residual variance so keeps its digits, however much the controls explain.
#pragma once

#include "../sampler/analysis.hpp"
#include "../sampler/variant.hpp"

namespace mc::detail {

/// A float is summed over a short run of samples, and the runs in double.
template <class Real>
struct RunningSum {
  Real run = 0;
  double earlier = 0;

  MC_DEVICE void end_run() {
    if constexpr (!is_single<Real>) return;
    earlier += run;
    run = 0;
  }
  [[nodiscard]] MC_DEVICE double total() const { return earlier + run; }
};

/// A column's first value and its extremes. Quantiles need those `Exact`. Otherwise they are kept as the top 32 bits of
/// the deviations, since integers are cheaper to compare, three at a time on recent GPUs: read as a signed integer the
/// highest deviation is the greatest, and read as an unsigned one the most negative is.
template <class Real, bool Exact = false>
class Spread {
 public:
  /// Returns the deviation.
  MC_DEVICE Real take(Real x, bool first) {
    if (first) shift_ = x;
    if constexpr (Exact) {
      least_ = is_single<Real> ? fminf(least_, x) : mc::min(least_, x);
      greatest_ = is_single<Real> ? fmaxf(greatest_, x) : mc::max(greatest_, x);
    } else {
      take_deviation(x - shift_);
    }
    return x - shift_;
  }

  MC_DEVICE void take_deviation(Real deviation) {
    const int top = is_single<Real> ? __float_as_int(deviation) : __double2hiint(deviation);
    highest_ = ::max(highest_, top);
    lowest_ = ::max(lowest_, static_cast<u32>(top));
  }

  [[nodiscard]] MC_DEVICE double shift() const { return shift_; }
  [[nodiscard]] MC_DEVICE double low() const { return Exact ? least_ : shift() + fmin(from_top(lowest_), 0.0); }
  [[nodiscard]] MC_DEVICE double high() const { return Exact ? greatest_ : shift() + from_top(highest_); }
  [[nodiscard]] MC_DEVICE double range() const {
    return Exact ? high() - low() : from_top(highest_) - fmin(from_top(lowest_), 0.0);
  }

 private:
  static MC_DEVICE double from_top(int top) { return is_single<Real> ? __int_as_float(top) : __hiloint2double(top, 0); }

  Real shift_ = 0, least_ = Real(infinity), greatest_ = Real(-infinity);
  int highest_ = 0;
  u32 lowest_ = 0;
};

/// The sums and squares of `Count` columns of deviations, and the products of each column from `FirstPaired` on with
/// all those before it.
template <class Real, int Count, int FirstPaired>
class Scatter {
 public:
  MC_DEVICE void add(const Real* deviations) {
    MC_UNROLL
    for (int b = 0; b < Count; ++b) {
      sums_[b].run += deviations[b];
      squares_[b].run += deviations[b] * deviations[b];
    }
    MC_UNROLL
    for (int b = FirstPaired; b < Count; ++b) {
      MC_UNROLL
      for (int a = 0; a < b; ++a) products_[pair(a, b)].run += deviations[a] * deviations[b];
    }
  }

  MC_DEVICE void end_run() {
    MC_UNROLL
    for (int i = 0; i < Count; ++i) {
      sums_[i].end_run();
      squares_[i].end_run();
    }
    MC_UNROLL
    for (int i = 0; i < pairs; ++i) products_[i].end_run();
  }

  [[nodiscard]] MC_DEVICE double sum(int a) const { return sums_[a].total(); }
  [[nodiscard]] MC_DEVICE double product(int a, int b) const {
    return a == b ? squares_[a].total() : products_[a < b ? pair(a, b) : pair(b, a)].total();
  }

 private:
  static constexpr int unpaired = FirstPaired * (FirstPaired - 1) / 2, pairs = Count * (Count - 1) / 2 - unpaired;
  static MC_DEVICE int pair(int a, int b) { return b * (b - 1) / 2 + a - unpaired; }

  RunningSum<Real> sums_[Count > 0 ? Count : 1], squares_[Count > 0 ? Count : 1], products_[pairs > 0 ? pairs : 1];
};

/// `Controls` is 0 in a kernel without them. Columns are numbered as in a Layout: the outputs, then the controls.
template <class Real, int Outputs, int Controls, u32 Features>
class StreamSums {
 public:
  static constexpr int columns = Outputs + Controls;

  /// `slopes` is null for a job without controls.
  MC_DEVICE explicit StreamSums(const double* slopes) : exact_slopes_(slopes) {
    MC_UNROLL
    for (int i = 0; i < Outputs * Controls; ++i) slopes_[i] = slopes != nullptr ? static_cast<Sum>(slopes[i]) : 0;
  }

  MC_DEVICE void clear() { kept_ = {}; }

  MC_DEVICE void add(const Real* values, bool first) {
    Sum deviations[at_least_one(columns)];
    MC_UNROLL
    for (int i = 0; i < Controls; ++i) deviations[Outputs + i] = kept_.controls[i].take(values[Outputs + i], first);
    MC_UNROLL
    for (int y = 0; y < Outputs; ++y) {
      deviations[y] = kept_.outputs[y].take(values[y], first);
      MC_UNROLL
      for (int i = 0; i < Controls; ++i) deviations[y] -= slopes_[y * Controls + i] * deviations[Outputs + i];
      if constexpr (Controls > 0) kept_.residuals[y].take_deviation(static_cast<Real>(deviations[y]));
    }
    kept_.scatter.add(deviations);
  }

  /// An antithetic pair counts as its mean. Half its difference tells what the plain variance would have been.
  MC_DEVICE void add_pair(const Real* values, const Real* mirrored, bool first) {
    Real means[at_least_one(columns)], halves[at_least_one(Outputs)];
    MC_UNROLL
    for (int i = 0; i < columns; ++i) {
      const Real half = values[i] * Real(0.5);
      means[i] = multiply_add(mirrored[i], Real(0.5), half);
      if (i < Outputs) halves[i] = kept_.halves[i].take(multiply_add(mirrored[i], Real(-0.5), half), first);
    }
    add(means, first);
    kept_.half_scatter.add(halves);
  }

  MC_DEVICE void end_run() {
    kept_.scatter.end_run();
    if constexpr (antithetic) kept_.half_scatter.end_run();
  }

  /// Writes all of a record but its count. Returns false if the sums are unfit: a value was not finite, or its square
  /// left the range of Real.
  MC_DEVICE bool write(const Record& record, const Layout& layout) const {
    bool fit = true;
    const auto put = [&](u32 column, const auto& spread, double sum, double squares, double offset = 0) {
      record[Layout::field(column, Layout::shift)] = offset + spread.shift();
      record[Layout::field(column, Layout::sum)] = sum;
      record[Layout::field(column, Layout::squares)] = squares;
      record[Layout::field(column, Layout::low)] = offset + spread.low();
      record[Layout::field(column, Layout::high)] = offset + spread.high();
      fit = fit && mc::abs(squares) < infinity && (!is_single<Real> || spread.range() == 0 || spread.range() > 0x1p-50);
    };
    MC_UNROLL
    for (int y = 0; y < Outputs; ++y) {
      put(y, kept_.outputs[y], sum(y), product(y, y));
      fit = fit && kept_.scatter.product(y, y) < infinity;
      if constexpr (antithetic)
        put(layout.column(Role::mirror_output, y), kept_.halves[y], kept_.half_scatter.sum(y),
            kept_.half_scatter.product(y, y));
    }
    if (Controls > 0 && layout.controls > 0) {
      MC_UNROLL
      for (int c = Outputs; c < columns; ++c) {
        put(c, kept_.controls[c - Outputs], sum(c), product(c, c));
        if constexpr (antithetic) put(layout.mirror_of(c), Spread<Real>(), 0, 0);  // no estimate reads these
      }
      MC_UNROLL
      for (int y = 0; y < Outputs; ++y)
        put(layout.column(Role::residual, y), kept_.residuals[y], kept_.scatter.sum(y), kept_.scatter.product(y, y),
            first_residual(y));
    }
    write_products(record, layout);
    return fit;
  }

 private:
  static constexpr bool antithetic = (Features & Variant::antithetic) != 0;
  static constexpr bool covariance = (Features & Variant::covariance) != 0;
  static constexpr int first_paired = covariance ? 0 : Outputs;
  static MC_HD constexpr int at_least_one(int count) { return count > 0 ? count : 1; }

  /// Several controls may be nearly collinear, and then their own products need all the digits.
  using Sum = std::conditional_t<(Controls > 1), double, Real>;

  struct Kept {
    Spread<Real, (Features & Variant::histograms) != 0 && !antithetic> outputs[Outputs > 0 ? Outputs : 1];
    Spread<Real> controls[Controls > 0 ? Controls : 1], residuals[Outputs > 0 ? Outputs : 1];
    Spread<Real> halves[Outputs > 0 ? Outputs : 1];
    /// Of the residuals in place of the outputs, and the controls.
    Scatter<Sum, columns, first_paired> scatter;
    Scatter<Real, Outputs, first_paired> half_scatter;
  };

  /// For a control, term(a). For an output y = p + b.c, the same sum of term(y) and each control's term. An output that
  /// never moved gets its exact 0, where that sum would leave rounding.
  template <class Term>
  [[nodiscard]] MC_DEVICE double expand(int a, const Term& term) const {
    double total = term(a);
    if constexpr (Controls > 0) {
      if (a >= Outputs) return total;
      MC_UNROLL
      for (int i = 0; i < Controls; ++i) total += slopes_[a * Controls + i] * term(Outputs + i);
      if (kept_.outputs[a].range() == 0) return 0;
    }
    return total;
  }

  [[nodiscard]] MC_DEVICE double sum(int a) const {
    return expand(a, [&](int i) { return kept_.scatter.sum(i); });
  }
  [[nodiscard]] MC_DEVICE double product(int a, int b) const {
    return expand(a, [&](int i) { return expand(b, [&](int j) { return kept_.scatter.product(i, j); }); });
  }

  /// The residual's value at the stream's first sample.
  [[nodiscard]] MC_DEVICE double first_residual(int y) const {
    double residual = kept_.outputs[y].shift();
    MC_UNROLL
    for (int i = 0; i < Controls; ++i) residual -= exact_slopes_[y * Controls + i] * kept_.controls[i].shift();
    return residual;
  }

  /// In the order of column_pairs().
  MC_DEVICE void write_products(const Record& record, const Layout& layout) const {
    u32 field = layout.product(0);
    MC_UNROLL
    for (int b = first_paired; b < columns; ++b) {
      if (b < Outputs ? !layout.covariance : layout.controls == 0) continue;
      MC_UNROLL
      for (int a = 0; a < b; ++a) {
        record[field++] = product(a, b);
        if (antithetic && b < Outputs) record[field++] = kept_.half_scatter.product(a, b);
      }
    }
  }

  const double* exact_slopes_;
  Sum slopes_[Outputs * Controls > 0 ? Outputs* Controls : 1];
  Kept kept_;
};

}  // namespace mc::detail
