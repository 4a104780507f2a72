// The outputs that a model declares, and the limits on them.
#pragma once

#include "../../rng/base/error.hpp"
#include "../result.hpp"

namespace mc::detail {

inline constexpr std::size_t most_output_values = 10'000;

/// Whether an output's axes are the edges of bins: it is a tally, or is derived from tallies bin by bin.
template <class AnyOutput>
bool binned(const AnyOutput& output) {
  return output.kind != Output::Kind::value && !output.axes.empty();
}

struct OutputInfo {
  std::string name, help;
  Output::Kind kind = Output::Kind::value;
  std::vector<Axis> axes{};
  /// Its first column, or its first tally bin.
  u32 first = 0;
  /// Of a derived output.
  std::string formula{};
  /// Of a tally: whether each bin's weight is divided by its size.
  bool per_size = false;

  [[nodiscard]] std::size_t size() const {
    std::size_t elements = 1;
    for (const Axis& axis : axes) elements *= axis.values.size() - (binned(*this) ? 1 : 0);
    return elements;
  }
  bool operator==(const OutputInfo&) const = default;
};

}  // namespace mc::detail
