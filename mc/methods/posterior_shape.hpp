// The mean and covariance of where a posterior's pilot has been, in the z of its proposal so far.
#pragma once

#include "../importance/algebra.hpp"
#include "../plan/posterior_tuning.hpp"

namespace mc::detail {

class PosteriorShape {
 public:
  /// Points are rows. Those that are further out than a normal's would be count for less, so that even a posterior
  /// without a variance has a shape.
  explicit PosteriorShape(const Matrix& points);

  /// False if the points did not move, or overflowed.
  [[nodiscard]] bool is_usable() const { return usable_; }
  /// Whether it is about that of the proposal: within a factor of two in every direction, and shifted by little.
  [[nodiscard]] bool is_near_unit() const;

  /// Makes it the proposal's; and gives points in the z of that.
  void move(PosteriorTuning& tuning) const;
  [[nodiscard]] Matrix whitened(const Matrix& points) const;

 private:
  void fit(const Matrix& points, const Numbers& weights);

  Vector mean_;
  /// The covariance's Cholesky factor.
  Matrix factor_;
  bool usable_ = false;
};

/// A matrix's numbers, row by row.
std::vector<double> by_rows(const Matrix& matrix);

}  // namespace mc::detail
