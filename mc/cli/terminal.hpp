// What a running simulation has to do with its terminal: the progress bar and the notes.
#pragma once

#include <string>

#include "../campaign.hpp"

namespace mc::detail {

/// One line on standard error, if that is a terminal.
class ProgressBar {
 public:
  explicit ProgressBar(bool wanted);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  [[nodiscard]] bool enabled() const { return enabled_; }
  /// Names the output whose estimate it shows.
  void follow(const std::string& output) { output_ = output; }
  void show(const Progress& progress);
  void clear();

 private:
  bool enabled_, drawn_ = false;
  std::string output_;
  /// Where this invocation began; a resumed run starts part of the way along.
  Progress first_;
  double last_drawn_ = 0;
};

/// Shows a run on standard error. `quiet` leaves out its notes.
Observer observer_on_terminal(ProgressBar& bar, bool quiet);

}  // namespace mc::detail
