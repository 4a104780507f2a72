// An input of a formula or of mc.propagate, as sensitivity indices need to know it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace mc::detail {

struct DrawnInput {
  std::string name;
  /// The number of the draw that it is a function of, unless nothing uses it. Inputs that share a row share this.
  std::optional<std::uint32_t> draw{};
  /// If it is drawn for each term of a sum, it has all the draws from that one on, with any other such input.
  bool repeated = false;
  bool correlated = false;
  double sd = 0;
};

}  // namespace mc::detail
