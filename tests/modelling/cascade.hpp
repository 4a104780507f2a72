// Galton and Watson's branching: each particle leaves two more with some chance. A walk with secondaries.
#include <mc/mc.hpp>

struct Model {
  double chance = 0.4;
  int room = 200;

  void describe(mc::Description& d) {
    d.parameter("chance", chance, "");
    d.parameter("room", room, "");
    d.output("particles");
    d.output("is_grandchild");
  }

  struct Sampler {
    double chance;
    mc::Secondaries<int> waiting;
    mc::Outputs by_generation;

    MC_HD static int start(auto& /*s*/) { return 0; }

    MC_HD bool step(int& generation, auto& s) const {
      s.add(by_generation, generation, 1);
      const bool divides = s.bernoulli(chance);
      for (int child = 0; divides && child < 2; ++child) s.push(waiting, generation + 1);
      return false;
    }

    MC_HD static auto measure(const int& generation, auto& /*s*/) { return mc::values(true, generation == 2); }
  };

  Sampler prepare(mc::Setup& setup) const {
    const mc::Axis generations = mc::Axis::bins("generation", -0.5, 3.5, 4);
    return {chance, setup.secondaries<int>(room), setup.output("born", "", generations.centres())};
  }
};
