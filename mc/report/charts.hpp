// The charts that a result calls for.
#pragma once

#include "../estimate/estimate.hpp"
#include "gnuplot.hpp"

namespace mc::detail {

/// At most `most` of the places from 0 to count - 1, spread evenly from the first to the last.
std::vector<std::size_t> end_to_end(std::size_t count, std::size_t most);

/// A curve's row for a value and its 95% interval.
std::vector<double> row_at(double x, const Estimate::Value& value);

/// Against the swept parameters; with a third or later one, at its first value.
std::vector<Chart> sweep_charts(const Plan& plan, const Report& report);
/// Arrays and their quantiles, histograms and tallies; and the traces of chains. Rungs must have been split.
std::vector<Chart> point_charts(const Plan& plan, const Result& result);
/// Bars of sensitivity indices, convergence by level, and derivatives along an axis.
std::vector<Chart> dependence_charts(const Plan& plan, const Result& result);
std::vector<Chart> convergence_charts(const Run& run, const Result& result);

}  // namespace mc::detail
