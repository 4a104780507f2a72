// Comparing chains, and the halves of each, by an analysis of variance.
#pragma once

#include "chains.hpp"

namespace mc::detail {

/// Mean squares of one column, each of which would be the variance of a measurement if all were independent. Chains are
/// split at the cut nearest to their middle. All are NaN below four measurements a chain.
struct Halves {
  Halves(const ChainRecords& chains, u32 column);

  /// Split R-hat (Gelman and others, Bayesian Data Analysis, third edition): sqrt(((h - 1) W + B) / (h W)), for halves
  /// of h measurements, with W `within` and B `between_halves`.
  [[nodiscard]] double r_hat() const;

  double half_length = not_a_number;
  /// Of measurements about their half's mean; and of all the halves' means about the whole mean.
  double within = not_a_number, between_halves = not_a_number;
  /// The two parts of the latter: of the chains' means; and of each chain's halves about its own mean.
  double between_chains = not_a_number, along_chains = not_a_number;
};

}  // namespace mc::detail
