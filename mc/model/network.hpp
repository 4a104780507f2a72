// A reaction network as data. A model that can give one has its config's network compiled, where there is a compiler.
#pragma once

#include <string>
#include <vector>

#include "../settings/description.hpp"

namespace mc::detail {

struct Network {
  struct Reaction {
    /// For each species, the molecules that the reaction needs, and what it does to their number.
    std::vector<int> consumed, change;
    /// Of mass action, and divided by the factorial of each `consumed`. A propensity formula takes its place.
    double rate = 0;
    std::string propensity;
  };

  std::vector<std::string> species;
  std::vector<double> initial;
  std::vector<Reaction> reactions;
  NamedNumbers constants;
  /// Each species is an output, with an element for each of these.
  std::vector<double> times;
};

}  // namespace mc::detail
