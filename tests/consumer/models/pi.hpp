// It has the path of one of mcsim's own headers.
#pragma once

#include <mc/mc.hpp>

struct OwnPi {
  static constexpr mc::Hints hints{.lanes = true};
  MC_HD auto operator()(auto& s) const {
    const auto x = s.uniform();
    return 4 / (1 + x * x);
  }
};
