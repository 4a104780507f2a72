// The library's side of mc::SweepKey and mc::ResultSet.
#pragma once

#include "../estimate/estimate.hpp"
#include "../result_set.hpp"

namespace mc::detail {

struct SweepAccess {
  /// Throws InputError as for a config's [sweep].
  static Sweep sweep_of(const std::vector<SweepKey>& keys);

  static ResultSet results_of(Run run);
  /// The same, when the run has been estimated already.
  static ResultSet results_of(Run run, Report report);

  /// Throws InputError for a set that no run made.
  static const Run& run_of(const ResultSet& results);
};

}  // namespace mc::detail
