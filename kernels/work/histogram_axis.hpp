// The fine histogram behind quantiles: equal bins in the middle, and tails whose bins grow geometrically.
#pragma once

#include <vector>

#include "../sums/summarise.hpp"
#include "job.hpp"

namespace mc::detail {

inline constexpr u32 histogram_core = 2048, histogram_tail = (histogram_bins - histogram_core) / 2;

/// A point's analysis, with its arrays placed for a back end.
inline Analysis place_analysis(const Job& job, const Point& point, const Placer& place) {
  const auto placed = [&]<class T>(const std::vector<T>& items) {
    return items.empty() ? nullptr : static_cast<const T*>(place(items.data(), items.size() * sizeof(T)));
  };
  const double* edges = placed(point.histogram_edges);
  std::vector<AxisView> axes;
  for (std::size_t first = 0; first < point.histogram_edges.size(); first += histogram_bins + 1) {
    const double* core = &point.histogram_edges[first + histogram_tail];
    const double width = core[1] - core[0];
    axes.push_back({edges + first, histogram_bins, core[0] - histogram_tail * width, 1 / width});
  }
  return {placed(job.pairs), placed(point.slopes), placed(axes)};
}

}  // namespace mc::detail
