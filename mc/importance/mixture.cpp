#include "mixture.hpp"

#include <algorithm>
#include <cmath>

#include "proposal_table.hpp"

namespace mc::detail {

Gaussian Gaussian::round(const Vector& mean, double sd, double share) {
  const Index size = mean.size();
  if (size > most_correlated) return {share, mean, Matrix::Constant(size, 1, sd)};
  return {share, mean, sd * Matrix::Identity(size, size)};
}

Matrix Gaussian::covariance() const {
  if (correlated()) return factor * factor.transpose();
  return factor.cwiseAbs2();
}

void Gaussian::set_covariance(const Matrix& covariance) {
  // Narrower than this, the normals would be mostly rounding.
  constexpr double least_sd = 1e-12;
  if (!covariance.allFinite()) return;
  if (covariance.cols() == 1) {
    factor = covariance.cwiseSqrt().cwiseMax(least_sd);
    return;
  }
  const Eigen::LLT<Matrix> cholesky(covariance);
  if (cholesky.info() == Eigen::Success && cholesky.matrixLLT().diagonal().minCoeff() > least_sd)
    factor = cholesky.matrixL();
}

double Gaussian::log_volume() const {
  return log_of(correlated() ? Numbers(factor.diagonal()) : Numbers(factor)).sum();
}

Matrix Gaussian::inverse() const {
  if (!correlated()) return factor.cwiseInverse();
  return factor.triangularView<Eigen::Lower>().solve(Matrix::Identity(factor.rows(), factor.rows()));
}

void set_total_share(Mixture& mixture, double total, double least) {
  const auto sum_of_shares = [&] {
    double sum = 0;
    for (const Gaussian& part : mixture) sum += part.share;
    return sum;
  };
  const double floor = least * sum_of_shares() / static_cast<double>(mixture.size());
  for (Gaussian& part : mixture) part.share = std::max(part.share, floor);
  const double scale = total / sum_of_shares();
  for (Gaussian& part : mixture) part.share *= scale;
}

// log(share) - log det L + (|z|^2 - |L^-1 (z - mean)|^2) / 2.
Matrix log_ratios(const Mixture& mixture, const Matrix& points) {
  Numbers lengths = Numbers::Zero(points.rows()), whitened(points.rows()), distances(points.rows());
  for (Index row = 0; row < points.cols(); ++row) lengths += points.col(row).array().square();
  Matrix ratios(points.rows(), mixture.size());
  for (Index c = 0; c < ratios.cols(); ++c) {
    const Gaussian& part = mixture[c];
    const Matrix inverse = part.inverse();
    distances.setZero();
    for (Index row = 0; row < points.cols(); ++row) {
      if (part.correlated()) {
        whitened = points.leftCols(row + 1) * inverse.row(row).head(row + 1).transpose();
        distances += (whitened - inverse.row(row).dot(part.mean)).square();
      } else {
        distances += ((points.col(row).array() - part.mean[row]) * inverse(row, 0)).square();
      }
    }
    ratios.col(c) = mc::log(part.share) - part.log_volume() + (lengths - distances) / 2;
  }
  return ratios;
}

// 1 / (the plain share + the sum of the components' ratios).
Numbers weights_under(const Mixture& mixture, const Matrix& points) {
  Matrix ratios = log_ratios(mixture, points);
  exponentiate(ratios.data(), ratios.size());
  Numbers density = Numbers::Ones(points.rows());
  for (const Gaussian& part : mixture) density -= part.share;
  for (Index c = 0; c < ratios.cols(); ++c) density += ratios.col(c).array();
  return density.inverse();
}

void draw_from(const Mixture& mixture, Matrix& normals) {
  double share_so_far = 0;
  Index first = 0;
  for (const Gaussian& part : mixture) {
    share_so_far += part.share;
    const auto end = static_cast<Index>(std::round(share_so_far * static_cast<double>(normals.rows())));
    auto own = normals.middleRows(first, end - first);
    if (part.correlated()) {
      own = own * part.factor.transpose();
    } else {
      own.array().rowwise() *= part.factor.col(0).transpose().array();
    }
    own.rowwise() += part.mean.transpose();
    first = end;
  }
}

Proposal as_proposal(const Mixture& mixture, Index dimensions) {
  constexpr double steps = 1024;
  Proposal proposal{low_half(dimensions), !mixture.empty() && mixture.front().correlated()};
  double excess = plain_share - 1;
  for (const Gaussian& part : mixture) {
    proposal.shares.push_back(std::max(std::round(part.share * steps), 1.0) / steps);
    excess += proposal.shares.back();
    proposal.means.insert(proposal.means.end(), part.mean.begin(), part.mean.end());
    for (Index row = 0; row < dimensions; ++row) {
      for (Index column = 0; column <= (part.correlated() ? row : 0); ++column)
        proposal.factors.push_back(part.factor(row, column));
    }
  }
  // The largest share makes up for the rounding, a step at a time.
  for (; !mixture.empty() && excess != 0; excess -= std::copysign(1 / steps, excess))
    *std::ranges::max_element(proposal.shares) -= std::copysign(1 / steps, excess);
  return proposal;
}

std::vector<double> proposal_table(const Proposal& proposal) {
  const ComponentLayout layout = proposal.layout();
  const Index size = proposal.dimensions;
  std::vector<double> table;
  double share_so_far = 0;
  const auto add_triangle = [&](const Matrix& triangle) {
    for (Index row = 0; row < size; ++row) {
      for (Index column = 0; column <= (proposal.correlated ? row : 0); ++column)
        table.push_back(triangle(row, column));
    }
  };
  const auto add = [&](const Gaussian& part) {
    const Matrix inverse = part.inverse();
    const Vector whitened = part.correlated() ? Vector(inverse * part.mean) : Vector(inverse.cwiseProduct(part.mean));
    share_so_far += part.share;
    table.insert(table.end(), {share_so_far, mc::log(part.share) - part.log_volume()});
    table.insert(table.end(), part.mean.begin(), part.mean.end());
    add_triangle(part.factor);
    table.insert(table.end(), whitened.begin(), whitened.end());
    add_triangle(inverse);
  };

  Gaussian part{proposal.plain_share(), Vector::Zero(size), Matrix::Ones(size, 1)};
  if (proposal.correlated) part.factor.setIdentity(size, size);
  add(part);
  for (std::size_t c = 0; c < proposal.shares.size(); ++c) {
    part.share = proposal.shares[c];
    for (u32 row = 0; row < size; ++row) {
      part.mean[row] = proposal.means[c * size + row];
      for (u32 column = layout.first_column(row); column <= row; ++column) {
        part.factor(row, proposal.correlated ? column : 0) =
            proposal.factors[c * layout.triangle() + layout.entry(row, column)];
      }
    }
    add(part);
  }
  return table;
}

}  // namespace mc::detail
