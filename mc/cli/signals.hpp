// How the program answers signals: those that ask it to stop, and those of a crash.
#pragma once

#include <atomic>
#include <thread>

namespace mc::detail {

/// From now on, a signal that asks the program to stop raises the flag that this returns. A second SIGINT ends it.
const std::atomic<bool>& catch_interrupts();
/// The signal that raised it, or 0.
int caught_signal();
void ignore_interrupts();

/// From now on, a crash prints where to look before it ends the process.
void explain_crashes();

/// A run stops between samples, so one that never returns would hold it for ever. When a run is slow to obey a signal
/// or its time limit, this says what it waits for; and after a second signal it ends the process.
class Watchdog {
 public:
  enum class Phase { preparing, sampling, saving };

  /// In seconds from now; 0 for none.
  explicit Watchdog(double time_limit);

  void enter(Phase phase) { phase_ = phase; }

 private:
  void watch(const std::stop_token& stop, double deadline);

  std::atomic<Phase> phase_ = Phase::preparing;
  std::jthread thread_;
};

}  // namespace mc::detail
