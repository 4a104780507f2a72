// Runs any reaction network from tables. A config's network is compiled instead, where that can be done.
#pragma once

#include "../mc/mc.hpp"

namespace mc::models {

/// Gillespie's direct method. Counts and times are double in either precision.
template <class Real>
struct ReactionInterpreter {
  using Program = Array<detail::Instruction>;

  /// A species' part in a reaction.
  struct Term {
    int species, consumed, change;
  };
  struct Channel {
    int first_term, end_term;
    double rate, least;
    Program formula;
  };
  /// What an event does to one species.
  struct Assignment {
    int event, species;
    Program formula;
  };

  Array<Channel> channels;
  Array<Term> terms;
  Array<double> initial, times;
  Array<Outputs> outputs;
  Scratch<double> counts, running_total;

  bool timed = false, varies = false, watches_time = false;
  int events = 0;
  /// Each event's, and then any to stop on.
  Array<Program> conditions{};
  Array<Assignment> assignments{};
  Scratch<double> assigned{};
  Outputs stop{};

  /// The variables of a formula: the counts, then the time as a number or Bounds.
  template <class Time>
  struct Variables {
    detail::ScratchView<double> count;
    Time time;
    MC_HD Time operator[](unsigned i) const { return i < count.size() ? Time(count[i]) : time; }
  };

  /// As detail::TimedHistory wants it.
  template <class Context>
  struct System {
    const ReactionInterpreter& net;
    Context& s;
    detail::ScratchView<double> count = s.scratch(net.counts), running = s.scratch(net.running_total);

    [[nodiscard]] MC_HD bool varies() const { return net.varies; }
    [[nodiscard]] MC_HD bool watches_time() const { return net.watches_time; }
    [[nodiscard]] MC_HD int reactions() const { return static_cast<int>(net.channels.size()); }
    [[nodiscard]] MC_HD int events() const { return net.events; }
    [[nodiscard]] MC_HD double up_to(int reaction) const { return running[reaction]; }

    /// It is 0 while a reactant is missing. evaluate(formula) gives a formula's value.
    template <class Evaluate>
    [[nodiscard]] MC_HD double propensity(const Channel& channel, const Evaluate& evaluate) const {
      double product = channel.rate;
      for (int i = channel.first_term; i < channel.end_term; ++i) {
        const double present = count[net.terms[i].species];
        if (present < net.terms[i].consumed) return 0;
        for (int taken = 0; taken < net.terms[i].consumed; ++taken) product *= present - taken;
      }
      return channel.formula.size() == 0 ? product
                                         : detail::usable_propensity(evaluate(channel.formula), channel.least);
    }

    [[nodiscard]] MC_HD double total(double time) const {
      const auto evaluate = [&](const Program& formula) { return Formula(formula)(Variables<double>{count, time}); };
      double sum = 0;
      for (int i = 0; i < reactions(); ++i) running[i] = sum += propensity(net.channels[i], evaluate);
      return sum;
    }

    [[nodiscard]] MC_HD detail::Bounds bounds_of(const Program& formula, const detail::Bounds& time) const {
      return detail::bounds_of_program(formula, Variables<detail::Bounds>{count, time});
    }

    [[nodiscard]] MC_HD double ceiling(const detail::Bounds& time) const {
      double sum = 0;
      for (const Channel& channel : net.channels)
        sum += propensity(channel, [&](const Program& formula) { return bounds_of(formula, time).high; });
      return sum;
    }

    MC_HD void react(double pick) const {
      unsigned chosen = 0;
      while (running[chosen] < pick) ++chosen;
      for (int i = net.channels[chosen].first_term; i < net.channels[chosen].end_term; ++i)
        count[net.terms[i].species] += net.terms[i].change;
    }

    [[nodiscard]] MC_HD detail::Truths conditions(const detail::Bounds& time) const {
      detail::Truths truths;
      for (int i = 0; i < static_cast<int>(net.conditions.size()); ++i)
        truths.set(i, bounds_of(net.conditions[i], time));
      return truths;
    }

