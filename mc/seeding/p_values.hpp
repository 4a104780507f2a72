// Two-sided p-values that stay honest far out in the tails.
#pragma once

#include <span>
#include <vector>

#include "../../rng/base/portability.hpp"

namespace mc::detail {

/// Of so many heads in tosses of a fair coin.
double coin_p(double heads, double tosses);
/// One tail of a Poisson count: at least, or at most, so many.
double poisson_at_least(double count, double mean);
double poisson_at_most(double count, double mean);
/// Of the correlation of `pairs` pairs of uniforms that may share members.
double correlation_p(double correlation, double pairs);

struct Fit {
  double p = 1;
  bool too_even = false;
};
/// Of counts in cells with these probabilities, or with equal ones if none are given.
Fit fit_p(std::span<const double> counts, std::span<const double> probabilities = {});

double chi_square_p(double statistic, double degrees);
/// Of the ratio of two sample variances with the same degrees of freedom.
double variance_ratio_p(double ratio, double degrees);
double student_p(double t, double degrees);

}  // namespace mc::detail
