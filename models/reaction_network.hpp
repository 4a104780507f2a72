// The parameters of `reactions`, and reading them into a network.
#pragma once

#include <cmath>
#include <functional>

#include "reaction_equation.hpp"

namespace mc::models {

struct Reaction {
  std::string equation;
  double rate = 0;
  std::string propensity{};
  double reverse_rate = 0;
  std::string reverse_propensity{};

  void describe(Description& d) {
    d.parameter("equation", equation, R"(such as "2 P -> P2", or "A <-> B" for both ways; either side may be empty)");
    d.parameter("rate", rate, "of mass action: 2 P reacts at rate * P * (P - 1) / 2", non_negative);
    d.parameter("propensity", propensity, "a formula of the species, constants and time, in place of rate");
    d.added_later();
    d.parameter("reverse_rate", reverse_rate, "from right to left", non_negative);
    d.parameter("reverse_propensity", reverse_propensity, "in place of reverse_rate");
  }
};

struct ReactionEvent {
  std::string when;
  NamedFormulas set;

  void describe(Description& d) {
    d.parameter("when", when, "a condition; the event fires each time that it comes to hold");
    d.parameter("set", set, "new values of species or constants, as formulas of the old");
  }
};

/// Checks the parameters as it is given them: the species, the events, and then the rest.
class NetworkReader {
 public:
  NetworkReader(const NamedNumbers& species, const NamedNumbers& constants, const std::vector<double>& times,
                Setup& setup)
      : network{.species = {}, .initial = {}, .reactions = {}, .constants = constants, .times = times}, setup_(setup) {
    setup.require(!times.empty() && std::adjacent_find(times.begin(), times.end(), std::greater_equal()) == times.end(),
                  "times", "must be one or more times in rising order");
    setup.require(!species.empty(), "species", "needs at least one species");
    for (const auto& [name, count] : species) {
      setup.require(count == std::floor(count), "species." + name, "must be a whole number");
      network.species.push_back(name);
      network.initial.push_back(count);
    }
    reactants_ = network.species;
  }

  void add_events(const std::vector<ReactionEvent>& events) {
    setup_.require(events.size() <= detail::most_events, "events", "may be 63 at most");
    for (const ReactionEvent& event : events) {
      const std::string path = "events[" + std::to_string(network.events.size()) + "].";
      setup_.require(!event.when.empty(), path + "when", R"(is missing; give a condition such as "time >= 25")");
      setup_.require(!event.set.empty(), path + "set", R"(is missing; give a table such as { X = "50" })");
      network.events.push_back({event.when, {}});
      for (const auto& [name, text] : event.set)
        network.events.back().set.emplace_back(settable(name, path + "set"), text);
    }
    // Only now is it known which constants can change.
    for (std::size_t i = 0; i < events.size(); ++i) {
      const std::string path = "events[" + std::to_string(i) + "].", set = path + "set.";
      check_condition(path + "when", events[i].when);
      for (const auto& [name, text] : events[i].set) static_cast<void>(network.parse(set + name, text, setup_));
    }
  }

  void add_stop(const std::string& condition) {
    network.stop_when = condition;
    if (!condition.empty()) check_condition("stop_when", condition);
  }

  void add_reaction(const Reaction& reaction, const std::string& path) {
    const std::string& equation = reaction.equation;
    const std::size_t arrow = equation.find("->");
    setup_.require(arrow != std::string::npos, path + ".equation", R"(needs an arrow, as in "A + B -> C")");
    const bool reversible = arrow > 0 && equation[arrow - 1] == '<';
    const auto left =
        read_side(equation.substr(0, arrow - (reversible ? 1 : 0)), reactants_, setup_, path + ".equation");
    const auto right = read_side(equation.substr(arrow + 2), reactants_, setup_, path + ".equation");
    add_one_way(left, right, reaction.rate, reaction.propensity, path + ".");
    if (reversible)
      return add_one_way(right, left, reaction.reverse_rate, reaction.reverse_propensity, path + ".reverse_");
    setup_.require(reaction.reverse_rate == 0 && reaction.reverse_propensity.empty(), path + ".equation",
                   R"(has a rate for the way back, so it needs an arrow both ways, as in "A <-> B")");
  }

