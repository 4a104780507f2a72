#include <cmath>
#include <mc/seeding.hpp>

#include "models/pi.hpp"

int main() try {
  const mc::Result result = mc::run(OwnPi{});
  const bool right = std::abs(result.mean() - M_PI) < 4.5 * result.error();
  return right && mc::test_seeding({.streams = 1024}).passed ? 0 : 1;
} catch (...) {
  return 2;
}
