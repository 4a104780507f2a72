// The factor that makes correlated normals from independent ones.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace mc::detail {

/// Rows of the lower triangle of L, where L L' is a matrix of correlations with `size` rows. `correlation(i, j)` is
/// asked for j < i. It is not pivoted, since draws depend on it; a variable that the earlier ones determine has a zero
/// on the diagonal. If the matrix is not positive semidefinite, the rows stop before the one that shows it.
std::vector<std::vector<double>> cholesky_factor(std::size_t size,
                                                 const std::function<double(std::size_t, std::size_t)>& correlation);

/// Why a matrix is not a symmetric one of this size, with ones on its diagonal; empty if it is.
std::string correlation_fault(const std::vector<std::vector<double>>& matrix, std::size_t size);

}  // namespace mc::detail
