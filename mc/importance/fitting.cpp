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

/// Changes of many parameters, each measured with this standard error, less what is likely to be noise. One that stands
/// out is kept. The others are drawn to their median, as James and Stein did: all the way if noise explains them.
Numbers shrunk(const Numbers& changes, double error) {
  const auto count = static_cast<double>(changes.size());
  const double median = ranked_value(changes, changes.size() / 2);
  const double centre = std::abs(median) > 2.5 * error / std::sqrt(count) ? median : 0;
  const Numbers deviations = changes - centre;
  const auto ordinary = deviations.abs() < 3.5 * error;
  const double spread = ordinary.select(deviations.square(), 0).sum() / static_cast<double>(ordinary.count());
  const double trust = std::max(0.0, 1 - error * error * (1 + std::sqrt(2 / count)) / spread);
  return centre + ordinary.select(trust * deviations, deviations);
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
  const Numbers old_sds = part.factor;
  Numbers variances(points.cols());
  for (Index i = 0; i < points.cols(); ++i) variances[i] = (weights * (points.col(i).array() - mean[i]).square()).sum();
  // The old variances count as four points.
  const Numbers growth = (size * variances / old_sds.square() + 4) / (size + 3);
  const bool many = points.cols() > most_correlated;
  const Numbers log_growth = many ? shrunk(log_of(growth), std::sqrt(2 / size)) : log_of(growth);
  part.set_covariance(old_sds.square() * exp_of(log_growth));
  const Numbers sds = part.factor, moves = (mean - part.mean).array() / sds;
  part.mean.array() += sds * (many ? shrunk(moves, 1 / std::sqrt(size)) : moves);
}

/// The direction in which a component's points spread most, as long as their standard deviation along it. Without
/// correlations there is none unless that is more than chance gives (Marchenko and Pastur's edge).
std::optional<Vector> longest_axis(const Gaussian& part, const Matrix& points, const Numbers& weights, double size) {
  if (part.correlated()) {
    const Eigen::SelfAdjointEigenSolver<Matrix> axes(part.covariance());
    return axes.eigenvectors().rightCols(1) * std::sqrt(axes.eigenvalues().maxCoeff());
  }
  // By the power method, in units of the component's own standard deviations.
  const Numbers sds = part.factor;
  Vector axis = (points.row(0).transpose() - part.mean).array() / sds;
  double variance = 0;
  for (int step = 0; step < 8; ++step) {
    const Vector direction = axis.normalized().array() / sds;
    const Vector along = ((points * direction).array() - direction.dot(part.mean)) * weights;
    axis = (points.transpose() * along - along.sum() * part.mean).array() / sds;
    variance = axis.norm();
  }
  const double edge = 1 + std::sqrt(static_cast<double>(points.cols()) / size);
  if (points.cols() > 1 && !(variance > 1.5 * edge * edge)) return {};
  return axis.normalized().array() * sds * std::sqrt(variance);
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
    const std::optional<Vector> axis = longest_axis(part, target.points, weights.col(c) / weights.col(c).sum(), size);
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
