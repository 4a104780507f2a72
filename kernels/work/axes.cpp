#include "axes.hpp"

#include <cmath>
#include <cstring>
#include <limits>
#include <map>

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
  const bool fits = std::abs(portable::log2(scale)) < std::numeric_limits<Real>::max_exponent - 4 &&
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
    low = portable::log2(core.front());
    width = (portable::log2(core.back()) - low) / histogram_core;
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
  const double* placed = place_all(place, both);
  return {reinterpret_cast<const float*>(placed + floats.size()), bins, edges.front(),
          bins / (edges.back() - edges.front())};
}

std::vector<Analysis> place_analyses(const Job& job, const Placer& place) {
  const ColumnPair* pairs = place_all(place, job.pairs);
  std::map<const std::vector<double>*, HistogramAxis> known;
  std::vector<Analysis> analyses;
  for (const Point& point : job.points) {
    std::vector<HistogramAxis> axes;
    for (const u32 output : job.histograms) {
      // Before the pilot there are no edges.
      if (point.histogram_edges.empty()) break;
      const std::vector<double>* edges = point.histogram_edges[output].get();
      if (!known.contains(edges)) known.emplace(edges, place_histogram(*edges, place));
      axes.push_back(known.at(edges));
      axes.back().output = output;
    }
    analyses.push_back({pairs, place_all(place, point.slopes), place_all(place, axes), low_half(axes.size())});
  }
  return analyses;
}

}  // namespace mc::detail
