// Eigen, as the pilots of importance sampling use it. Points are the rows of a matrix.
#pragma once

// Eigen would otherwise order its sums by this processor's vectors and caches, and round otherwise than the next one.
#define EIGEN_DONT_VECTORIZE
#define EIGEN_NO_CPUID
#define EIGEN_DEFAULT_L1_CACHE_SIZE (32 << 10)
#define EIGEN_DEFAULT_L2_CACHE_SIZE (256 << 10)
#define EIGEN_DEFAULT_L3_CACHE_SIZE (2 << 20)
// A program that links this library may have its own Eigen, built with other flags.
#define Eigen McsimEigen  // NOLINT(readability-identifier-naming)
#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <Eigen/Eigenvalues>
#include <vector>

namespace mc::detail {

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
using Numbers = Eigen::ArrayXd;
using Index = Eigen::Index;
using Rows = std::vector<Index>;

/// By mc::exp and mc::log, which are the same on every processor.
void exponentiate(double* numbers, Index count);
Numbers exp_of(Numbers x);
Numbers log_of(const Numbers& x);

/// Kish's (sum of w)^2 / (sum of w^2); 0 if there is no weight.
double effective_size(const Numbers& weights);

/// The value that `rank` others are below.
double ranked_value(Numbers x, Index rank);

/// The rows i for which holds(i).
template <class Holds>
Rows rows_where(Index count, const Holds& holds) {
  Rows rows;
  for (Index i = 0; i < count; ++i) {
    if (holds(i)) rows.push_back(i);
  }
  return rows;
}

}  // namespace mc::detail
