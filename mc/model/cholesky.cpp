#include "cholesky.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace mc::detail {

std::vector<std::vector<double>> cholesky_factor(std::size_t size,
                                                 const std::function<double(std::size_t, std::size_t)>& correlation) {
  std::vector<std::vector<double>> factor;
  for (std::size_t i = 0; i < size; ++i) {
    std::vector<double> row;
    for (std::size_t j = 0; j <= i; ++j) {
      const std::vector<double>& other = i == j ? row : factor[j];
      double rest = i == j ? 1 : correlation(i, j);
      for (std::size_t k = 0; k < j; ++k) rest -= row[k] * other[k];
      const double own_pivot = rest > 1e-12 ? std::sqrt(rest) : 0;
      const double pivot = i == j ? own_pivot : other[j];
      if (pivot == 0 && std::abs(rest) > (i == j ? 1e-10 : 1e-6)) return factor;
      row.push_back(pivot > 0 ? rest / pivot : 0);
    }
    factor.push_back(std::move(row));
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
