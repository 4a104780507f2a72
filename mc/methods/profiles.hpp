// What a pilot's samples show of one output value as a parameter is bumped.
#pragma once

#include <map>
#include <vector>

#include "../../rng/base/portability.hpp"

namespace mc::detail {

/// The value along a wide bump, in the samples that are finite all along it. Slopes are for each step.
class Profiles {
 public:
  /// `legs` has, for 0 and each of the bump's offsets, the samples' `values` each in turn.
  Profiles(const std::map<int, const std::vector<double>*>& legs, u32 value, u32 values, bool single);

  /// Whether the parabola through the mean at 0 and these two offsets is surely unlike that at four times them.
  [[nodiscard]] bool bends(int a, int b) const;
  [[nodiscard]] bool may_jump() const;
  /// Whether it changes by far more than its rounding.
  [[nodiscard]] bool moves() const;

 private:
  [[nodiscard]] double slope(const std::vector<double>& row, std::size_t i) const {
    return (row[i + 1] - row[i]) / (offsets_[i + 1] - offsets_[i]);
  }
  /// Of each sample.
  [[nodiscard]] std::vector<double> derivatives(const std::vector<int>& offsets, int order) const;

  bool single_;
  /// As a share of a value.
  double rounding_;
  double usual_slope_ = 0, usual_size_ = 0, largest_ = 0;
  std::vector<int> offsets_;
  /// [sample][offset].
  std::vector<std::vector<double>> rows_;
};

/// Whether a few of these finite values lie apart from the rest, as those of a rare jump do.
bool has_outlying_cluster(std::vector<double> values);

}  // namespace mc::detail
