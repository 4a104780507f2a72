#pragma once

#include <cmath>
#include <functional>

#include "reaction_equation.hpp"

namespace mc::models {

struct Reaction {
  std::string equation;
  double rate = 0;
  std::string propensity{};

  void describe(Description& d) {
    d.parameter("equation", equation, "such as \"2 P -> P2\"; either side may be empty");
    d.parameter("rate", rate, "of mass action: 2 P reacts at rate * P * (P - 1) / 2", non_negative);
    d.parameter("propensity", propensity, "a formula of the species and constants, in place of rate");
  }
};

/// Gillespie's direct method. Counts and times are double in either precision.
template <class Real>
struct Reactions {
  NamedNumbers species{{"X", 100}}, constants;
  std::vector<Reaction> reactions{{"X -> 2 X", 0.1}, {"X ->", 0.11}};
  std::vector<double> times{1, 10, 25, 50};

  void describe(Description& d) {
    d.summary("a network of chemical reactions, simulated exactly");
    d.parameter("species", species, "molecules at time 0; each is an output", between(0, 1e15));
    d.parameter("reactions", reactions, "each has an equation, and a mass-action rate or a propensity formula");
    d.parameter("constants", constants, "for propensities to use");
    d.parameter("times", times, "at which to count, in rising order", non_negative);
  }

  /// A species' part in a reaction.
  struct Term {
    int species, consumed, change;
  };
  struct Channel {
    int first_term, end_term;
    double rate;
    Formula formula;
  };
  struct Clock {
    double time;
    unsigned next;
  };

  struct Sampler {
    Array<Channel> channels;
    Array<Term> terms;
    Array<double> initial, times;
    Array<Outputs> outputs;
    Scratch<double> counts, running_total;

    MC_HD Clock start(auto& s) const {
      for (unsigned i = 0; i < initial.size(); ++i) s.scratch(counts)[i] = initial[i];
      return {0, 0};
    }

    MC_HD bool step(Clock& clock, auto& s) const {
      const auto count = s.scratch(counts), up_to = s.scratch(running_total);
      double total = 0;
      for (unsigned i = 0; i < channels.size(); ++i) up_to[i] = total += propensity(channels[i], count);
      // A negative or infinite propensity makes the sample NaN.
      const bool sound = total < HUGE_VAL;
      clock.time += s.exponential() / total;
      for (; clock.next < times.size() && (!sound || times[clock.next] < clock.time); ++clock.next) {
        for (unsigned i = 0; i < outputs.size(); ++i) s.set(outputs[i], clock.next, Real(sound ? count[i] : NAN));
      }
      if (clock.next == times.size()) return false;
      const double pick = s.uniform() * total;
      unsigned chosen = 0;
      while (up_to[chosen] < pick) ++chosen;
      for (int i = channels[chosen].first_term; i < channels[chosen].end_term; ++i)
        count[terms[i].species] += terms[i].change;
      return true;
    }

    /// A history that was cut off keeps its last counts.
    MC_HD void measure(const Clock& clock, auto& s) const {
      for (unsigned time = clock.next; time < times.size(); ++time) {
        for (unsigned i = 0; i < outputs.size(); ++i) s.set(outputs[i], time, Real(s.scratch(counts)[i]));
      }
    }

    [[nodiscard]] MC_HD double propensity(const Channel& channel, const auto& count) const {
      double product = channel.rate;
      for (int i = channel.first_term; i < channel.end_term; ++i) {
        const double present = count[terms[i].species];
        if (present < terms[i].consumed) return 0;
        for (int taken = 0; taken < terms[i].consumed; ++taken) product *= present - taken;
      }
      if (!channel.formula.empty()) product = channel.formula(count);
      return product >= 0 ? product : NAN;
    }
  };

  /// The parameters, read and checked. With this, a config's network is compiled, and the Sampler above is its
  /// fallback.
  [[nodiscard]] detail::Network network(Setup& setup) const {
    setup.require(!times.empty() && std::adjacent_find(times.begin(), times.end(), std::greater_equal()) == times.end(),
                  "times", "must be one or more times in rising order");
    setup.require(!species.empty(), "species", "needs at least one species");
    detail::Network read{.species = {}, .initial = {}, .reactions = {}, .constants = constants, .times = times};
    for (const auto& [name, count] : species) {
      setup.require(count == std::floor(count), "species." + name, "must be a whole number");
      read.species.push_back(name);
      read.initial.push_back(count);
    }
    for (const Reaction& reaction : reactions) {
      const std::string path = "reactions[" + std::to_string(read.reactions.size()) + "].";
      const std::size_t arrow = reaction.equation.find("->");
      setup.require(arrow != std::string::npos, path + "equation", R"(needs an arrow, as in "A + B -> C")");
      setup.require(reaction.propensity.empty() || reaction.rate == 0, path + "rate",
                    "give a rate or a propensity, not both");
      setup.warn_unless(!reaction.propensity.empty() || reaction.rate > 0, path + "rate",
                        "is 0 or was not given, and there is no propensity, so this reaction never happens");
      const auto consumed = read_side(reaction.equation.substr(0, arrow), read.species, setup, path + "equation");
      auto change = read_side(reaction.equation.substr(arrow + 2), read.species, setup, path + "equation");
      double rate = reaction.rate;
      for (std::size_t i = 0; i < consumed.size(); ++i) {
        change[i] -= consumed[i];
        for (int taken = 2; taken <= consumed[i]; ++taken) rate /= taken;
      }
      read.reactions.push_back({consumed, change, rate, reaction.propensity});
    }
    return read;
  }

  Sampler prepare(Setup& setup) const {
    const detail::Network read = network(setup);
    const std::vector<std::string>& names = read.species;
    std::vector<Outputs> outputs;
    outputs.reserve(names.size());
    for (const std::string& name : names) outputs.push_back(setup.output(name, "molecules", {"time", times}));
    std::vector<Channel> channels;
    std::vector<Term> terms;
    for (const detail::Network::Reaction& reaction : read.reactions) {
      Channel channel{static_cast<int>(terms.size()), 0, reaction.rate, {}};
      for (int i = 0; i < static_cast<int>(names.size()); ++i) {
        if (reaction.consumed[i] > 0 || reaction.change[i] != 0)
          terms.push_back({i, reaction.consumed[i], reaction.change[i]});
      }
      channel.end_term = static_cast<int>(terms.size());
      const std::string path = "reactions[" + std::to_string(channels.size()) + "].propensity";
      if (!reaction.propensity.empty()) channel.formula = setup.formula(path, reaction.propensity, names, constants);
      channels.push_back(channel);
    }
    return {setup.array(channels),
            setup.array(terms),
            setup.array(read.initial),
            setup.array(times),
            setup.array(outputs),
            setup.scratch<double>(names.size()),
            setup.scratch<double>(channels.size())};
  }
};

}  // namespace mc::models
