// Which values an output can take, as far as the pilot saw. A histogram alone cannot tell where in a bin they lie.
#pragma once

#include <vector>

#include "../../rng/base/portability.hpp"

namespace mc::detail {

/// A value that has a probability of its own, such as a claim of 0 or a cap.
struct Atom {
  double value = 0;
  /// The pilot's samples that had it; and those in the same bin of the histogram that were less, and greater.
  u32 count = 0, below = 0, above = 0;
};

struct Support {
  /// The pilot's finite samples; 0 if nothing is known.
  u32 samples = 0;
  /// If they were all whole numbers, their greatest common divisor; otherwise 0.
  double step = 0;
  /// In rising order.
  std::vector<Atom> atoms{};
};

}  // namespace mc::detail
