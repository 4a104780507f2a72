// Finding, from a pilot's samples, the values that have a probability of their own.
#pragma once

#include "../plan/histogram_core.hpp"
#include "../plan/support.hpp"

namespace mc::detail {

struct SupportRules {
  std::size_t most_atoms;
  /// A chain repeats its value whenever it refuses a move, and two floats are often the same by chance.
  bool chain, single;
};

struct FoundSupport {
  Support support;
  /// The output seems to have only atoms, and more samples would meet more of them.
  bool may_have_more = false;
};

/// `values` are finite, and in the order in which they were drawn.
FoundSupport find_support(const std::vector<double>& values, const HistogramCore& core, const SupportRules& rules);

}  // namespace mc::detail
