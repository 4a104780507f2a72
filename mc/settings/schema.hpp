// The outputs that a model declares, and the limits on them.
#pragma once

#include "../../rng/base/error.hpp"
#include "../result.hpp"

namespace mc::detail {

inline constexpr std::size_t most_output_values = 10'000;

struct OutputInfo {
  std::string name, help;
  Output::Kind kind = Output::Kind::value;
  std::vector<Axis> axes{};
  /// Its first column, or its first tally bin.
  u32 first = 0;
  /// Of a derived output.
  std::string formula{};

  [[nodiscard]] std::size_t size() const {
    std::size_t elements = 1;
    for (const Axis& axis : axes) elements *= axis.values.size() - (kind == Output::Kind::tally ? 1 : 0);
    return elements;
  }
  bool operator==(const OutputInfo&) const = default;
};

}  // namespace mc::detail
