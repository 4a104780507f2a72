#include "fitting.hpp"

#include <algorithm>
#include <cmath>

namespace mc::detail {
namespace {

/// Splitting makes up to so many components, and joining then leaves so many.
constexpr std::size_t most_components = 12, kept_components = 9;

/// Each point's weight, shared among the components as they account for it: [point][component].
Matrix shared_weights(const Mixture& mixture, const Target& target) {
  if (mixture.size() == 1) return target.weights.matrix();
  Matrix parts = log_ratios(mixture, target.points);
  Numbers greatest = parts.col(0), sum = Numbers::Zero(parts.rows());
  for (Index c = 1; c < parts.cols(); ++c) greatest = greatest.max(parts.col(c).array());
  // Products of smaller numbers would be subnormal, which is slow.
  for (Index c = 0; c < parts.cols(); ++c) parts.col(c) = (parts.col(c).array() - greatest).max(-100);
  exponentiate(parts.data(), parts.size());
  for (Index c = 0; c < parts.cols(); ++c) sum += parts.col(c).array();
  parts.array().colwise() *= target.weights / sum;
  return parts;
}

/// Estimates of many parameters, less what is likely to be noise.
struct Shrunk {
  Numbers values;
  /// The mean square by which they differed from the guess, in errors, without what they share and what stands out.
  double misfit;
};

/// Draws the estimates towards a guess, as James and Stein did: all the way, if their errors explain the differences. A
/// difference that they all share is kept, and so is one that stands out.
Shrunk shrunk(const Numbers& estimates, const Numbers& guess, const Numbers& errors) {
  constexpr double outstanding = 3.5;
  const auto count = static_cast<double>(estimates.size());
  Numbers differences = (estimates - guess) / errors;
  const double median = ranked_value(differences, differences.size() / 2);
  if (std::abs(median) > 2.5 / std::sqrt(count)) differences -= median;
  const auto ordinary = differences.abs() < outstanding;
  const double misfit = differences.abs().min(outstanding).square().mean();
  const double spread = ordinary.select(differences.square(), 0).sum() / static_cast<double>(ordinary.count());
  const double noise = std::min(1.0, (1 + std::sqrt(2 / count)) / spread);
  return {estimates - ordinary.select(noise * differences * errors, 0), misfit};
}

/// The guess is the last estimates, or else that all are alike, whichever fits better.
Numbers denoised(const Numbers& estimates, const Numbers& last, const Numbers& errors) {
  if (estimates.size() <= most_correlated) return estimates;
  const Shrunk by_last = shrunk(estimates, last, errors);
  const Shrunk alike = shrunk(estimates, Numbers::Zero(estimates.size()), errors);
  return alike.misfit < by_last.misfit ? alike.values : by_last.values;
}

/// `weights` add up to 1, and are worth `size` points.
void refit_one(Gaussian& part, const Matrix& points, const Numbers& weights, double size) {
  const Vector mean = points.transpose() * weights.matrix();
  if (part.correlated()) {
    // The old covariance counts as so many points.
    const auto old_size = static_cast<double>(points.cols() + 2);
    const Matrix scaled = (points.rowwise() - mean.transpose()).array().colwise() * weights.sqrt();
    Matrix covariance = old_size * part.covariance();
    for (Index row = 0; row < points.cols(); ++row) {
      for (Index column = 0; column <= row; ++column)
        covariance(row, column) += size * scaled.col(row).dot(scaled.col(column));
    }
    part.mean = mean;
    part.set_covariance(covariance / (size + old_size));
    return;
  }
  const Numbers old = part.variances();
  Numbers variances(points.cols());
  for (Index i = 0; i < points.cols(); ++i) variances[i] = (weights * (points.col(i).array() - mean[i]).square()).sum();
  // The old variances count as four points, and the mean takes one.
  variances = (size * variances + 4 * old) / (size + 3);
  variances = exp_of(denoised(log_of(variances), log_of(old), Numbers::Constant(old.size(), std::sqrt(2 / size))));
  part.set_covariance(variances);
  part.mean = denoised(mean, part.mean, (variances / size).sqrt());
}

/// The direction in which a component's points spread most, as long as their standard deviation along it. Without
/// correlations there is none unless they spread well beyond the component itself.
std::optional<Vector> longest_axis(const Gaussian& part, const Matrix& points, const Numbers& weights) {
  if (part.correlated()) {
    const Eigen::SelfAdjointEigenSolver<Matrix> axes(part.covariance());
    return axes.eigenvectors().rightCols(1) * std::sqrt(axes.eigenvalues().maxCoeff());
  }
  Numbers sds = part.factor;
  if (points.cols() == 1) return sds;
  // By the power method, in units of the component's own standard deviations. In many dimensions chance alone gives a
  // long axis, so it is found from every other point, and measured on the rest.
  Numbers finding = weights;
  for (Index i = 0; i < finding.size(); i += 2) finding[i] = 0;
  const Numbers measuring = weights - finding;
  const Vector mean = points.transpose() * weights.matrix();
  const auto along = [&](const Vector& axis) -> Numbers {
    const Vector direction = axis.array() / sds;
    return (points * direction).array() - direction.dot(mean);
  };
  Vector axis = (points.row(0).transpose() - mean).array() / sds;
  for (int step = 0; step < 6; ++step) {
    const Vector pulls = along(axis) * finding;
    axis = ((points.transpose() * pulls - pulls.sum() * mean).array() / sds).matrix().normalized();
  }
  const double variance = (along(axis).square() * measuring).sum() / measuring.sum();
  if (!(variance > 1.1 + 4 * std::sqrt(2 / effective_size(measuring)))) return {};
  return axis.array() * sds * std::sqrt(variance);
}

/// Splits those of the widest first. Returns whether it split any.
bool split(Mixture& mixture, const Target& target) {
  if (mixture.size() >= most_components) return false;
  std::ranges::stable_sort(mixture, std::greater(),
                           [](const Gaussian& part) { return mc::log(part.share) + part.log_volume(); });
  const Matrix weights = shared_weights(mixture, target);
  const auto least_size = static_cast<double>(10 * std::min(target.points.cols(), most_correlated) + 20);
  for (Index c = 0; c < weights.cols() && mixture.size() < most_components; ++c) {
    const double size = effective_size(weights.col(c));
    if (size < least_size) continue;
    Gaussian& part = mixture[c];
    const std::optional<Vector> axis = longest_axis(part, target.points, weights.col(c) / weights.col(c).sum());
    if (!axis) continue;
    // Together the halves keep the mean, and with correlations the covariance.
    const Vector offset = 0.7 * *axis;
    if (part.correlated()) part.set_covariance(part.covariance() - offset * offset.transpose());
    part.share /= 2;
    Gaussian other = part;
    part.mean += offset;
    other.mean -= offset;
    mixture.push_back(std::move(other));
  }
  return std::ssize(mixture) > weights.cols();
}

/// The Gaussian with the moments of two.
Gaussian joined(const Gaussian& a, const Gaussian& b) {
  const double share = a.share + b.share, part = a.share / share;
  const Vector apart = a.mean - b.mean;
  const Matrix between = a.correlated() ? Matrix(apart * apart.transpose()) : Matrix(apart.cwiseAbs2());
  Gaussian both{share, b.mean + part * apart, a.factor};
  both.set_covariance(part * a.covariance() + (1 - part) * (b.covariance() + part * between));
  return both;
}

/// Joins the pairs that lose the least, by Runnalls's bound (2007) on the divergence. Each share is taken as `least` at
/// least, so that a small component on a peak of its own is kept.
void join_down_to(Mixture& mixture, std::size_t size, double least) {
  const auto loss = [&](Index i, Index j) {
    Gaussian a = mixture[i], b = mixture[j];
    a.share = std::max(a.share, least);
    b.share = std::max(b.share, least);
    return (a.share + b.share) * joined(a, b).log_volume() - a.share * a.log_volume() - b.share * b.log_volume();
  };
  if (mixture.size() <= size) return;
  const Index count = std::ssize(mixture);
  Matrix losses = Matrix::Constant(count, count, infinity);
  for (Index i = 0; i < count; ++i) {
    for (Index j = 0; j < i; ++j) losses(i, j) = loss(i, j);
  }
  for (std::size_t left = mixture.size(); left > size; --left) {
    Index gone = 0, kept = 0;
    losses.minCoeff(&gone, &kept);
    mixture[kept] = joined(mixture[kept], mixture[gone]);
    mixture[gone].share = 0;
    losses.row(gone).setConstant(infinity);
    losses.col(gone).setConstant(infinity);
    for (Index other = 0; other < count; ++other) {
      if (other != kept && mixture[other].share > 0)
        losses(std::max(other, kept), std::min(other, kept)) = loss(other, kept);
    }
  }
  std::erase_if(mixture, [](const Gaussian& part) { return part.share == 0; });
}

/// How a proposal would do, from points that stand for the output's own density. A ratio is what a sample would count,
/// over the answer.
struct Merit {
  /// The mean ratio, which is 1 + the relative variance; and the greatest.
  double mean_square, worst;
};

Merit merit_of(const Mixture& proposal, const Target& target, double answer) {
  const Numbers ratios = target.values / answer * weights_under(proposal, target.points);
  return {(ratios * target.weights).sum(), ratios.maxCoeff()};
}

}  // namespace

// A point lighter than the threshold is kept with a probability in proportion to its weight, and then has that of the
// threshold. The choice is systematic, so it takes no random number.
Target target_of(const Batch& batch, const Numbers& weights, Index most) {
  const Numbers shares = weights / weights.sum();
  const double threshold = 1 / static_cast<double>(most);
  double owed = threshold / 2;
  const Rows kept = rows_where(batch.size(), [&](Index i) {
    if (shares[i] >= threshold) return true;
    owed += shares[i];
    if (owed < threshold) return false;
    owed -= threshold;
    return true;
  });
  const Numbers raised = shares(kept).max(threshold);
  return {batch.points(kept, Eigen::indexing::all), raised / raised.sum(), batch.values(kept)};
}

void refit(Mixture& mixture, const Target& target) {
  const Matrix weights = shared_weights(mixture, target);
  for (Index c = 0; c < weights.cols(); ++c) {
    const double share = weights.col(c).sum();
    // One that accounts for next to nothing stays where it is, and may yet be of use.
    mixture[c].share = std::max(share, 1e-9);
    if (share > 1e-9) refit_one(mixture[c], target.points, weights.col(c) / share, effective_size(weights.col(c)));
  }
}

void adapt(Mixture& mixture, const Target& target) {
  const std::size_t kept = std::max(mixture.size(), kept_components);
  refit(mixture, target);
  while (split(mixture, target)) {
    refit(mixture, target);
    refit(mixture, target);
  }
  join_down_to(mixture, kept, 0.02);
}

Mixture simplest(Mixture mixture, const Target& fitted_to, const Batch& unseen, const Defence& defend, double slack) {
  if (unseen.hits() == 0) return mixture;
  const Target test = target_of(unseen, unseen.values * unseen.weights, 4000);
  const double answer = estimate_of(unseen);
  Merit best = merit_of(defend(mixture), test, answer);
  // A small part of the answer hardly shows in the mean square when it is left out, but it does in the worst ratio.
  const double worst_allowed = std::max(2 * best.worst, 10 * best.mean_square);
  Mixture chosen = mixture;
  const auto serves = [&](const Mixture& candidate) {
    const Merit merit = merit_of(defend(candidate), test, answer);
    if (!(merit.mean_square <= slack * best.mean_square && merit.worst <= worst_allowed)) return false;
    best.mean_square = std::min(best.mean_square, merit.mean_square);
    chosen = candidate;
    return true;
  };
  for (int failures = 0; mixture.size() > 1 && failures < 2;) {
    join_down_to(mixture, mixture.size() * 3 / 4, 1e-3);
    refit(mixture, fitted_to);
    failures = serves(mixture) ? 0 : failures + 1;
  }
  mixture = chosen;
  for (Gaussian& part : mixture) part.factor = Matrix(part.variances().cwiseSqrt());
  if (chosen.front().correlated()) serves(mixture);
  return chosen;
}

}  // namespace mc::detail
