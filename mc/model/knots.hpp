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
      !finite(coordinates.back() - coordinates.front()) || !std::is_sorted(coordinates.begin(), coordinates.end()))
    declarer.refuse(parameter, "needs one or more finite coordinates, in rising order");
  if (coordinates.size() == 1) coordinates.push_back(coordinates.front());
  std::vector<Real> at(coordinates.begin(), coordinates.end());
  const auto intervals = static_cast<u32>(at.size() - 1);
  // A jump at an end gets a little width, so that there is a place beyond it.
  const auto hair = [](Real x) {
    return std::max(std::abs(x) * 2 * std::numeric_limits<Real>::epsilon(), Real(1e-30));
  };
  if (at[0] == at[1]) at[0] -= hair(at[0]);
  if (at[intervals] == at[intervals - 1]) at[intervals] += hair(at[intervals]);

  // So many cells that none holds two knots, unless those would crowd the cache.
  const double range = static_cast<double>(at.back()) - at.front();
  double narrowest = range;
  for (u32 i = 0; i < intervals; ++i) narrowest = std::min<double>(narrowest, at[i + 1] - at[i]);
  const double count = std::min({1.01 * range / narrowest, 16.0 * intervals, 0x1p20});
  Knots<Real> knots{at.front(), at.back(), static_cast<Real>(std::min(count / range, 1e37)), nullptr,
                    declarer.place_all(at)};

  const auto inverse_width = [&](u32 i) { return at[i + 1] > at[i] ? 1 / (at[i + 1] - at[i]) : 0; };
  std::vector<typename Knots<Real>::Cell> cells;
  for (u32 cell = 0, last = 0; cell <= knots.cell_of(knots.high); ++cell) {
    const u32 first = last;
    while (last + 1 < intervals && knots.cell_of(at[last + 1]) <= cell) ++last;
    cells.push_back({at[last], last + (last > first + 1 ? Knots<Real>::crowded : 0),
                     inverse_width(last > 0 ? last - 1 : 0), inverse_width(last)});
  }
  knots.cells = declarer.place_all(cells);
  return knots;
}

}  // namespace mc::detail
