// The pilot for an output that counts only where a score is 0 or less. A mixture starts from the design points, or
// follows the score down level by level, and is then fitted to the output. A population that was found without it says
// whether it covers the event, and where it does not.
#include <algorithm>
#include <optional>

#include "fitting.hpp"
#include "searches.hpp"

namespace mc::detail {
namespace {

/// The same Gaussian, with no direction much narrower than the standard normal; nothing if it is so already. A fit is
/// narrow across the event's edge, and weights beyond it would be heavy-tailed. Among very many dimensions, those that
/// narrow together must stay so, or no sample would reach the event.
std::optional<Gaussian> widened(Gaussian part) {
  constexpr double narrow = 0.75;
  if (part.correlated()) {
    const Eigen::SelfAdjointEigenSolver<Matrix> axes(part.covariance());
    if (axes.eigenvalues().minCoeff() > narrow) return {};
    part.set_covariance(axes.eigenvectors() * axes.eigenvalues().cwiseMax(1).asDiagonal() *
                        axes.eigenvectors().transpose());
    return part;
  }
  const Numbers variances = part.variances();
  const double usual = variances.size() > most_correlated ? ranked_value(variances, variances.size() / 2) : 1;
  if (variances.minCoeff() > narrow * usual) return {};
  part.set_covariance(variances.max(usual));
  return part;
}

/// Weights that leave fewer than 30 effective points, with the heaviest cut down until they do, or are equal.
Numbers tamed(const Numbers& weights) {
  constexpr Index least = 30;
  if (effective_size(weights) >= least) return weights;
  return weights.min(ranked_value(weights, weights.size() - std::min((weights > 0).count(), least)));
}

/// The lowest level below `last`, down to 0, at which the points that reach it are worth `wanted` effective ones. If
/// none is, that at which they are worth most; or `last`, if they are hardly any.
double next_target_level(const Batch& batch, double last, double wanted) {
  Rows order = rows_where(batch.size(), [&](Index i) { return batch.scores[i] < last && batch.weights[i] > 0; });
  std::ranges::stable_sort(order, {}, [&](Index i) { return batch.scores[i]; });
  double sum = 0, squares = 0, best = last, best_size = 3;
  for (std::size_t i = 0; i < order.size(); ++i) {
    const double weight = batch.weights[order[i]], level = std::max(batch.scores[order[i]], 0.0);
    sum += weight;
    squares += weight * weight;
    if (i + 1 < order.size() && batch.scores[order[i + 1]] <= level) continue;
    const double size = sum * sum / squares;
    if (size >= wanted) return level;
    if (size > best_size) {
      best = level;
      best_size = size;
    }
  }
  return best;
}

class RareEventSearch {
 public:
  explicit RareEventSearch(Prober& prober)
      : prober_(prober),
        round_(prober.part_of_budget(1.0 / 40)),
        population_size_(std::min(round_, std::max<Index>(2000, prober.part_of_budget(1.0 / 250)))) {}

  Found run() {
    const Batch plain = sample({});
    mixture_ = find_design_points(prober_);
    if (!mixture_.empty()) latest_ = sample(mixture_);
    if (effective_size(latest_.values * latest_.weights) < static_cast<double>(round_) / 50) {
      std::ranges::copy(follow_levels(plain), std::back_inserter(mixture_));
      latest_ = sample(mixture_);
    }
    if (!any_hit_) return {.any_hit = false, .doubted = true, .lowest_score = lowest_score_};

    for (int repairs = 0;; ++repairs) {
      settle();
      const Mixture proposal = defended(mixture_);
      const u64 before = prober_.spent();
      const Batch population = subset_population(prober_, population_size_);
      const Numbers ratios = population.values / estimate_of(latest_) * weights_under(proposal, population.points);
      // The share of the answer that lies where a sample would count over so many times the whole.
      const auto share_over = [&](double ratio) {
        return (ratios <= ratio).select(0, population.values).sum() / population.values.sum();
      };
      constexpr double negligible = 0.005, thin_ratio = unseen_ratio / 5;
      const bool may_repair = repairs < 2 && prober_.affords(4 * round_ + static_cast<Index>(prober_.spent() - before));
      if (!(share_over(thin_ratio) > negligible) || !may_repair) {
        const bool doubted = !(share_over(unseen_ratio) <= negligible);  // also if there is no population
        return {.fitted = mixture_, .proposal = proposal, .any_hit = true, .doubted = doubted};
      }
      cover(population, (ratios <= thin_ratio).select(0, population.values), share_over(thin_ratio));
      latest_ = sample(mixture_);
    }
  }

