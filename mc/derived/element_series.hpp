// The batch means of any output's elements, as they are reported. Points are compared through these.
#pragma once

#include <memory>

#include "../stats/means.hpp"
#include "derived.hpp"

namespace mc::detail {

/// Its arguments must outlive it.
class ElementSeries {
 public:
  ElementSeries(const PointSums& sums, const OutputInfo& info) : sums_(sums), whole_(info) { step_on(0); }

  Series at(std::size_t place) {
    const std::size_t element = place % info_.size();
    if (const u32 rung = low_half(place / info_.size()); rung != info_.rung) step_on(rung);
    const u32 number = low_half(info_.first + element);
    switch (info_.kind) {
      case Output::Kind::value:
        return value_series(sums_, number);
      case Output::Kind::derived:
        derived_->move_to(element);
        return derived_->series();
      case Output::Kind::tally:
        break;
    }
    Series series = tally_series(sums_.partial, sums_.attempts, sums_.job, number);
    if (!sizes_.empty()) series.divide(sizes_[element]);
    return series;
  }

  [[nodiscard]] bool of_tallies() const {
    return info_.kind == Output::Kind::tally || (derived_ && derived_->formula.uses_tallies());
  }

  /// The batches over which two points pair. They may have skipped different samples, so it is the attempts that they
  /// share; but chains skip none, and their values may be in blocks.
  [[nodiscard]] const Batches& paired_batches() const {
    return sums_.chains && !of_tallies() ? sums_.batches : sums_.attempts;
  }

 private:
  void step_on(u32 rung) {
    info_ = whole_.on_rung(rung);
    sizes_ = sums_.plan.bin_sizes(sums_.point, info_);
    if (info_.kind == Output::Kind::derived) derived_ = std::make_unique<DerivedOutput>(sums_, info_);
  }

  const PointSums& sums_;
  const OutputInfo& whole_;
  /// The rest is of one rung.
  OutputInfo info_;
  std::vector<double> sizes_;
  std::unique_ptr<DerivedOutput> derived_;
};

}  // namespace mc::detail
