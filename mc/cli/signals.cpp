#include "signals.hpp"

#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <mutex>
#include <utility>

#include "../run/run_loop.hpp"
#include "commands.hpp"

namespace mc::detail {
namespace {

/// What terminals and batch schedulers send before they kill.
constexpr int stop_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGXCPU};

// A signal handler can reach nothing else.
std::atomic<bool> interrupted = false;
std::atomic<int> first_signal = 0, second_signal = 0;
std::atomic<double> first_signal_time = infinity;

void on_signal(int number) {
  interrupted = true;
  if (int none = 0; first_signal.compare_exchange_strong(none, number)) {
    first_signal_time = seconds_now();
    return;
  }
  if (number == SIGINT) _exit(by_signal + number);
  // A scheduler and a launcher may both pass on one signal, and the kernel sends SIGXCPU every second.
  if (number != SIGXCPU && seconds_now() > first_signal_time + 0.5) second_signal = number;
}

std::string_view crash_text(int number) {
  switch (number) {
    case SIGFPE:
      return "error: a whole number was divided by zero. If the model is your own, check the divisors of its / and %\n";
    case SIGILL:
      return "error: an illegal instruction. If the model is your own, it may divide a whole number by zero, or have "
             "been built for another processor\n";
    case SIGBUS:
      return "error: a bus error. A program or a library may have been changed while it was running\n";
    default:
      return "error: a memory fault. If the model is your own, it may index past the end of an array; `mcsim replay` "
             "checks a model file's indices\n";
  }
}

void on_crash(int number) {
  // Several threads may crash at once. The first speaks, and then ends them all.
  static std::atomic_flag said;
  while (said.test_and_set()) pause();
  const std::string_view text = crash_text(number);
  std::ignore = write(STDERR_FILENO, text.data(), text.size());
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

const std::atomic<bool>& catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  for (const int number : stop_signals) {
    struct sigaction before {};
    sigaction(number, nullptr, &before);
    const bool under_nohup = number == SIGHUP && before.sa_handler == SIG_IGN;
    if (!under_nohup) sigaction(number, &action, nullptr);
  }
  return interrupted;
}

void ignore_interrupts() {
  for (const int number : stop_signals) std::signal(number, SIG_IGN);
}

int caught_signal() { return first_signal; }

void explain_crashes() {
  for (const int number : {SIGSEGV, SIGFPE, SIGILL, SIGBUS}) std::signal(number, on_crash);
}

Watchdog::Watchdog(double time_limit)
    : thread_([this, deadline = time_limit > 0 ? seconds_now() + time_limit : infinity](const std::stop_token& stop) {
        watch(stop, deadline);
      }) {}

void Watchdog::watch(const std::stop_token& stop, double deadline) {
  constexpr double patience_after_signal = 1, patience_after_limit = 3;
  const std::string waiting = "waiting for the model to finish a sample, in which it may be stuck. ";
  bool told_of_limit = false, told_of_signal = false;
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any woken;
  while (!woken.wait_for(lock, stop, std::chrono::milliseconds(100), [&] { return stop.stop_requested(); })) {
    if (phase_ == Phase::saving) continue;
    if (seconds_now() > first_signal_time + patience_after_signal) {
      if (!std::exchange(told_of_signal, true))
        tell("warning", waiting + "A second signal ends the run at its last checkpoint");
      if (second_signal != 0) _exit(by_signal + second_signal);
    } else if (seconds_now() > deadline + patience_after_limit && !std::exchange(told_of_limit, true)) {
      tell("warning", "the time limit has passed; " +
                          (phase_ == Phase::preparing
                               ? "waiting for the model to be compiled and prepared, and to give its first samples"
                               : waiting + "Two signals end the run at its last checkpoint"));
    }
  }
}

}  // namespace mc::detail
