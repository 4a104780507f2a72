// Mixtures of Gaussians over the standard normals behind a sample's draws.
#pragma once

#include "../plan/weighting.hpp"
#include "algebra.hpp"

namespace mc::detail {

/// Up to so many dimensions, a Gaussian has a full covariance. Beyond, a pilot could not estimate one.
inline constexpr Index most_correlated = 16;
/// Every trained proposal leaves this share to plain sampling, so that no weight is over its inverse.
inline constexpr double plain_share = 1.0 / 32;

struct Gaussian {
  double share = 1;
  Vector mean;
  /// The lower triangular L of the covariance L L'; or, as one column, only the standard deviations.
  Matrix factor;

  /// With this standard deviation in every direction.
  static Gaussian round(const Vector& mean, double sd, double share);

  [[nodiscard]] bool correlated() const { return factor.cols() > 1; }
  /// In the shape of the factor.
  [[nodiscard]] Matrix covariance() const;
  /// One that is not positive definite is ignored.
  void set_covariance(const Matrix& covariance);
  [[nodiscard]] Vector variances() const { return factor.rowwise().squaredNorm(); }
  /// log det L.
  [[nodiscard]] double log_volume() const;
  /// L^-1, in the shape of the factor.
  [[nodiscard]] Matrix inverse() const;
};

/// A fitted one has shares that add up to 1. In one that is drawn from, plain sampling has the rest.
using Mixture = std::vector<Gaussian>;

/// Scales the shares so that they add up to `total`, once each is raised to `least` times the mean one.
void set_total_share(Mixture& mixture, double total, double least = 0);

/// log(share times density, over the standard normal's density), as [point][component].
Matrix log_ratios(const Mixture& mixture, const Matrix& points);

/// The standard normal's density over that of a mixture that is drawn from.
Numbers weights_under(const Mixture& mixture, const Matrix& points);

/// Turns standard normals into draws. Each component gets its share of the rows, and the last are left plain.
void draw_from(const Mixture& mixture, Matrix& normals);

/// Its shares are rounded to multiples of 1/1024, so that Sobol points give each component exactly its own.
Proposal as_proposal(const Mixture& mixture, Index dimensions);

}  // namespace mc::detail
