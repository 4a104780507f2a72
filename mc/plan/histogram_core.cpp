#include "histogram_core.hpp"

#include <algorithm>

#include "../../kernels/sampler/analysis.hpp"

namespace mc::detail {

std::vector<double> HistogramCore::edges() const {
  std::vector<double> all(histogram_bins + 1);
  for (u32 i = 0; i <= histogram_core; ++i) all[histogram_tail + i] = low + i * width;
  // Tail bins grow by 2% each, and the last 64 double.
  double grown = width;
  for (u32 i = 1; i <= histogram_tail; ++i) {
    grown *= i + 64 <= histogram_tail ? 1.02 : 2;
    all[histogram_tail - i] = all[histogram_tail - i + 1] - grown;
    all[histogram_tail + histogram_core + i] = all[histogram_tail + histogram_core + i - 1] + grown;
  }
  if (!logarithmic) return all;
  for (double& edge : all) edge = portable::exp2(std::clamp(edge, -1000.0, 1000.0));
  return all;
}

}  // namespace mc::detail
