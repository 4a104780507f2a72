// The pilot of importance sampling at one sweep point. docs/importance.md describes it to users.
#pragma once

#include <optional>

#include "../../kernels/work/executor.hpp"
#include "../plan/weighting.hpp"

namespace mc::detail {

struct TrainingTask {
  /// It has one point, whose sampler is steered in so many dimensions, and is loaded in the executor.
  const Job& job;
  Executor& executor;
  const std::atomic<bool>& cancel;
  u32 dimensions;
  /// How many output values the model has; the one to train for; and for a rare event, its score.
  u32 values, output;
  std::optional<u32> score;
  /// The most evaluations, or 0 for the usual number; and the run's seed.
  u64 budget, seed;
  /// As Sweep::at(), for messages.
  std::string where;
};

/// Returns nothing if it was cancelled. Throws InputError if it never finds the output other than 0.
std::optional<Training> train(const TrainingTask& task);

}  // namespace mc::detail
