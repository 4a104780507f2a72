#include "regression.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <numeric>

#include "../model/cholesky.hpp"

namespace mc::detail {
namespace {

double squared_length(const std::vector<double>& x) { return std::inner_product(x.begin(), x.end(), x.begin(), 0.0); }

}  // namespace

Regression::Regression(u32 first_control, u32 controls, Product product)
    : first_control_(first_control), controls_(controls), product_(std::move(product)) {
  const auto entry = [&](std::size_t i, std::size_t j) {
    return product_(first_control + low_half(i), first_control + low_half(j));
  };
  factor_ = cholesky_factor(controls, entry, [](double own, const std::vector<double>& row) {
    // What is left of the control's squares after regressing it on the earlier ones.
    const double rest = own - squared_length(row);
    return rest > 1e-10 * own && std::isfinite(rest) ? std::sqrt(rest) : 0;
  });
  for (const std::vector<double>& row : factor_) rank_ += row.back() > 0 ? 1 : 0;
}

std::vector<double> Regression::products_with(u32 column) const {
  std::vector<double> products;
  products.reserve(controls_);
  for (u32 i = 0; i < controls_; ++i) products.push_back(product_(column, first_control_ + i));
  return products;
}

std::vector<double> Regression::whiten(std::vector<double> x) const {
  assert(x.size() <= factor_.size());
  for (std::size_t row = 0; row < x.size(); ++row) {
    for (std::size_t i = 0; i < row; ++i) x[row] -= factor_[row][i] * x[i];
    x[row] = factor_[row][row] > 0 ? x[row] / factor_[row][row] : 0;
  }
  return x;
}

std::vector<double> Regression::slopes(u32 output) const {
  std::vector<double> x = whiten(products_with(output));
  // Solves L' b = L^-1 c, from the last row up.
  for (std::size_t row = controls_; row-- > 0;) {
    for (std::size_t i = row + 1; i < controls_; ++i) x[row] -= factor_[i][row] * x[i];
    x[row] = factor_[row][row] > 0 ? x[row] / factor_[row][row] : 0;
  }
  return x;
}

double Regression::residual(u32 output) const {
  return std::max(product_(output, output) - leverage(products_with(output)), 0.0);
}

double Regression::leverage(const std::vector<double>& x) const { return squared_length(whiten(x)); }

}  // namespace mc::detail
