// Putting the axes of tallies and histograms where a back end can read them.
#pragma once

#include <span>

#include "job.hpp"

namespace mc::detail {

/// An axis with these edges, which never fall. Its guess takes the bins to be equal.
AxisView place_axis(std::span<const double> edges, const Placer& place);

std::vector<Analysis> place_analyses(const Job& job, const Placer& place);

}  // namespace mc::detail
