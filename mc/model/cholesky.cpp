#include "cholesky.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace mc::detail {
namespace {

/// An entry, less what the first so many columns of two rows of the factor give it.
double unexplained(double entry, const std::vector<double>& a, const std::vector<double>& b, std::size_t columns) {
  for (std::size_t k = 0; k < columns; ++k) entry -= a[k] * b[k];
  return entry;
}

}  // namespace

LowerTriangle cholesky_factor(std::size_t size, const MatrixEntry& entry, const Pivot& pivot) {
  LowerTriangle factor;
  for (std::size_t i = 0; i < size; ++i) {
    std::vector<double> row;
    for (std::size_t j = 0; j < i; ++j) {
      const double rest = unexplained(entry(i, j), row, factor[j], j);
      row.push_back(factor[j][j] > 0 ? rest / factor[j][j] : 0);
    }
    row.push_back(pivot(entry(i, i), row));
    factor.push_back(std::move(row));
  }
  return factor;
}

LowerTriangle correlation_factor(std::size_t size, const MatrixEntry& correlation) {
  const auto entry = [&](std::size_t i, std::size_t j) { return i == j ? 1 : correlation(i, j); };
  LowerTriangle factor = cholesky_factor(size, entry, [](double own, const std::vector<double>& row) {
    const double rest = unexplained(own, row, row, row.size());
    // The root by way of a quotient, as every other entry is made: draws depend on its last bit.
    return rest > 1e-12 ? rest / std::sqrt(rest) : 0;
  });
  // Where a pivot is 0, the earlier columns must explain every entry of its own.
  for (std::size_t i = 0; i < factor.size(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      if (factor[j][j] > 0 || std::abs(unexplained(entry(i, j), factor[i], factor[j], j)) <= (i == j ? 1e-10 : 1e-6))
        continue;
      factor.resize(i);
      return factor;
    }
  }
  return factor;
}

std::string correlation_fault(const std::vector<std::vector<double>>& matrix, std::size_t size) {
  if (matrix.size() != size || std::ranges::any_of(matrix, [&](const auto& row) { return row.size() != size; }))
    return fmt::format("must have {0} rows of {0} numbers", size);
  // A matrix that was computed is off by rounding.
  constexpr double rounding = 1e-9;
  for (std::size_t i = 0; i < size; ++i) {
    if (!(std::abs(matrix[i][i] - 1) <= rounding))
      return fmt::format("must have ones on its diagonal, but [{0}][{0}] is {1}", i, matrix[i][i]);
    for (std::size_t j = 0; j < i; ++j) {
      if (std::abs(matrix[i][j] - matrix[j][i]) <= rounding) continue;
      return fmt::format("must be symmetric, but [{0}][{1}] is {2} and [{1}][{0}] is {3}", i, j, matrix[i][j],
                         matrix[j][i]);
    }
  }
  return "";
}

}  // namespace mc::detail
