// Folding the warnings of many outputs and points into a few sentences.
#pragma once

#include <map>

#include "../plan/plan.hpp"

namespace mc::detail {

/// Says each reason once, naming the first few places where it arose.
class WarningList {
 public:
  explicit WarningList(const Sweep& sweep) : sweep_(sweep) {}

  /// `output` is empty for a reason that concerns the whole point.
  void add(const std::string& output, std::size_t point, const Warning& reason);

  /// In the order in which they first arose.
  void append_to(std::vector<Warning>& warnings) const;

 private:
  struct Places {
    std::vector<std::string> named;
    std::size_t count = 0;
  };

  const Sweep& sweep_;
  std::vector<Warning> reasons_;
  /// By the reason's sentence, since two of one code may differ in their figures.
  std::map<std::string, Places> places_;
};

}  // namespace mc::detail
