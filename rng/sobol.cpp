#include "sobol.hpp"

#include <boost/random/sobol.hpp>
#include <vector>

namespace mc::detail {

const u32* Sobol::table() {
  static const std::vector<u32> nibbles = [] {
    std::vector<u32> result(std::size_t{dimensions} * words_a_dimension);
    boost::random::sobol engine(dimensions);
    for (int bit = 0; bit < 32; ++bit) {
      // The engine skips point zero and runs in Gray code, so this point is the bit's direction number.
      engine.seed((u64{2} << bit) - 2);
      const int value = 1 << (bit % 4);
      for (std::size_t dimension = 0; dimension < dimensions; ++dimension) {
        const u32 direction = reverse(high_half(engine()));
        u32* row = &result[(dimension * 8 + bit / 4) * 16];
        for (int lower = 0; lower < value; ++lower) row[value + lower] = row[lower] ^ direction;
      }
    }
    return result;
  }();
  return nibbles.data();
}

}  // namespace mc::detail