 private:
  /// Half of a narrow component's share goes to its widened twin. In few dimensions a very wide one looks everywhere,
  /// unless the model is not finite everywhere.
  [[nodiscard]] Mixture defended(Mixture mixture) const {
    if (mixture.empty()) return mixture;
    const Index size = prober_.dimensions();
    const double wide_share = size <= most_correlated && !prober_.met_nonfinite() ? 3.0 / 32 : 0;
    set_total_share(mixture, 1 - plain_share - wide_share, 0.1);
    Mixture all;
    if (wide_share > 0) {
      all.push_back(Gaussian::round(Vector::Zero(size), 3, wide_share));
      if (!mixture.front().correlated()) all.back().factor.setConstant(size, 1, 3);
    }
    for (Gaussian& part : mixture) {
      if (std::optional<Gaussian> twin = widened(part)) {
        part.share /= 2;
        twin->share = part.share;
        all.push_back(*twin);
      }
      all.push_back(part);
    }
    return all;
  }

  Batch sample(const Mixture& mixture) {
    Batch batch = prober_.sample(defended(mixture), round_);
    any_hit_ = any_hit_ || batch.hits() > 0;
    lowest_score_ = std::min(lowest_score_, batch.scores.minCoeff());
    return batch;
  }

  /// The cross-entropy method (Rubinstein, 1997), from a plain batch.
  Mixture follow_levels(Batch batch) {
    Mixture mixture{Gaussian::round(Vector::Zero(prober_.dimensions()), 1, 1)};
    for (double level = infinity;; batch = sample(mixture)) {
      level = next_target_level(batch, level, static_cast<double>(round_) / 20);
      const Numbers weights = (batch.scores <= level && batch.scores < infinity).select(batch.weights, 0);
      if ((weights > 0).any()) adapt(mixture, target_of(batch, tamed(weights), round_));
      if (level == 0 || !prober_.affords(round_, 0.55)) return mixture;
    }
  }

  /// Fits the output itself, twice over, and then drops the components that it does not need.
  void settle() {
    Target target;
    for (int pass = 0; pass < 2; ++pass) {
      const Numbers weights = latest_.values * latest_.weights;
      if ((weights > 0).any()) {
        target = target_of(latest_, tamed(weights), round_);
        adapt(mixture_, target);
      }
      latest_ = sample(mixture_);
    }
    const auto defend = [this](Mixture mixture) { return defended(std::move(mixture)); };
    if (target.weights.size() > 0) mixture_ = simplest(mixture_, target, latest_, defend, 1.1);
  }

  /// simplest() may have dropped them, and all of a mixture's components must be alike.
  void restore_correlations() {
    for (Gaussian& part : mixture_) {
      if (!part.correlated() && part.mean.size() <= most_correlated)
        part.factor = Matrix(part.factor.col(0).asDiagonal());
    }
  }

  /// Adds components for the points that have these weights. Those are of a few chains, and so say nothing of the
  /// width.
  void cover(const Batch& population, const Numbers& weights, double share) {
    Mixture more{Gaussian::round(Vector::Zero(prober_.dimensions()), 1, 1)};
    const Target target = target_of(population, weights, 200);
    // In many dimensions, too few of them are independent to show several clusters.
    if (prober_.dimensions() <= most_correlated) {
      adapt(more, target);
    } else {
      refit(more, target);
    }
    share = std::clamp(share, 0.2, 0.8);
    restore_correlations();
    set_total_share(mixture_, 1 - share);
    for (const Gaussian& part : more) mixture_.push_back(Gaussian::round(part.mean, 1, share * part.share));
  }

  Prober& prober_;
  Index round_, population_size_;
  Mixture mixture_;
  /// Drawn from the mixture, and not yet fitted to.
  Batch latest_;
  bool any_hit_ = false;
  double lowest_score_ = infinity;
};

}  // namespace

Found find_rare_event(Prober& prober) { return RareEventSearch(prober).run(); }

}  // namespace mc::detail
