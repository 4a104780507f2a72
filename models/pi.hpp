#pragma once

#include "../mc/mc.hpp"

namespace mc::models {

template <class Real>
struct Pi {
  static constexpr Hints hints{.lanes = true};

  void describe(Description& d) {
    d.summary("pi, from points thrown at a quarter circle");
    d.output("pi", "4 inside the circle, 0 outside");
  }

  MC_HD auto operator()(auto& s) const {
    const auto x = s.uniform();
    const auto y = s.uniform();
    return mc::select(x * x + y * y <= 1, Real(4), Real(0));
  }
};

}  // namespace mc::models
