// Whether two runs' sums may be added, as resuming and merging do.
#pragma once

#include "../plan/run.hpp"

namespace mc::detail {

/// The first thing that keeps two plans' sums from being added, as "x was 1 and is now 2"; empty if nothing does.
/// Seeds are not compared.
std::string plan_difference(const Plan& was, const Plan& is);

/// The same for what a model does, given the fingerprint of an earlier run and the back end that took it. In fast
/// arithmetic that is known only if the back ends are the same.
std::string fingerprint_difference(const std::vector<double>& was, const std::string& backend, const Run& is);

}  // namespace mc::detail
