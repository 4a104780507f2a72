// The ways in which a pilot finds where an output counts.
#pragma once

#include "prober.hpp"

namespace mc::detail {

struct Found {
  /// Where the output counts; and the same with wider components, to draw from. Both are empty if plain sampling does
  /// as well.
  Mixture fitted{}, proposal{};
  /// Whether the output was ever other than 0, and whether the proposal failed its check.
  bool any_hit = false, doubted = false;
  /// Of a rare event that was never hit: the lowest score that was seen.
  double lowest_score = 0;
};

/// A sample that would count over so many times the whole answer is one that a run may never draw.
inline constexpr double unseen_ratio = 1000;

Found find_peaks(Prober& prober);
Found find_rare_event(Prober& prober);

/// Unit Gaussians on the likeliest points at which the score is 0, as far as its slopes lead to them.
Mixture find_design_points(Prober& prober);

/// Chains that each climb the output from a start of their own, and their last step sizes.
struct Scouts {
  Batch ends;
  Numbers steps;
};
Scouts send_scouts(Prober& prober, Batch starts, Index moves);

/// Points that are spread as the standard normal is where the score is 0 or less, by subset simulation (Au and Beck,
/// 2001). It knows nothing of any proposal. It has none if the budget ends first.
Batch subset_population(Prober& prober, Index size);

}  // namespace mc::detail
