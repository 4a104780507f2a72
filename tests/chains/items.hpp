// A team's chain. Each item is an autoregression of its own, which is a standard normal.
#include <mc/mc.hpp>

template <class Real>
struct Model {
  enum class Habit { tidy, indexes, races, nests } habit = Habit::tidy;
  int items = 300;

  void describe(mc::Description& d) {
    d.choice("habit", habit, "", {"tidy", "indexes", "races", "nests"});
    d.parameter("items", items, "");
    d.output("total", "over the root of their number");
    d.output("total2");
    d.output("twice", "the mean product of an item's draws in two calls");
    d.output("counted", "by the whole team, less the steps that there were");
  }

  struct State {
    int steps;
    Real products;
  };

  struct Sampler {
    static constexpr mc::Hints hints{false, false, false, false, false, true};
    Habit habit;
    int items;
    mc::Scratch<Real> values, draws;
    mc::Scratch<int> counter;
    mc::Tally<1> of_items, of_steps;
    mc::Outputs once;

    MC_HD State init(auto& /*s*/) const { return {0, 0}; }

    MC_HD void step(State& state, auto& s) const {
      s.for_each(items, [&](int i, auto& item) {
        Real draw = habit == Habit::races ? s.normal() : item.normal();
        if (habit == Habit::nests) draw = s.sum(4, [](int /*j*/, auto& inner) { return inner.normal() / 2; });
        item.scratch(draws)[i] = draw;
        item.scratch(values)[i] = Real(0.6) * item.scratch(values)[i] + Real(0.8) * draw;
      });
      state.products = s.sum(items, [&](int i, auto& item) { return item.scratch(draws)[i] * item.normal(); });
      ++state.steps;
      if (habit == Habit::indexes) {
        s.scratch(counter)[0] += 1;
      } else {
        s.scratch(counter).set(0, s.scratch(counter).get(0) + 1);
      }
    }

    MC_HD auto measure(const State& state, auto& s) const {
      const Real sum = s.sum(items, [&](int i, auto& item) {
        item.score(of_items, item.scratch(values)[i], 1);
        return item.scratch(values)[i];
      });
      s.score(of_steps, 0.5, 1);
      s.add(once, 0, 1);
      const Real count = mc::max(items, 1), total = sum / mc::sqrt(count);
      return mc::values(total, total * total, state.products / count, s.scratch(counter).get(0) - state.steps);
    }
  };

  Sampler prepare(mc::Setup& setup) const {
    return {habit,
            items,
            setup.scratch<Real>(items),
            setup.scratch<Real>(items),
            setup.scratch<int>(1),
            setup.tally("of_items", "", {"x", {-100, 1, 100}}),
            setup.tally("of_steps", "", {"x", {0, 1}}),
            setup.output("once")};
  }
};
