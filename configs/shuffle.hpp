// The cycles of a random permutation, which each thread builds in its own scratch memory.
#include <mc/mc.hpp>

struct Model {
  int cards = 52;

  void describe(mc::Description& d) {
    d.summary("the cycles of a shuffled deck");
    d.parameter("cards", cards, "in the deck", mc::between(1, 1e6));
    d.output("cycles", "their number; its mean is 1 + 1/2 + ... + 1/cards");
    d.output("longest", "the length of the longest");
  }

  struct Sampler {
    static constexpr mc::Hints hints{.lanes = false, .long_samples = true};
    int cards;
    mc::Scratch<int> memory;

    MC_HD auto operator()(auto& s) const {
      const auto deck = s.scratch(memory);
      for (int i = 0; i < cards; ++i) {
        const int other = s.integer(i + 1);
        deck[i] = deck[other];
        deck[other] = i;
      }
      int cycles = 0, longest = 0;
      for (int start = 0; start < cards; ++start) {
        int length = 0;
        for (int at = start; deck[at] >= 0; ++length) {
          const int next = deck[at];
          deck[at] = -1;
          at = next;
        }
        cycles += length > 0 ? 1 : 0;
        longest = mc::max(longest, length);
      }
      return mc::values(cycles, longest);
    }
  };

  Sampler prepare(mc::Setup& setup) const { return {cards, setup.scratch<int>(cards)}; }
};
