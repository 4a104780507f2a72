// Markov chains over a sample's normals. Each proposes z' = sqrt(1 - s^2) z + s e for a fresh normal e, which leaves
// the standard normal as it is in any number of dimensions (preconditioned Crank-Nicolson).
#include <algorithm>

#include "searches.hpp"

namespace mc::detail {
namespace {

/// Steps are tuned so that about this share of the moves is accepted.
constexpr double usual_acceptance = 0.35;

Batch propose(Prober& prober, const Batch& chains, const Numbers& steps) {
  Matrix points = prober.normals(chains.size());
  const Numbers kept = (1 - steps.square()).sqrt();
  for (Index i = 0; i < points.cols(); ++i)
    points.col(i) = kept * chains.points.col(i).array() + steps * points.col(i).array();
  return prober.evaluate(std::move(points));
}

/// Moves the chains for which `accepted` is 1.
void accept(Batch& chains, const Batch& proposed, const Numbers& accepted) {
  for (Index i = 0; i < chains.points.cols(); ++i)
    chains.points.col(i) = (accepted > 0).select(proposed.points.col(i), chains.points.col(i));
  chains.values = (accepted > 0).select(proposed.values, chains.values);
  chains.scores = (accepted > 0).select(proposed.scores, chains.scores);
}

/// The score that a tenth of them reach. Where scores tie, it is the highest that is below the last level; or that
/// level again, if none is.
double next_level(const Numbers& scores, double last) {
  const double level = ranked_value(scores, scores.size() / 10);
  if (level < last) return std::max(level, 0.0);
  const double below = (scores < last).select(scores, -infinity).maxCoeff();
  return below > -infinity ? std::max(below, 0.0) : last;
}

}  // namespace

Scouts send_scouts(Prober& prober, Batch starts, Index moves) {
  Scouts scouts{std::move(starts), {}};
  Batch& chains = scouts.ends;
  // A long first step would leave a narrow peak for a wide one.
  scouts.steps = Numbers::Constant(chains.size(), 0.02);
  for (Index move = 0; move < moves; ++move) {
    const Batch proposed = propose(prober, chains, scouts.steps);
    // Metropolis's rule, with exp(-e) for the uniform.
    const Numbers accepted =
        (proposed.values > chains.values * exp_of(-prober.exponentials(chains.size()))).cast<double>();
    accept(chains, proposed, accepted);
    scouts.steps = (scouts.steps * exp_of(0.5 * (accepted - usual_acceptance))).min(1);
  }
  return scouts;
}

Batch subset_population(Prober& prober, Index size) {
  constexpr Index moves = 10;
  const Index count = size / moves;
  if (!prober.affords(size)) return {};
  Batch population = prober.evaluate(prober.normals(count * moves));
  double level = infinity, step = 0.6;
  while (level > 0) {
    level = next_level(population.scores, level);
    if (!prober.affords(size) || level == infinity) return {};
    const Rows reached = rows_where(population.size(), [&](Index i) { return population.scores[i] <= level; });
    Rows seeds(count);
    for (Index i = 0; i < count; ++i) seeds[i] = reached[i * reached.size() / count];
    Batch chains = population.rows(seeds);
    for (Index move = 0; move < moves; ++move) {
      const Batch proposed = propose(prober, chains, Numbers::Constant(count, step));
      const Numbers accepted = (proposed.scores <= level).cast<double>();
      accept(chains, proposed, accepted);
      step = std::min(step * mc::exp(accepted.mean() - usual_acceptance), 1.0);
      population.points.middleRows(move * count, count) = chains.points;
      population.values.segment(move * count, count) = chains.values;
      population.scores.segment(move * count, count) = chains.scores;
    }
  }
  return population;
}

}  // namespace mc::detail
