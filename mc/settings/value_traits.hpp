// What is known of an output value beyond its samples.
#pragma once

namespace mc::detail {

struct ValueTraits {
  /// It can only be 0 or 1, so a run without a hit still bounds its mean.
  bool indicator = false;
  /// It is a bounded, continuous function of the draws, so Sobol points meet no jump.
  bool continuous = false;
  /// It tests a tail in which single precision keeps all 32 bits of a draw.
  bool fine = false;

  /// What holds of both.
  [[nodiscard]] ValueTraits shared_with(const ValueTraits& other) const {
    return {indicator && other.indicator, continuous && other.continuous, fine && other.fine};
  }
  /// What either knows of the same value.
  [[nodiscard]] ValueTraits joined_with(const ValueTraits& other) const {
    return {indicator || other.indicator, continuous || other.continuous, fine || other.fine};
  }
};

}  // namespace mc::detail
