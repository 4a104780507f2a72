#include "axes.hpp"

#include <cmath>
#include <cstring>
#include <limits>

namespace mc::detail {
namespace {

/// The least float that is not below x.
float float_from(double x) {
  constexpr float largest = std::numeric_limits<float>::max();
  if (x > largest) return HUGE_VALF;
  if (x < -largest) return x == -infinity ? -HUGE_VALF : -largest;
  const auto nearest = static_cast<float>(x);
  return nearest < x ? std::nextafter(nearest, HUGE_VALF) : nearest;
}

/// Has a scale of 0 unless Real holds both numbers exactly.
template <class Real>
CoreScale<Real> core_scale(double low, double width) {
  const double scale = 1 / width, first = low * scale;
  const bool fits = std::abs(std::log2(scale)) < std::numeric_limits<Real>::max_exponent - 4 &&
                    std::abs(first) <= CoreScale<Real>::base;
  if (!fits) return {};
  return {static_cast<Real>(scale), static_cast<Real>(CoreScale<Real>::base - first)};
}

HistogramAxis place_histogram(std::span<const double> edges, const Placer& place) {
  const std::span<const double> core = edges.subspan(histogram_tail, histogram_core + 1);
  double low = core[0], width = core[1] - core[0];
  int exponent = 0;
  bool even = std::frexp(width, &exponent) == 0.5 && std::fmod(low, width / 2) == 0;
  for (u32 i = 0; i <= histogram_core; ++i) even = even && core[i] - low == i * width;

  HistogramAxis axis{place_axis(edges, place), !even, {}, {}};
  if (even) {
    axis.single_core = core_scale<float>(low, width);
    axis.double_core = core_scale<double>(low, width);
  } else {
    low = std::log2(core.front());
    width = (std::log2(core.back()) - low) / histogram_core;
  }
  axis.cells.origin = low - histogram_tail * width;
  axis.cells.scale = 1 / width;
  return axis;
}

}  // namespace

AxisView place_axis(std::span<const double> edges, const Placer& place) {
  std::vector<double> both{-infinity};
  both.insert(both.end(), edges.begin(), edges.end());
  both.push_back(infinity);
  std::vector<float> floats;
  floats.reserve(both.size());
  for (const double edge : both) floats.push_back(float_from(edge));
  both.resize(floats.size() + divide_up<std::size_t>(floats.size(), 2));
  std::memcpy(&both[floats.size()], floats.data(), floats.size() * sizeof(float));

  const u32 bins = low_half(edges.size() - 1);
  const auto* placed = static_cast<const double*>(place(both.data(), both.size() * sizeof(double)));
  return {reinterpret_cast<const float*>(placed + floats.size()), bins, edges.front(),
          bins / (edges.back() - edges.front())};
}

Analysis place_analysis(const Job& job, const Point& point, const Placer& place) {
  const auto placed = [&]<class T>(const std::vector<T>& items) {
    return items.empty() ? nullptr : static_cast<const T*>(place(items.data(), items.size() * sizeof(T)));
  };
  std::vector<HistogramAxis> axes;
  for (std::size_t first = 0; first < point.histogram_edges.size(); first += histogram_bins + 1)
    axes.push_back(place_histogram({&point.histogram_edges[first], histogram_bins + 1}, place));
  return {placed(job.pairs), placed(point.slopes), placed(axes)};
}

}  // namespace mc::detail
