#include "terminal.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>

#include "../format/text_output.hpp"
#include "commands.hpp"

namespace mc::detail {
namespace {

// A signal handler can reach nothing else.
std::atomic<bool> interrupted = false;
std::atomic<int> first_signal = 0;

void on_signal(int number) {
  // Schedulers may send SIGTERM more than once, and the result should still be saved.
  int none = 0;
  if (!first_signal.compare_exchange_strong(none, number) && number == SIGINT) _exit(by_signal + number);
  interrupted = true;
}

}  // namespace

const std::atomic<bool>& catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  return interrupted;
}

void ignore_interrupts() {
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGTERM, SIG_IGN);
}

void explain_crashes() {
  struct sigaction action {};
  action.sa_handler = [](int number) {
    constexpr std::string_view text =
        "error: a memory fault. If the model is your own, it may index past the end of an array; `mcsim replay` checks "
        "a model file's indices\n";
    std::ignore = write(STDERR_FILENO, text.data(), text.size());
    std::raise(number);
  };
  action.sa_flags = static_cast<int>(SA_RESETHAND);
  sigaction(SIGSEGV, &action, nullptr);
}

int caught_signal() { return first_signal; }

ProgressBar::ProgressBar(bool wanted) : enabled_(wanted && isatty(STDERR_FILENO) != 0) {}

void ProgressBar::show(const Progress& progress) {
  if (first_.seconds == 0) first_ = progress;
  const double elapsed = progress.seconds - first_.seconds;
  if (elapsed < last_drawn_ + 0.1) return;
  last_drawn_ = elapsed;

  constexpr int bar_width = 20;
  std::string line;
  for (int i = 0; i < bar_width; ++i) line += i < progress.fraction * bar_width ? "█" : "░";
  line += fmt::format(" {:3.0f}%  {} left  {:.3g}/s", 100 * progress.fraction,
                      duration_text(elapsed * (1 - progress.fraction) / (progress.fraction - first_.fraction)),
                      static_cast<double>(progress.samples - first_.samples) / elapsed);
  if (progress.samples > 0) line += fmt::format("  {} {}", output_, with_error(progress.mean, progress.error));

  winsize size{};
  const int columns = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
  std::fputs(fmt::format("\r{:.{}}\033[K", line, columns - 1).c_str(), stderr);
  drawn_ = true;
}

void ProgressBar::clear() {
  if (drawn_) std::fputs("\r\033[K", stderr);
  drawn_ = false;
}

Observer observer_on_terminal(ProgressBar& bar, bool quiet) {
  Observer observer;
  // Without a bar, no estimates are made between slices.
  if (bar.enabled()) {
    observer.progress = [&bar](const Progress& progress) {
      bar.show(progress);
      return true;
    };
  }
  observer.note = [quiet](const std::string& text) {
    if (!quiet) tell("note", text);
  };
  observer.trouble = [&bar](const std::string& text) {
    bar.clear();
    tell("warning", text);
  };
  return observer;
}

}  // namespace mc::detail
