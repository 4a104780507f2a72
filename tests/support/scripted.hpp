// A model whose outputs and scores a test dictates.
#pragma once

#include <mc/mc.hpp>

namespace test {

template <class Real>
struct Scripted {
  double offset = 0, scale = 1, rarity = 0, weight = 0, position = 0.5, spread = 0;
  int scores = 1, bins = 4;
  std::vector<double> bad;

  void describe(mc::Description& d) {
    d.parameter("offset", offset, "");
    d.parameter("scale", scale, "");
    d.parameter("rarity", rarity, "if set, x is 1 with this probability and otherwise 0");
    d.parameter("bad", bad, "the samples that are NaN");
    d.parameter("weight", weight, "of each score; 0 for no tallies", {.infinite = true});
    d.parameter("position", position, "of the scores; inf stands for NaN", {.infinite = true});
    d.parameter("spread", spread, "times a uniform, added to the position");
    d.parameter("scores", scores, "a sample");
    d.parameter("bins", bins, "");
    d.output("x", "offset + scale * z");
    d.output("y", "z + a uniform");
  }

  struct Sampler {
    Real offset, scale, rarity;
    double weight, position, spread;
    int scores;
    mc::Array<std::uint64_t> bad;
    mc::Tally<1> line;
    mc::Tally<2> plane;

    MC_HD auto operator()(auto& s) const {
      const Real z = s.normal(), u = s.uniform();
      Real x = rarity > 0 ? Real(u < rarity) : offset + scale * z;
      for (const std::uint64_t index : bad) x = index == s.index() ? NAN : x;
      for (int i = 0; i < scores; ++i) {
        s.score(line, position + spread * u, weight);
        s.score(plane, position + spread * u, z, weight);
      }
      return mc::values(x, z + u);
    }
  };

  Sampler prepare(mc::Setup& setup) const {
    Sampler sampler{Real(offset),
                    Real(scale),
                    Real(rarity),
                    weight,
                    std::isinf(position) ? NAN : position,
                    spread,
                    weight != 0 ? scores : 0,
                    setup.array<std::uint64_t>(bad),
                    {},
                    {}};
    if (weight != 0) {
      sampler.line = setup.tally("line", "", mc::Axis::bins("u", 0, 1, bins));
      sampler.plane = setup.tally("plane", "", mc::Axis::bins("u", 0, 1, bins), mc::Axis{"z", {-1, 0, 2}});
      setup.derived("ratio", "", "x / y");
    }
    return sampler;
  }
};

}  // namespace test
