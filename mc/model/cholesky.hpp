// Cholesky's factor, which makes correlated normals from independent ones, and solves for the slopes of controls.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace mc::detail {

using LowerTriangle = std::vector<std::vector<double>>;
/// It is asked for (i, j) with j <= i.
using MatrixEntry = std::function<double(std::size_t, std::size_t)>;

/// The rows of L, where L L' is a symmetric matrix with `size` rows, which may be singular. It is not pivoted, since
/// draws depend on it. A variable gets a column of zeros if the earlier ones leave at most `least_pivot` of its
/// variance.
LowerTriangle cholesky_factor(std::size_t size, const MatrixEntry& entry, double least_pivot);

/// The same for correlations, which are asked for only below the diagonal. If their matrix is not positive
/// semidefinite, the rows stop before the one that shows it.
LowerTriangle correlation_factor(std::size_t size, const MatrixEntry& correlation);

/// Why a matrix is not a symmetric one of this size, with ones on its diagonal; empty if it is.
std::string correlation_fault(const std::vector<std::vector<double>>& matrix, std::size_t size);

}  // namespace mc::detail
