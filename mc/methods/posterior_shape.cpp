#include "posterior_shape.hpp"

#include <cmath>

namespace mc::detail {

PosteriorShape::PosteriorShape(const Matrix& points) {
  // A normal's squared radius has the mean d and the standard deviation sqrt(2 d).
  const auto dimensions = static_cast<double>(points.cols());
  const double furthest = dimensions + 4 * std::sqrt(2 * dimensions);
  fit(points, Numbers::Ones(points.rows()));
  for (int pass = 0; pass < 5 && usable_; ++pass)
    fit(points, furthest / whitened(points).rowwise().squaredNorm().array().max(furthest));
}

void PosteriorShape::fit(const Matrix& points, const Numbers& weights) {
  const Numbers shares = weights / weights.sum();
  mean_ = points.transpose() * shares.matrix();
  const Matrix offsets = shares.sqrt().matrix().asDiagonal() * (points.rowwise() - mean_.transpose());
  Matrix covariance = offsets.transpose() * offsets;
  const double trace = covariance.trace();
  covariance.diagonal().array() += 1e-8 * trace;
  const Eigen::LLT<Matrix> cholesky(covariance);
  factor_ = cholesky.matrixL();
  usable_ = trace > 0 && cholesky.info() == Eigen::Success && factor_.allFinite();
}

bool PosteriorShape::is_near_unit() const {
  if (!usable_) return false;
  const Vector variances =
      Eigen::SelfAdjointEigenSolver<Matrix>(factor_ * factor_.transpose(), Eigen::EigenvaluesOnly).eigenvalues();
  return variances.minCoeff() > 0.25 && variances.maxCoeff() < 4 && mean_.squaredNorm() < 1;
}

void PosteriorShape::move(PosteriorTuning& tuning) const {
  const Index size = mean_.size();
  const auto for_each_entry = [&](const auto& visit) {
    for (Index row = 0, i = 0; row < size; ++row) {
      for (Index column = 0; column <= row; ++column) visit(row, column, tuning.factor[i++]);
    }
  };
  Matrix earlier = Matrix::Zero(size, size);
  for_each_entry([&](Index row, Index column, double entry) { earlier(row, column) = entry; });
  const Vector shift = earlier * mean_;
  const Matrix product = earlier * factor_;
  for (Index row = 0; row < size; ++row) tuning.mean[row] += shift[row];
  for_each_entry([&](Index row, Index column, double& entry) { entry = product(row, column); });
}

Matrix PosteriorShape::whitened(const Matrix& points) const {
  return factor_.triangularView<Eigen::Lower>().solve((points.rowwise() - mean_.transpose()).transpose()).transpose();
}

std::vector<double> by_rows(const Matrix& matrix) {
  const Matrix turned = matrix.transpose();
  return {turned.data(), turned.data() + turned.size()};
}

}  // namespace mc::detail
