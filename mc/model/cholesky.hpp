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
/// A row's diagonal entry, from the matrix's and the rest of the row: the root of what that leaves, or 0 if it is too
/// little. Each caller rounds it in its own way, on which stored results depend.
using Pivot = std::function<double(double, const std::vector<double>&)>;

/// The rows of L, where L L' is a symmetric matrix with `size` rows, which may be singular. It is not pivoted, since
/// draws depend on it. A variable whose pivot is 0 gets a column of zeros.
LowerTriangle cholesky_factor(std::size_t size, const MatrixEntry& entry, const Pivot& pivot);

/// The same for correlations, which are asked for only below the diagonal. If their matrix is not positive
/// semidefinite, the rows stop before the one that shows it.
LowerTriangle correlation_factor(std::size_t size, const MatrixEntry& correlation);

/// Why a matrix is not a symmetric one of this size, with ones on its diagonal; empty if it is.
std::string correlation_fault(const std::vector<std::vector<double>>& matrix, std::size_t size);

}  // namespace mc::detail
