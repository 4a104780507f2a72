// Whether two runs' sums may be added, as resuming and merging do.
#pragma once

#include "../plan/run.hpp"

namespace mc::detail {

/// The first thing that keeps two plans' sums from being added, as "x was 1 and is now 2"; empty if nothing does.
/// Seeds are not compared.
std::string plan_difference(const Plan& was, const Plan& is);

/// The same for what two embedded models do, which is known only once they have run on the same back end.
std::string fingerprint_difference(const std::vector<double>& was, const std::vector<double>& is, bool single);

}  // namespace mc::detail
