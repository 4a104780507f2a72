// The pilot for an output f that has no score. A mixture follows |f|^b times the standard normal while b is raised from
// 0 to 1. Chains then climb f from the plain samples that lie on no known peak's slopes, to find any that it lost.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "../../rng/special_functions.hpp"
#include "fitting.hpp"
#include "searches.hpp"

namespace mc::detail {
namespace {

/// Gives each component a wider twin, with this part of its share. In many dimensions a twin that was much wider would
/// never come near.
Mixture with_twins(Mixture mixture, double twins_share, double least_share) {
  set_total_share(mixture, 1, least_share);
  Mixture twins = mixture;
  for (Gaussian& twin : twins)
    twin.factor *= std::sqrt(1 + std::min(2.0, 4 / std::sqrt(static_cast<double>(twin.mean.size()))));
  set_total_share(twins, twins_share);
  set_total_share(mixture, 1 - plain_share - twins_share);
  twins.insert(twins.end(), mixture.begin(), mixture.end());
  return twins;
}

/// While training, more is spent on looking around, and on small components.
Mixture for_exploring(Mixture mixture) { return with_twins(std::move(mixture), 7.0 / 32, 0.3); }
Mixture for_sampling(Mixture mixture) { return with_twins(std::move(mixture), 3.0 / 32, 0.02); }

/// Each point's least squared distance to a component, in that one's own standard deviations. With `as_uniforms`, it is
/// measured in the uniforms that the normals stand for, which is how a peak under a uniform prior falls off.
Numbers least_distances(const Mixture& mixture, Matrix points, bool as_uniforms) {
  if (as_uniforms) points = points.unaryExpr(&uniform_of_normal);
  Numbers least = Numbers::Constant(points.rows(), infinity);
  for (const Gaussian& part : mixture) {
    Vector centre = part.mean, scales = Vector::Ones(centre.size());
    if (as_uniforms) {
      centre = part.mean.unaryExpr(&uniform_of_normal);
      scales = exp_of(part.mean.array().square() / 2);
    }
    const Matrix apart = (points.rowwise() - centre.transpose()) * scales.asDiagonal(), inverse = part.inverse();
    const Matrix standard =
        part.correlated() ? Matrix(apart * inverse.transpose()) : Matrix(apart * inverse.col(0).asDiagonal());
    least = least.min(standard.rowwise().squaredNorm().array());
  }
  return least;
}

/// A batch's weights for the density |f|^power.
class Tempering {
 public:
  explicit Tempering(const Batch& batch)
      : weights_((batch.values > 0).select(batch.weights, 0)),
        logs_((batch.values > 0).select(log_of(batch.values / batch.values.maxCoeff()).max(-1500), 0)) {}

  [[nodiscard]] Numbers weights(double power) const { return weights_ * exp_of((power * logs_).max(-300)); }

  /// The highest, from `power` up to 1, that leaves so many effective points, or half of those at `power`.
  [[nodiscard]] double next_power(double power, double size) const {
    const double wanted = std::min(size, effective_size(weights(power)) / 2);
    if (effective_size(weights(1)) >= wanted) return 1;
    double low = std::max(power, 1e-4), high = 1;
    for (int halving = 0; halving < 7; ++halving) {
      const double middle = std::sqrt(low * high);
      if (effective_size(weights(middle)) >= wanted) {
        low = middle;
      } else {
        high = middle;
      }
    }
    return low;
  }

 private:
  Numbers weights_, logs_;
};

class PeakSearch {
 public:
  explicit PeakSearch(Prober& prober)
      : prober_(prober),
        round_(prober.part_of_budget(1.0 / 40)),
        mixture_{Gaussian::round(Vector::Zero(prober.dimensions()), 1, 1)} {}