  detail::Network network;

 private:
  [[nodiscard]] bool uses_time(const std::vector<detail::Instruction>& program) const {
    return std::any_of(program.begin(), program.end(), [&](const detail::Instruction& step) {
      return step.operation == detail::Operation::variable && step.variable == network.species.size();
    });
  }

  /// Time moves from one double to the next, so a function of it can pass a value without ever being equal to it. That
  /// cannot happen to the time itself, or to its remainder by a whole number at a whole value.
  void check_condition(const std::string& parameter, const std::string& text) {
    using detail::Operation;
    enum class Part { whole_number, level, time, remainder, moving };
    std::vector<Part> stack;
    for (const detail::Instruction& step : network.parse(parameter, text, setup_)) {
      const Operation operation = step.operation;
      const auto first = stack.end() - operands_of(operation);
      const Part least = first == stack.end() ? Part::level : *std::min_element(first, stack.end());
      const Part most = first == stack.end() ? Part::level : *std::max_element(first, stack.end());
      const bool sure = most <= Part::level || (most == Part::time && least != most) ||
                        (most == Part::remainder && least == Part::whole_number);
      setup_.require(sure || (operation != Operation::equal && operation != Operation::not_equal), parameter,
                     "rounding could keep a function of time from ever being equal to that; compare with < or >, as in "
                     "mod(time, 0.7) < 0.35");
      const bool stepwise = (operation >= Operation::less && operation <= Operation::logical_or) ||
                            (operation >= Operation::floor && operation <= Operation::sign);
      Part part = stepwise || most <= Part::level ? Part::level : Part::moving;
      if (operation == Operation::constant && step.constant == std::floor(step.constant)) part = Part::whole_number;
      if (operation == Operation::mod && *first == Part::time && least == Part::whole_number) part = Part::remainder;
      if (uses_time({step})) part = Part::time;
      network.watches_time = network.watches_time || part == Part::time;
      stack.erase(first, stack.end());
      stack.push_back(part);
    }
  }

  /// The number of a species. A constant becomes one.
  std::size_t settable(const std::string& name, const std::string& parameter) {
    const std::size_t number =
        std::find(network.species.begin(), network.species.end(), name) - network.species.begin();
    if (number < network.species.size()) return number;
    NamedNumbers& constants = network.constants;
    const auto constant =
        std::find_if(constants.begin(), constants.end(), [&](const auto& each) { return each.first == name; });
    setup_.require(constant != constants.end(), parameter, "\"" + name + "\" is neither a species nor a constant");
    network.species.push_back(name);
    network.initial.push_back(constant->second);
    ++network.settable_constants;
    constants.erase(constant);
    return number;
  }

  /// `prefix` goes before the keys `rate` and `propensity`.
  void add_one_way(std::vector<int> consumed, std::vector<int> change, double rate, const std::string& propensity,
                   const std::string& prefix) {
    setup_.require(propensity.empty() || rate == 0, prefix + "rate", "give a rate or a propensity, not both");
    setup_.warn_unless(!propensity.empty() || rate > 0, prefix + "rate",
                       "is 0 or was not given, and there is no propensity, so this reaction never happens");
    consumed.resize(network.species.size());
    change.resize(network.species.size());
    for (std::size_t i = 0; i < consumed.size(); ++i) {
      change[i] -= consumed[i];
      for (int taken = 2; taken <= consumed[i]; ++taken) rate /= taken;
    }
    // Rounding is in proportion to the terms that cancel, and those are about as large as the formula's own numbers.
    double largest = 0;
    if (!propensity.empty()) {
      const std::vector<detail::Instruction> program = network.parse(prefix + "propensity", propensity, setup_);
      network.varies = network.varies || uses_time(program);
      for (const detail::Instruction& step : program) largest = std::max(largest, std::abs(step.constant));
    }
    network.reactions.push_back({consumed, change, rate, propensity, -1e-14 * std::min(largest, 1e4),
                                 prefix + (propensity.empty() ? "rate" : "propensity")});
  }

  Setup& setup_;
  /// The species that equations may name.
  std::vector<std::string> reactants_;
};

}  // namespace mc::models
