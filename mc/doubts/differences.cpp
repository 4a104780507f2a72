// Doubts of differences between points.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "rules.hpp"

namespace mc::detail {

Doubts examine_difference(const Batches& batches, const Series& difference, double size, const char* other) {
  if (batches.degrees() < 1) return {one_stream()};
  double ties = 0, largest = 0;
  for (std::size_t batch = 0; batch < batches.size(); ++batch) {
    const double deviation = difference.deviations[batch];
    ties += batches.count(batch) > 0 && std::abs(difference.mean + deviation) <= 1e-13 * size ? 1 : 0;
    largest = std::max(largest, batches.count(batch) * deviation * deviation);
  }
  const bool most_tie = 2 * ties > batches.degrees() + 1;
  // Among 32 normal batches, chance gives one half of the scatter about once in 10,000 times.
  const bool one_carries = batches.degrees() >= 31 && 2 * largest > batches.product(difference, difference);
  if (!most_tie && !one_carries) return {};
  return {{codes::few_differ,
           fmt::format("few samples or none differ from the {} point, so the difference's error bar may be too small",
                       other)}};
}

}  // namespace mc::detail