  Found run() {
    const Batch plain = sample_plainly();
    if (plain.size() == 0) return {};
    const bool tempered = temper(plain);
    train(round_, round_ / 2);
    const Batch scouts = scout(plain);
    train(round_, round_ / 2);
    train(2 * round_, 2 * round_);
    const Batch unseen = prober_.sample(for_exploring(mixture_), 2 * round_);
    if (unseen.hits() == 0 || latest_.hits() == 0)
      return {.fitted = mixture_, .proposal = for_sampling(mixture_), .any_hit = true, .doubted = true};
    mixture_ = simplest(mixture_, target_, unseen, for_sampling, 1.01);

    latest_.add_hits(unseen);
    const Target all = target_of(latest_, latest_.values * latest_.weights, 4 * round_);
    for (int step = 0; step < (mixture_.size() > 1 ? 3 : 1); ++step) refit(mixture_, all);
    const Mixture proposal = for_sampling(mixture_);
    const double answer = estimate_of(latest_);
    const Numbers ratios = all.values / answer * weights_under(proposal, all.points);
    const bool no_spike = std::max(scouts.values.maxCoeff(), all.values.maxCoeff()) < 100 * answer;
    if (no_spike && plain_does_as_well(plain, (ratios * all.weights).sum())) return {.any_hit = true};

    const double worst = (scouts.values / answer * weights_under(proposal, scouts.points)).maxCoeff();
    // A few hits can easily miss a whole region.
    const bool doubted = !tempered || plain.size() < 30 || worst > unseen_ratio;
    return {.fitted = mixture_, .proposal = proposal, .any_hit = true, .doubted = doubted};
  }

 private:
  /// Returns those at which the output is not 0. If that is rare, it takes more.
  Batch sample_plainly() {
    // The more there are, the smaller the slopes that one lands on. In many dimensions no number would be enough.
    const int usual = prober_.dimensions() > most_correlated ? 2 : 10;
    Batch plain;
    for (int rounds = 0; rounds < usual || (rounds < 20 && plain.size() < 50); ++rounds)
      plain.add_hits(prober_.sample({}, round_));
    return plain;
  }

  /// Returns whether the power reached 1 while there was budget for the rest.
  bool temper(Batch batch) {
    const Index for_the_rest = batch.size() + 12 * round_;
    // Many dimensions take more steps, and each fit has fewer numbers to find in each dimension.
    const Index size = prober_.dimensions() > most_correlated ? round_ / 4 : round_ * 2 / 3;
    for (double power = 0;;) {
      if (batch.hits() > 0) {
        const Tempering tempering(batch);
        power = tempering.next_power(power, 0.15 * static_cast<double>(size));
        adapt(mixture_, target_of(batch, tempering.weights(power), size / 2));
        answer_ = estimate_of(batch);
      }
      if (power == 1 || !prober_.affords(size + for_the_rest)) return power == 1;
      batch = prober_.sample(for_exploring(mixture_), size);
    }
  }

  /// Draws so many, and fits the output itself to at most so many of them.
  void train(Index count, Index fitted) {
    Batch batch = prober_.sample(for_exploring(mixture_), count);
    if (batch.hits() == 0) return;
    latest_ = std::move(batch);
    answer_ = estimate_of(latest_);
    target_ = target_of(latest_, latest_.values * latest_.weights, fitted);
    adapt(mixture_, target_);
  }

  /// As columns.
  [[nodiscard]] Matrix component_means() const {
    Matrix means(prober_.dimensions(), mixture_.size());
    for (Index c = 0; c < means.cols(); ++c) means.col(c) = mixture_[c].mean;
    return means;
  }

  /// From each point to each mean, squared, and less the point's own square.
  static Matrix distances_to(const Matrix& means, const Matrix& points) {
    return (-2 * points * means).rowwise() + means.colwise().squaredNorm();
  }

  /// For each of the points, whether the output is lower half way to the nearest component.
  Numbers beyond_a_valley(const Batch& batch) {
    const Matrix means = component_means(), distances = distances_to(means, batch.points);
    Rows nearest(batch.size());
    for (Index i = 0; i < batch.size(); ++i) distances.row(i).minCoeff(&nearest[i]);
    const Batch between = prober_.evaluate((batch.points + means(Eigen::indexing::all, nearest).transpose()) / 2);
    return (between.values < batch.values).cast<double>();
  }

