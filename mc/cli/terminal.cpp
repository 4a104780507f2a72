#include "terminal.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "../format/text_output.hpp"
#include "commands.hpp"

namespace mc::detail {

ProgressBar::ProgressBar(bool wanted) : enabled_(wanted && isatty(STDERR_FILENO) != 0) {}

void ProgressBar::show(const Progress& progress) {
  if (first_.seconds == 0) first_ = progress;
  const double elapsed = progress.seconds - first_.seconds;
  if (elapsed < last_drawn_ + 0.1) return;
  last_drawn_ = elapsed;

  constexpr int bar_width = 20;
  std::string line;
  for (int i = 0; i < bar_width; ++i) line += i < progress.fraction * bar_width ? "█" : "░";
  line += fmt::format(" {:3.0f}%  {} left  ", 100 * progress.fraction,
                      duration_text(elapsed * (1 - progress.fraction) / (progress.fraction - first_.fraction)));
  if (progress.samples == 0) {
    line += "warming up";
  } else {
    line += fmt::format("{:.3g}/s  {} {}", static_cast<double>(progress.samples - first_.samples) / elapsed, output_,
                        with_error(progress.mean, progress.error));
  }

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
