// Skipping whole subsequences of XORWOW and MRG32k3a. Both are linear, so a jump is a matrix.
#pragma once

#include <vector>

#include "generators.hpp"

namespace mc::detail {

/// A 160 x 160 matrix over GF(2), as the image of every value of each of the state's 40 nibbles.
struct XorwowJump {
  u32 image[40][5][16];

  [[nodiscard]] MC_INLINE State apply(const State& from) const {
    State to{{0, 0, 0, 0, 0, from.word[5]}};  // a subsequence is a multiple of the counter's period
    MC_UNROLL
    for (int word = 0; word < 5; ++word) {
      for (int nibble = 0; nibble < 8; ++nibble) {
        const u32 value = (from.word[word] >> (4 * nibble)) & 15;
        MC_UNROLL
        for (int i = 0; i < 5; ++i) to.word[i] ^= image[8 * word + nibble][i][value];
      }
    }
    return to;
  }
};

/// A 3 x 3 matrix for each of the two recurrences.
struct MrgJump {
  u32 matrix[6][3];

  [[nodiscard]] MC_INLINE State apply(const State& from) const {
    State to{};
    MC_UNROLL
    for (int row = 0; row < 3; ++row) {
      to.word[row] = dot<Mrg32k3a::modulus1>(matrix[row], from.word);
      to.word[3 + row] = dot<Mrg32k3a::modulus2>(matrix[3 + row], from.word + 3);
    }
    return to;
  }

  template <u64 Modulus>
  static MC_INLINE u32 dot(const u32* a, const u32* b) {
    u64 sum = 0;
    MC_UNROLL
    for (int i = 0; i < 3; ++i) {
      const u64 product = u64{a[i]} * b[i];
      sum += high_half(product) * ((u64{1} << 32) - Modulus) + low_half(product);
    }
    return low_half(sum % Modulus);
  }
};

/// Element i skips 2^i subsequences, for i below 64.
const std::vector<XorwowJump>& xorwow_jumps();
const std::vector<MrgJump>& mrg_jumps();

/// An XORWOW or MRG32k3a state, so many words on.
State skip_words(Generator generator, const State& state, u64 words);

template <class Jump>
MC_INLINE State skip_subsequences(const Jump* jumps, State state, u64 count) {
  for (; count != 0; count >>= 1, ++jumps) {
    if ((count & 1) != 0) state = jumps->apply(state);
  }
  return state;
}

}  // namespace mc::detail