  /// At most so many of the points, from which the output falls on a short step towards the nearest component. While
  /// those are too many, the next nearest are tried too. Of the rest, it takes the highest.
  Rows off_known_slopes(const Batch& plain, Index most) {
    const Matrix means = component_means();
    Matrix distances = distances_to(means, plain.points);
    Rows left(plain.size());
    std::iota(left.begin(), left.end(), 0);
    const u64 limit = prober_.spent() + plain.size() + round_;
    for (Index tried = 0; tried < means.cols() && std::ssize(left) > most && prober_.spent() + left.size() <= limit;
         ++tried) {
      Rows nearest(left.size());
      for (std::size_t i = 0; i < left.size(); ++i) {
        distances.row(left[i]).minCoeff(&nearest[i]);
        distances(left[i], nearest[i]) = infinity;
      }
      Matrix nearer =
          0.99 * plain.points(left, Eigen::indexing::all) + 0.01 * means(Eigen::indexing::all, nearest).transpose();
      const Numbers stepped = prober_.evaluate(std::move(nearer)).values;
      Index place = 0;
      std::erase_if(left, [&](Index i) { return stepped[place++] >= plain.values[i]; });
    }
    std::ranges::stable_sort(left, std::greater(), [&](Index i) { return plain.values[i]; });
    left.resize(std::min(std::ssize(left), most));
    return left;
  }

  /// So many of the points, at which the output has fallen least for their distance from the known peaks. In many
  /// dimensions a step towards any peak raises the output on the slopes of all, and only this tells them apart.
  [[nodiscard]] Rows highest_for_their_distance(const Batch& plain, Index count, bool as_uniforms) const {
    const double top = latest_.size() > 0 ? latest_.values.maxCoeff() : plain.values.maxCoeff();
    const Numbers falls =
        (mc::log(top) - log_of(plain.values)) / (1 + least_distances(mixture_, plain.points, as_uniforms));
    Rows order = rows_where(plain.size(), [&](Index i) { return std::isfinite(falls[i]); });
    const auto last = order.begin() + std::min(count, std::ssize(order));
    std::ranges::partial_sort(order, last, {}, [&](Index i) { return std::pair(falls[i], i); });
    return {order.begin(), last};
  }

  /// Returns where the scouts ended, with a value of 0 for those that were still on their way up a known peak. Any
  /// other that the mixture does not cover gets a component, as wide as its steps.
  Batch scout(const Batch& plain) {
    constexpr double uncovered_ratio = 8;
    constexpr std::size_t most_peaks = 32;
    const Index count = std::min(plain.size(), std::max<Index>(round_ / 32, 16));
    Rows starts = off_known_slopes(plain, count * 5 / 8);
    for (const bool as_uniforms : {false, true})
      std::ranges::copy(highest_for_their_distance(plain, count / 8, as_uniforms), std::back_inserter(starts));
    for (Index i = 0; std::ssize(starts) < count; ++i) starts.push_back(i);
    Scouts scouts = send_scouts(prober_, plain.rows(starts), std::min<Index>(4 * round_ / count, 400));
    scouts.ends.values *= beyond_a_valley(scouts.ends);
    Numbers sizes = scouts.ends.values / answer_;
    while (mixture_.size() < most_peaks) {
      const Numbers ratios = sizes * weights_under(for_exploring(mixture_), scouts.ends.points);
      Index worst = 0;
      if (!(ratios.maxCoeff(&worst) > uncovered_ratio)) break;
      const double sd = std::min(scouts.steps[worst] * std::sqrt(static_cast<double>(prober_.dimensions())), 1.0);
      mixture_.push_back(Gaussian::round(scouts.ends.points.row(worst), sd, 0.05));
      sizes[worst] = 0;  // no scout gets two components
    }
    return scouts.ends;
  }

  /// Weights have a variance of their own, which an output that is nearly flat does better without.
  static bool plain_does_as_well(const Batch& plain, double mean_square) {
    const double size = effective_size(plain.values);
    return plain.drawn / size <= std::max(mean_square, 1.01) && size > plain.drawn / 4;
  }

  Prober& prober_;
  /// The evaluations in one round of sampling, which is the unit that the budget is shared out in.
  Index round_;
  Mixture mixture_;
  /// The last batch that was trained on, its target, and its estimate.
  Batch latest_;
  Target target_;
  double answer_ = 0;
};

}  // namespace

Found find_peaks(Prober& prober) { return PeakSearch(prober).run(); }

}  // namespace mc::detail
