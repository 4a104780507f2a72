// The benchmark jobs, written against the public API as a user would.
#pragma once

#include <cmath>
#include <mc/mc.hpp>

#include "terms.hpp"

namespace bench {

inline Answer answer_of(const mc::Result& result) {
  return {static_cast<double>(result.samples), result.mean(), result.error()};
}

struct Pi {
  static constexpr mc::Hints hints{.lanes = true};
  MC_HD auto operator()(auto& s) const {
    const auto x = s.uniform();
    const auto y = s.uniform();
    return mc::select(x * x + y * y <= 1, 4.F, 0.F);
  }
};

template <class Real>
struct European {
  static constexpr mc::Hints hints{.lanes = true};
  Terms<Real> t{1};
  MC_HD auto operator()(auto& s) const {
    return mc::max(t.spot * mc::exp(t.drift + t.shock * s.normal()) - t.strike, Real(0));
  }
};

/// The same, sparing each run the trial that counts its draws.
struct DeclaredEuropean {
  using Real = float;
  static European<float> prepare(mc::Setup& setup) {
    setup.draws_per_sample(1);
    return {};
  }
};

template <class Real, bool Lanes>
struct AsianOf {
  static constexpr mc::Hints hints{.lanes = Lanes, .long_samples = true};
  Terms<Real> t{asian_steps};
  MC_HD auto operator()(auto& s) const {
    mc::Value<decltype(s)> x = 0, sum = 0;
    s.repeat(t.steps, [&](int /*step*/) {
      x += t.drift + t.shock * s.normal();
      sum += mc::exp(x);
    });
    return mc::max(t.spot * sum / Real(t.steps) - t.strike, Real(0));
  }
};
template <class Real>
using Asian = AsianOf<Real, true>;

/// With a plain loop and no hints.
struct NaiveAsian {
  Terms<float> t{asian_steps};
  MC_HD float operator()(auto& s) const {
    float x = 0, sum = 0;
    for (int step = 0; step < t.steps; ++step) {
      x += t.drift + t.shock * s.normal();
      sum += mc::exp(x);
    }
    return mc::max(t.spot * sum / static_cast<float>(t.steps) - t.strike, 0.F);
  }
};

struct Slab {
  SlabTerms t;
  struct Photon {
    float depth, cosine;
  };

  MC_HD Photon start(auto& /*s*/) const { return {0, 1}; }

  MC_HD bool step(Photon& p, auto& s) const {
    p.depth += p.cosine * s.exponential();
    const bool survives = s.uniform() < t.albedo;
    const float ratio = (1 - t.g * t.g) * mc::reciprocal(1 - t.g + 2 * t.g * s.uniform());
    const float turn = (1 + t.g * t.g - ratio * ratio) * t.half_over_g;
    p.cosine = p.cosine * turn + mc::sqrt(mc::abs((1 - p.cosine * p.cosine) * (1 - turn * turn))) * s.circle().x;
    return survives && p.depth >= 0 && p.depth <= t.thickness;
  }

  MC_HD float measure(const Photon& p, auto& /*s*/) const { return p.depth < 0 ? 1 : 0; }
};

/// A normal into one of 100 bins, with a uniform weight.
struct WeightedTally {
  struct Sampler {
    mc::Tally<1> bins;
    MC_HD float operator()(auto& s) const {
      const float x = s.normal(), weight = s.uniform();
      s.score(bins, x, weight);
      return weight;
    }
  };
  static Sampler prepare(mc::Setup& setup) { return {setup.tally("bins", "", mc::Axis::bins("x", -4, 4, 100))}; }
};

}  // namespace bench
