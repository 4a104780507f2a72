// One model that both a .cpp and a .cu file run.
#pragma once

#include <mc/mc.hpp>

namespace test {

struct Coin {
  MC_HD double operator()(auto& s) const { return s.uniform() < 0.25 ? 1 : 0; }
};

mc::Result run_coin_from_cpp();

}  // namespace test
