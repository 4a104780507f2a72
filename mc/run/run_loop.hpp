// Takes a run forward in slices of about a tenth of a second, until its samples, its goal or its time is reached.
#pragma once

#include <atomic>

#include "../../rng/base/error.hpp"
#include "../pilot/point_pilot.hpp"
#include "schedule.hpp"

namespace mc::detail {

/// Who watches a run, and what they need of it.
struct Supervision {
  /// Called after each slice. Return false to stop.
  std::function<bool(const Progress&)> progress{};
  /// May be raised from a signal handler. The slice in hand is then dropped.
  const std::atomic<bool>* interrupt = nullptr;
  /// Keep what a result file needs: a convergence history, and a short last stream apart. Both cost extra launches.
  bool for_file = false;
  /// Called between slices, when the run is whole.
  std::function<void()> between_slices{};
  /// What preparing the run took of its time limit.
  double seconds_spent = 0;
  /// Called after each step of the pilot, with the share of it that is done; and once the plan is complete.
  std::function<void(double)> piloting{};
  std::function<void()> before_sampling{};

  [[nodiscard]] const std::atomic<bool>& cancel() const { return interrupt != nullptr ? *interrupt : never; }
};

/// On a steady clock, in seconds.
double seconds_now();

/// Carries on from whatever `run` holds, and sets its stop_reason. The job must be loaded in the executor. It takes one
/// slice even if the deadline has passed, so that resuming always gets somewhere. At each check of a goal that is not
/// met it asks `is_futile`, and stops as if interrupted if that says so.
void take_slices(Run& run, const Schedule& schedule, const Job& job, Executor& executor, const Supervision& supervision,
                 double deadline, const std::function<bool()>& is_futile);

/// Takes the pilot's steps, each of about a tenth of a second if it is `watched`, until `proceed` returns false after
/// one or `cancel` is raised.
void pace_pilot(PointPilot& pilot, bool watched, const std::atomic<bool>& cancel, const std::function<bool()>& proceed);

/// A sample that was NaN or infinite, under on_nonfinite = "stop".
class NonfiniteSample : public Error {
 public:
  NonfiniteSample(const std::string& message, u64 index, std::size_t at, u32 raised)
      : Error(message), sample(index), point(at), fault(raised) {}
  u64 sample;
  std::size_t point;
  /// One that this sample or another raised at that point, or 0.
  u32 fault;
};

/// Some sample raised a fault, in a plan whose faults stop it.
class RaisedFault : public Error {
 public:
  RaisedFault(const std::string& message, u32 raised, std::size_t at) : Error(message), fault(raised), point(at) {}
  u32 fault;
  std::size_t point;
};

}  // namespace mc::detail
