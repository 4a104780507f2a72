// What an output depends on: the results of derivatives, sensitivity indices and extrapolation.
#pragma once

#include "../doubts/doubts.hpp"

namespace mc::detail {

/// Adds what the plan asks for to an output that has its plain estimates, and returns each element's further doubts.
/// An extrapolation replaces the means and their errors.
std::vector<Doubts> add_dependence(const PointSums& sums, const OutputInfo& info, Output& output);

}  // namespace mc::detail
