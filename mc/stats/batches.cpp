#include "batches.hpp"

#include <cassert>
#include <numbers>

#include "../../rng/math/portable.hpp"
#include "../../rng/special_functions.hpp"

namespace mc::detail {

Batches::Batches(std::span<const u64> counts) : counts_(counts) {
  for (const u64 count : counts) {
    total_ += static_cast<double>(count);
    degrees_ += count > 0 ? 1 : 0;
  }
}

double Batches::product(const Series& a, const Series& b) const {
  assert(a.deviations.size() == size() && b.deviations.size() == size());
  double sum = 0;
  for (std::size_t batch = 0; batch < size(); ++batch) sum += count(batch) * a.deviations[batch] * b.deviations[batch];
  return sum;
}

double Batches::error(const Series& series) const {
  return degrees_ < 1 ? not_a_number : std::sqrt(product(series, series) / degrees_ / total_);
}

bool Batches::skewed(const Series& series, double allowance, double chance) const {
  const double n = degrees_ + 1, squares = product(series, series);
  if (n < 8 || !(squares > 0)) return false;
  double cubes = 0;
  for (std::size_t batch = 0; batch < size(); ++batch) {
    const double standard = series.deviations[batch] * std::sqrt(count(batch) * n / squares);
    cubes += standard * standard * standard;
  }
  const double excess = std::abs(cubes / n) - allowance;
  if (!(excess > 0)) return false;
  // D'Agostino (1970): the skewness of n normal values, in its own sds, has this kurtosis, and is made normal by an
  // asinh.
  const double sds = excess * std::sqrt((n + 1) * (n + 3) / (6 * (n - 2)));
  const double kurtosis = 3 * (n * n + 27 * n - 70) * (n + 1) * (n + 3) / ((n - 2) * (n + 5) * (n + 7) * (n + 9));
  const double w2 = std::sqrt(2 * (kurtosis - 1)) - 1;
  const double scaled = sds * std::sqrt((w2 - 1) / 2);
  const double z = portable::log(scaled + portable::hypot(scaled, 1)) / std::sqrt(portable::log(w2) / 2);
  return portable::erfc(z / std::numbers::sqrt2) < chance;
}

double student_bound(double degrees, double probability) {
  if (!(degrees >= 1)) return not_a_number;
  // The elements of an output ask for the same bounds one after another: that of their intervals, and that of a doubt.
  struct Known {
    double degrees = 0, probability = 0, bound = 0;
  };
  thread_local Known of_interval, of_other;
  Known& last = probability == 0.05 ? of_interval : of_other;
  if (degrees != last.degrees || probability != last.probability) {
    last = {.degrees = degrees,
            .probability = probability,
            .bound = StudentDistribution(degrees).quantile({1 - probability / 2, probability / 2})};
  }
  return last.bound;
}

double mean_of(const std::vector<double>& values) {
  double mean = 0;
  for (const double value : values) mean += value / static_cast<double>(values.size());
  return mean;
}

}  // namespace mc::detail
