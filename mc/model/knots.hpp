// Laying out the coordinates of a table, so that a sampler finds its place in them quickly.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "../../kernels/sampler/lookup.hpp"
#include "declarer.hpp"

namespace mc::detail {

/// Refuses coordinates that are not finite or that fall. Two that are equal make a jump.
template <class Real>
Knots<Real> place_knots(std::vector<double> coordinates, const std::string& parameter, Declarer& declarer) {
  const auto finite = [](double x) { return std::isfinite(static_cast<Real>(x)); };
  if (coordinates.empty() || !std::all_of(coordinates.begin(), coordinates.end(), finite) ||
      !std::is_sorted(coordinates.begin(), coordinates.end()))
    declarer.refuse(parameter, "needs one or more finite coordinates, in rising order");
  const std::size_t intervals = coordinates.size() - 1;
  // A jump at an end gets a little width, so that there is a place beyond it.
  const auto hair = [](double x) { return std::max(std::abs(x) * 2 * std::numeric_limits<Real>::epsilon(), 1e-30); };
  if (intervals > 0 && Real(coordinates[0]) == Real(coordinates[1])) coordinates[0] -= hair(coordinates[0]);
  if (intervals > 0 && Real(coordinates[intervals]) == Real(coordinates[intervals - 1]))
    coordinates[intervals] += hair(coordinates[intervals]);
  const double low = coordinates.front(), range = coordinates.back() - low;
  Knots<Real> knots;
  knots.low = static_cast<Real>(low);
  knots.high = static_cast<Real>(coordinates.back());
  if (knots.low == knots.high) return knots;

  const double width = range / static_cast<double>(intervals);
  bool even = true;
  double narrowest = range;
  for (std::size_t i = 0; i < intervals; ++i) {
    even = even && std::abs(coordinates[i] - low - static_cast<double>(i) * width) <= 1e-12 * range;
    narrowest = std::min(narrowest, coordinates[i + 1] - coordinates[i]);
  }
  // So many cells that none holds two knots, unless those would crowd the cache.
  const double most_cells = std::min(16.0 * static_cast<double>(intervals), 0x1p18);
  const std::size_t cells = even ? intervals : static_cast<std::size_t>(std::min(range / narrowest + 2, most_cells));
  knots.cells_a_unit = static_cast<Real>(static_cast<double>(cells) / range);
  knots.last_cell = static_cast<Real>(cells - 1);
  if (even) return knots;

  std::vector<typename Knots<Real>::Interval> spans;
  for (std::size_t i = 0; i < intervals; ++i) {
    const auto start = static_cast<Real>(coordinates[i]), end = static_cast<Real>(coordinates[i + 1]);
    spans.push_back({start, end > start ? 1 / (end - start) : 0});
  }
  // A cell begins in the last interval that starts in an earlier cell.
  std::vector<typename Knots<Real>::Cell> guide;
  for (u32 cell = 0, last = 0; cell < cells; ++cell) {
    const u32 first = last;
    while (last + 1 < intervals && knots.cell_of(spans[last + 1].start) <= cell) ++last;
    guide.push_back({first, last, last > first ? spans[first + 1].start : static_cast<Real>(infinity)});
  }
  knots.cells = declarer.place_all(guide);
  knots.intervals = declarer.place_all(spans);
  return knots;
}

}  // namespace mc::detail
