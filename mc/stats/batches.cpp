#include "batches.hpp"

#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <cassert>
#include <numbers>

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
  const double z = std::asinh(sds * std::sqrt((w2 - 1) / 2)) / std::sqrt(std::log(w2) / 2);
  return std::erfc(z / std::numbers::sqrt2) < chance;
}

double student_bound(double degrees, double probability) {
  using Plain = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  if (!(degrees >= 1)) return not_a_number;
  if (degrees < 1e4) return -quantile(boost::math::students_t_distribution<double, Plain>(degrees), probability / 2);
  // Fisher's expansion, good here to 1e-11, and a hundred times quicker.
  const double z = -quantile(boost::math::normal_distribution<double, Plain>(), probability / 2), z2 = z * z;
  return z * (1 + (z2 + 1) / (4 * degrees) + ((5 * z2 + 16) * z2 + 3) / (96 * degrees * degrees));
}

}  // namespace mc::detail