    /// Every new value is worked out from the old ones.
    [[nodiscard]] MC_HD bool fire(int event, double time) const {
      const auto value = s.scratch(net.assigned);
      for (const Assignment& each : net.assignments) {
        if (each.event != event) continue;
        value[each.species] = detail::value_to_set(Formula(each.formula)(Variables<double>{count, time}),
                                                   each.species < static_cast<int>(net.outputs.size()));
        if (!(mc::abs(value[each.species]) < HUGE_VAL)) return false;
      }
      for (const Assignment& each : net.assignments) {
        if (each.event == event) count[each.species] = value[each.species];
      }
      return true;
    }

    MC_HD void write(unsigned index, bool sound) const {
      for (unsigned i = 0; i < net.outputs.size(); ++i) s.set(net.outputs[i], index, Real(sound ? count[i] : NAN));
    }
  };

  MC_HD detail::NetworkClock start(auto& s) const {
    for (unsigned i = 0; i < initial.size(); ++i) s.scratch(counts)[i] = initial[i];
    return {};
  }

  template <class Context>
  MC_HD bool step(detail::NetworkClock& clock, Context& s) const {
    System<Context> system{*this, s};
    if (timed) return detail::TimedHistory<System<Context>>(system, clock, times).step(s);
    const double total = system.total(0);
    // A negative or infinite propensity makes the sample NaN.
    const bool sound = total < HUGE_VAL;
    if (!sound) s.fail(detail::unsound_reaction(system));
    clock.time += s.exponential() / total;
    for (; clock.next < times.size() && (!sound || times[clock.next] < clock.time); ++clock.next)
      system.write(clock.next, sound);
    if (clock.next == times.size()) return false;
    system.react(s.uniform() * total);
    return true;
  }

  template <class Context>
  MC_HD void measure(detail::NetworkClock clock, Context& s) const {
    System<Context> system{*this, s};
    detail::TimedHistory<System<Context>>(system, clock, times).template measure<Real>(stop, s);
  }

  static ReactionInterpreter of(const detail::Network& network, Setup& setup) {
    const std::size_t species = network.species.size();
    const auto program = [&](const std::string& text) { return setup.array(network.parse("reactions", text, setup)); };
    std::vector<Outputs> outputs;
    outputs.reserve(species);
    for (std::size_t i = 0; i < network.counted_species(); ++i)
      outputs.push_back(setup.output(network.species[i], "molecules", {"time", network.times}));
    std::vector<Channel> channels;
    std::vector<Term> terms;
    for (const detail::Network::Reaction& reaction : network.reactions) {
      const auto first_term = static_cast<int>(terms.size());
      for (int i = 0; i < static_cast<int>(species); ++i) {
        if (reaction.consumed[i] > 0 || reaction.change[i] != 0)
          terms.push_back({i, reaction.consumed[i], reaction.change[i]});
      }
      channels.push_back({first_term, static_cast<int>(terms.size()), reaction.rate, reaction.least,
                          reaction.propensity.empty() ? Program() : program(reaction.propensity)});
      setup.fault("parameters." + reaction.key + " made a propensity that is negative or not finite");
    }
    ReactionInterpreter made{setup.array(channels),
                             setup.array(terms),
                             setup.array(network.initial),
                             setup.array(network.times),
                             setup.array(outputs),
                             setup.scratch<double>(species),
                             setup.scratch<double>(channels.size())};
    if (!network.timed()) return made;

    // In the order of detail::EventFault.
    setup.fault("a condition of events or stop_when is NaN, or events set each other off without end");
    setup.fault("an event set a species below 0, or something to a value that is not finite");
    std::vector<Program> conditions;
    std::vector<Assignment> assignments;
    for (const detail::Network::Event& event : network.events) {
      for (const auto& [target, text] : event.set)
        assignments.push_back({made.events, static_cast<int>(target), program(text)});
      conditions.push_back(program(event.when));
      ++made.events;
    }
    if (!network.stop_when.empty()) {
      conditions.push_back(program(network.stop_when));
      made.stop = {setup.output("stopped", "whether stop_when came to hold").first, 2};
      setup.output("stop_time", "when it did, or else the last of the times");
    }
    made.timed = true;
    made.varies = network.varies;
    made.watches_time = network.watches_time;
    made.conditions = setup.array(conditions);
    made.assignments = setup.array(assignments);
    made.assigned = setup.scratch<double>(assignments.empty() ? 0 : species);
    return made;
  }
};

}  // namespace mc::models
