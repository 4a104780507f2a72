// A reaction network as data. A model that can give one has its config's network compiled, where there is a compiler.
#pragma once

#include <string>
#include <vector>

#include "setup.hpp"
#include "timed_network.hpp"

namespace mc::detail {

struct Network {
  struct Reaction {
    /// For each species, the molecules that the reaction needs, and what it does to their number.
    std::vector<int> consumed, change;
    /// Of mass action, and divided by the factorial of each `consumed`. A propensity formula takes its place.
    double rate = 0;
    std::string propensity;
    /// Down to this, a negative value of that formula is taken for rounding.
    double least = 0;
    /// Where the config has it.
    std::string key{};
  };
  struct Event {
    std::string when;
    /// The number of each species that it sets, and its new value.
    std::vector<std::pair<std::size_t, std::string>> set;
  };

  std::vector<std::string> species;
  std::vector<double> initial;
  std::vector<Reaction> reactions;
  NamedNumbers constants;
  /// Each species is an output, with an element for each of these.
  std::vector<double> times;

  std::vector<Event> events{};
  std::string stop_when{};
  /// So many of the last species are really constants that events set. They are not outputs.
  std::size_t settable_constants = 0;
  /// Whether a propensity depends on time, and whether a condition does.
  bool varies = false, watches_time = false;

  /// Whether it needs the steps of timed_network.hpp.
  [[nodiscard]] bool timed() const { return varies || !events.empty() || !stop_when.empty(); }
  [[nodiscard]] std::size_t counted_species() const { return species.size() - settable_constants; }

  /// The variables of its formulas: the species, and then the time, unless its name is taken.
  [[nodiscard]] std::vector<std::string> variables() const {
    std::vector<std::string> names = species;
    bool taken = std::find(names.begin(), names.end(), "time") != names.end();
    for (const auto& constant : constants) taken = taken || constant.first == "time";
    names.emplace_back(taken ? "(time)" : "time");
    return names;
  }

  /// One of its formulas, with the constants as numbers. A refusal names `parameter`.
  [[nodiscard]] std::vector<Instruction> parse(const std::string& parameter, const std::string& text,
                                               Setup& setup) const {
    return setup.declarer_.parse(parameter, text, variables(), constants);
  }
};

}  // namespace mc::detail
