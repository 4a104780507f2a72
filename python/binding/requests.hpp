// What the package asks of the library. A request is a table, whose key `do` says what to do.
#pragma once

#include <atomic>
#include <mutex>

#include "../../mc/estimate/estimate.hpp"

namespace mc::detail {

/// One line of requests, and the run that they made or read. One thread at a time may ask; any other may watch or
/// interrupt it.
class Conversation {
 public:
  /// Throws what the library throws.
  Setting answer(const Setting& request);

  /// How the run stands, and what the library has said of it.
  Setting watch();
  void interrupt() { interrupt_ = true; }

 private:
  Setting run(const Setting& request);
  Setting replay(const Setting& request);
  Setting adopt(Run run);
  [[nodiscard]] Setting outline() const;
  [[nodiscard]] Setting text(const std::string& form);

  Run run_;
  Report report_;
  /// What the last answer lent to Python.
  std::string lent_;

  std::atomic<bool> interrupt_ = false;
  /// It guards the rest.
  std::mutex lock_;
  Progress progress_;
  bool saving_ = false;
  std::vector<std::string> notes_, troubles_;
};

}  // namespace mc::detail
