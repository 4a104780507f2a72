// Least squares of outputs on controls.
//
// With C the matrix of the controls' centred products, and c those of an output y with each control, the slopes are
// b = C^-1 c, and the squared residuals add up to y.y - c' C^-1 c. C is factored once, as L L' (Cholesky).
#pragma once

#include <functional>
#include <vector>

#include "../../rng/base/portability.hpp"

namespace mc::detail {

class Regression {
 public:
  /// Sums of products of centred columns. The controls are the columns from `first_control` on.
  using Product = std::function<double(u32, u32)>;

  /// A control that is constant, or that the earlier ones determine, gets a slope of 0.
  Regression(u32 first_control, u32 controls, Product product);

  [[nodiscard]] std::vector<double> slopes(u32 output) const;
  /// The sum of the squared residuals.
  [[nodiscard]] double residual(u32 output) const;
  /// x' C^-1 x, where C is the controls' matrix of products.
  [[nodiscard]] double leverage(const std::vector<double>& x) const;
  [[nodiscard]] u32 rank() const { return rank_; }

 private:
  /// Solves L y = x, where C = L L'.
  [[nodiscard]] std::vector<double> whiten(std::vector<double> x) const;
  [[nodiscard]] std::vector<double> products_with(u32 column) const;

  u32 first_control_, controls_, rank_ = 0;
  Product product_;
  /// The rows of L. A control that adds nothing has 0 on the diagonal.
  std::vector<std::vector<double>> factor_;
};

}  // namespace mc::detail
