#include "training.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "../../rng/base/error.hpp"
#include "searches.hpp"

namespace mc::detail {
namespace {

/// A normal of mean m and variance v is (m^2 + v - 1 - log v) / 2 from a standard one, by Kullback and Leibler's
/// divergence. A draw's share is its part of those, over the components. For a design point it is FORM's alpha^2.
std::vector<Influence> influences_of(const Mixture& fitted, Index dimensions) {
  constexpr std::size_t most_kept = 20;
  Numbers divergence = Numbers::Zero(dimensions), shift = divergence;
  for (const Gaussian& part : fitted) {
    const Numbers variances = part.variances();
    divergence += part.share * (part.mean.array().square() + variances - 1 - log_of(variances));
    shift += part.share * part.mean.array();
  }
  const double total = divergence.sum();
  std::vector<Influence> influences;
  for (u32 draw = 0; total > 0 && draw < dimensions; ++draw)
    influences.push_back({draw, divergence[draw] / total, shift[draw]});
  std::ranges::stable_sort(influences, std::greater(), &Influence::share);
  influences.resize(std::min(influences.size(), most_kept));
  return influences;
}

u64 usual_budget(const TrainingTask& task) {
  if (!task.score) return task.dimensions <= most_correlated ? 160'000 : 300'000;
  return std::min<u64>(100'000 + 400 * u64{task.dimensions}, 500'000);
}

[[noreturn]] void refuse_empty(const TrainingTask& task, const Found& found, u64 spent) {
  const std::string what = fmt::format("was 0 in all of the pilot's {} evaluations{}, so there is nothing to train on",
                                       fmt::group_digits(spent), task.where);
  if (!task.score) {
    throw InputError("importance.output",
                     what + "; for a rare event give a `score`, an output that falls to 0 as the event comes nearer");
  }
  if (found.lowest_score <= 0)
    throw InputError("importance.output",
                     what + ", though the score reached 0; it must be 0 or less where the output counts");
  throw InputError("importance.output",
                   fmt::format("{}; the score fell no lower than {:.4g}. It must keep falling towards the event, and "
                               "be 0 or less there; a very rare one needs a larger `pilot`",
                               what, found.lowest_score));
}

}  // namespace

std::optional<Training> train(const TrainingTask& task) {
  Prober prober(task, task.budget > 0 ? task.budget : usual_budget(task));
  try {
    const Found found = task.score ? find_rare_event(prober) : find_peaks(prober);
    if (!found.any_hit) refuse_empty(task, found, prober.spent());
    Training training{.proposal = as_proposal(found.proposal, task.dimensions),
                      .doubted = found.doubted,
                      .influences = influences_of(found.fitted, task.dimensions)};
    for (const Gaussian& part : found.fitted) {
      if (part.share > 0.01)
        training.highest_shift = std::max(training.highest_shift, prober.highest_uniform_at(part.mean));
    }
    training.evaluations = prober.spent();
    prober.judge_outputs(training);
    return training;
  } catch (const PilotStopped&) {
    return {};
  }
}

}  // namespace mc::detail
