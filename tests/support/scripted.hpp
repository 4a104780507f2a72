// A model whose outputs and scores a test dictates.
#pragma once

#include <mc/mc.hpp>

namespace test {

/// Scores have the given weight, as doubles. Or they are weighed by x and rounded to floats, and given so or widened
/// again.
enum class Scoring { doubles, floats, widened };

template <class Real>
struct Scripted {
  double offset = 0, scale = 1, rarity = 0, weight = 0, position = 0.5, spread = 0;
  int scores = 1, bins = 4;
  Scoring scoring = Scoring::doubles;
  std::vector<double> bad;

  void describe(mc::Description& d) {
    d.parameter("offset", offset, "");
    d.parameter("scale", scale, "");
    d.parameter("rarity", rarity, "if set, x is 1 with this probability and otherwise 0");
    d.parameter("bad", bad, "the samples that are NaN");
    d.parameter("weight", weight, "of each score; 0 for no tallies", {-HUGE_VAL, HUGE_VAL, false, false, true});
    d.parameter("position", position, "of the scores; inf stands for NaN", {-HUGE_VAL, HUGE_VAL, false, false, true});
    d.parameter("spread", spread, "times a uniform, added to the position");
    d.parameter("scores", scores, "a sample");
    d.parameter("bins", bins, "");
    d.choice("scoring", scoring, "", {"doubles", "floats", "widened"});
    d.output("x", "offset + scale * z");
    d.output("y", "z + a uniform");
  }

  struct Sampler {
    Real offset, scale, rarity;
    double weight, position, spread;
    int scores;
    Scoring scoring;
    mc::Array<std::uint64_t> bad;
    mc::Tally<1> line;
    mc::Tally<2> plane;

    MC_HD auto operator()(auto& s) const {
      const Real z = s.normal(), u = s.uniform();
      Real x = rarity > 0 ? Real(u < rarity) : offset + scale * z;
      for (const std::uint64_t index : bad) x = index == s.index() ? NAN : x;
      for (int i = 0; i < scores; ++i) {
        double along = position + spread * u, size = weight;
        if (scoring != Scoring::doubles) {
          along = static_cast<float>(along);
          size = static_cast<float>(x);
        }
        if (scoring == Scoring::floats) {
          s.score(line, static_cast<float>(along), static_cast<float>(size));
          s.score(plane, static_cast<float>(along), z, static_cast<float>(size));
        } else {
          s.score(line, along, size);
          s.score(plane, along, static_cast<double>(z), size);
        }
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
                    scoring,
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
