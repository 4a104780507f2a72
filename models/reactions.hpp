#pragma once

#include "reaction_interpreter.hpp"
#include "reaction_network.hpp"

namespace mc::models {

template <class Real>
struct Reactions {
  NamedNumbers species{{"X", 100}}, constants;
  std::vector<Reaction> reactions{{"X -> 2 X", 0.1}, {"X ->", 0.11}};
  std::vector<double> times{1, 10, 25, 50};
  std::vector<ReactionEvent> events{};
  std::string stop_when{};

  void describe(Description& d) {
    d.summary("a network of chemical reactions, simulated exactly");
    d.parameter("species", species, "molecules at time 0; each is an output", between(0, 1e15));
    d.parameter("reactions", reactions, "each has an equation, and a mass-action rate or a propensity formula");
    d.parameter("constants", constants, "for propensities to use");
    d.parameter("times", times, "at which to count, in rising order", non_negative);
    d.added_later();
    d.parameter("events", events, R"(such as { when = "time >= 25", set = { X = "50" } })");
    d.parameter("stop_when", stop_when, "a condition that ends a history");
  }

  using Sampler = ReactionInterpreter<Real>;

  /// The parameters, read and checked. With this, a config's network is compiled, and the Sampler is its fallback.
  [[nodiscard]] detail::Network network(Setup& setup) const {
    NetworkReader reader(species, constants, times, setup);
    reader.add_events(events);
    reader.add_stop(stop_when);
    for (std::size_t i = 0; i < reactions.size(); ++i)
      reader.add_reaction(reactions[i], "reactions[" + std::to_string(i) + "]");
    return reader.network;
  }

  Sampler prepare(Setup& setup) const { return Sampler::of(network(setup), setup); }
};

}  // namespace mc::models
