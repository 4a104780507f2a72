// Takes a run forward in slices of about a tenth of a second, until its samples, its goal or its time is reached.
#pragma once

#include <atomic>

#include "../plan/run.hpp"

namespace mc::detail {

struct Supervision {
  /// May be raised from a signal handler. The slice in hand is then dropped.
  const std::atomic<bool>* interrupt = nullptr;
  /// Keep a convergence history, and a short last stream apart. Both cost extra launches.
  bool for_file = false;
  /// Called between slices, when the run is whole.
  std::function<void()> after_slice{};
  /// What preparing the run took of its time limit.
  double seconds_spent = 0;
};

/// Carries on from whatever `run` holds. Its job must be loaded in the executor.
void advance(Run& run, const Job& job, Executor& executor, const Supervision& supervision);

/// A sample that was NaN or infinite, under on_nonfinite = "stop".
class NonfiniteSample : public Error {
 public:
  NonfiniteSample(const std::string& message, u64 index, std::size_t at) : Error(message), sample(index), point(at) {}
  u64 sample;
  std::size_t point;
};

/// The seconds that the rest of a run would take, from timing a little of it. Nothing is kept.
double estimate_seconds(const Run& run, const Job& job, Executor& executor);

}  // namespace mc::detail
