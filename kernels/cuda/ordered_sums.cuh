// A stream's sums in portable arithmetic. Each sample goes through the CPU's own steps, with the record in registers.
#pragma once

#include "../sampler/variant.hpp"
#include "../sums/summarise.hpp"

namespace mc::detail {

/// It is used as StreamSums is, but serves only jobs that have just its features.
template <class Real, int Outputs, int Controls, u32 Features>
class OrderedSums {
 public:
  static constexpr int columns = Outputs + Controls;

  MC_DEVICE explicit OrderedSums(const double* slopes) {
    MC_UNROLL
    for (int i = 0; i < Outputs * Controls; ++i) slopes_[i] = slopes[i];
  }

  MC_DEVICE void clear() { Record{fields_, 1}.clear(layout()); }

  MC_DEVICE void add(const Real* values, bool first) { add_pair(values, nullptr, first); }

  MC_DEVICE void add_pair(const Real* values, const Real* mirrored, bool /*first*/) {
    constexpr Layout own = layout();
    Real row[own.columns() + 1];
    MC_UNROLL
    for (int i = 0; i < columns; ++i) {
      row[i] = values[i];
      if constexpr (own.antithetic) row[own.mirror_of(i)] = mirrored[i];
    }
    ColumnPair pairs[own.pairs + 1];
    list_pairs(own, pairs);
    const ValueTable<Real> table{row, 1, own.columns()};
    combine(table, own, 1, slopes_);
    accumulate(table, own, 0, 1, pairs, {fields_, 1});
  }

  MC_DEVICE void end_run() {}

  /// Writes all of a record but its count. Returns false if a value was not finite.
  MC_DEVICE bool write(const Record& record, const Layout& /*layout*/) const {
    constexpr Layout own = layout();
    MC_UNROLL
    for (u32 field = Layout::field(0, Layout::shift); field != own.fields(); ++field) record[field] = fields_[field];
    bool fit = true;
    MC_UNROLL
    for (u32 column = 0; column != own.columns(); ++column)
      fit = fit && fields_[Layout::field(column, Layout::squares)] < infinity;
    return fit;
  }

 private:
  static MC_HD constexpr Layout layout() {
    Layout made;
    made.returned = made.outputs = Outputs;
    made.controls = Controls;
    made.antithetic = (Features & Variant::antithetic) != 0;
    made.residuals = Controls > 0;
    made.covariance = (Features & Variant::covariance) != 0;
    made.pairs = list_pairs(made, nullptr);
    return made;
  }

  double slopes_[Outputs * Controls + 1];
  double fields_[layout().fields()];
};

}  // namespace mc::detail
