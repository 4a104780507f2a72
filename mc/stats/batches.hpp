// Errors from the scatter between batches.
//
// Batches are independent of each other, whatever ties the samples within one. With sizes n_b and means m_b over the B
// batches that are not empty, n = sum of n_b, and m the mean of all the samples,
//   error^2 = sum of n_b (m_b - m)^2 / ((B - 1) n),
// with B - 1 degrees of freedom.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "../../rng/math/portable.hpp"
#include "../result.hpp"

namespace mc::detail {

/// A mean m, and each batch's m_b - m. An empty batch has 0.
struct Series {
  double mean = not_a_number;
  std::vector<double> deviations;
  /// An error that the batches do not show, such as the width of a bin.
  double unseen = 0;

  /// Adds a multiple of another series over the same batches.
  void add(const Series& other, double factor) {
    mean += factor * other.mean;
    for (std::size_t batch = 0; batch < deviations.size(); ++batch)
      deviations[batch] += factor * other.deviations[batch];
    unseen = portable::hypot(unseen, factor * other.unseen);
  }

  void divide(double size) {
    mean /= size;
    for (double& deviation : deviations) deviation /= size;
  }
};

class Batches {
 public:
  explicit Batches(std::span<const u64> counts);

  [[nodiscard]] std::size_t size() const { return counts_.size(); }
  [[nodiscard]] double count(std::size_t batch) const { return static_cast<double>(counts_[batch]); }
  [[nodiscard]] double total() const { return total_; }
  /// The non-empty batches, less one.
  [[nodiscard]] double degrees() const { return degrees_; }

  /// The sum over batches of count * a * b.
  [[nodiscard]] double product(const Series& a, const Series& b) const;
  /// NaN below two non-empty batches.
  [[nodiscard]] double error(const Series& series) const;
  /// The same with what they do not show.
  [[nodiscard]] double full_error(const Series& series) const { return portable::hypot(error(series), series.unseen); }
  /// Whether the batches' skewness is past `allowance` in size, by more than normal batches' would be with probability
  /// `chance`. Never below eight batches.
  [[nodiscard]] bool skewed(const Series& series, double allowance, double chance) const;

 private:
  std::span<const u64> counts_;
  double total_ = 0, degrees_ = -1;
};

/// The value that Student's t exceeds in size with this probability; NaN below one degree of freedom.
double student_bound(double degrees, double probability = 0.05);

/// How many errors a normal mean's 95% interval has either side. Shortfalls and charts take it to three digits.
inline constexpr double normal_bound = 1.959963984540054, rounded_normal_bound = 1.96;

/// An error that has so many degrees of freedom, widened so that `bound` of it either side cover 95%.
inline double widened_by_student(double error, double degrees, double bound) {
  return error * student_bound(degrees) / bound;
}

/// Each value is divided before it is added, so the sum cannot overflow.
double mean_of(const std::vector<double>& values);

/// The distance from x to the next double. No mean is known better than that.
inline double spacing_at(double x) { return std::nextafter(std::abs(x), infinity) - std::abs(x); }

/// Sets a mean, its error, and its interval of `bound` errors either side.
inline void set_interval(Estimate& estimate, double mean, double error, double bound) {
  estimate.mean = mean;
  estimate.error = error;
  estimate.low = mean - bound * error;
  estimate.high = mean + bound * error;
}

}  // namespace mc::detail
