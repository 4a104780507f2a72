// Sobol points with Joe and Kuo's direction numbers, randomised by a nested (Owen) scramble.
#pragma once

#include "generators.hpp"

namespace mc::detail {

struct Sobol {
  static constexpr u32 dimensions = 3667;
  static constexpr u64 most_points = u64{1} << 32;

  /// For each dimension, the coordinate of every value of each of an index's 8 nibbles, with its bits reversed.
  static const u32* table();
  static constexpr u32 words_a_dimension = 8 * 16;

  /// A replicate's state. Its key decides the scramble.
  static MC_INLINE State start(u64 seed, u64 replicate) { return Philox::start(mix(mix(seed) + replicate), 0); }

  static MC_INLINE u32 reversed_coordinate(const u32* table, u32 dimension, u32 point) {
    u32 coordinate = 0;
    for (const u32* row = table + std::size_t{dimension} * words_a_dimension; point != 0; point >>= 4, row += 16) {
      coordinate ^= row[point & 15];
    }
    return coordinate;
  }

  static MC_INLINE u32 reverse(u32 x) {
#ifdef __CUDA_ARCH__
    return __brev(x);
#else
    x = ((x >> 1) & 0x55555555) | ((x & 0x55555555) << 1);
    x = ((x >> 2) & 0x33333333) | ((x & 0x33333333) << 2);
    x = ((x >> 4) & 0x0f0f0f0f) | ((x & 0x0f0f0f0f) << 4);
    return __builtin_bswap32(x);
#endif
  }

  /// One replicate's scramble of one dimension.
  struct alignas(16) Scramble {
    u64 first, second;

    /// In sums and products a bit depends only on those below it, so on reversed digits they are a nested scramble
    /// (Laine and Karras). The last step adds fresh bits, which makes every coordinate exactly uniform.
    MC_INLINE u32 operator()(u32 reversed) const {
      u32 x = reversed + low_half(first);
      x ^= x * (high_half(first) << 1);
      x = x * (low_half(second) | 1) + (high_half(first) >> 7);
      x ^= x * 0x9e3779b2U;
      x ^= x * 0x85ebca6eU;
      return reverse(x + high_half(second));
    }
  };

  static MC_INLINE u64 key(const State& replicate) { return join(replicate.word[4], replicate.word[5]); }

  static MC_INLINE Scramble scramble(u64 key, u32 dimension) {
    return {mix(key + 2 * u64{dimension}), mix(key + 2 * u64{dimension} + 1)};
  }

  /// Past the last dimension, coordinates are Philox words.
  static MC_INLINE u32 padding(u64 key, u32 dimension, u32 point) {
    return Philox::encrypt({{dimension, 0, point, 0}}, low_half(key), high_half(key)).word[0];
  }

  static MC_INLINE u32 coordinate(const u32* table, const State& replicate, u32 dimension, u32 point) {
    if (dimension >= dimensions) return padding(key(replicate), dimension, point);
    return scramble(key(replicate), dimension)(reversed_coordinate(table, dimension, point));
  }

  /// A coordinate as a draw: the middle of its cell when the draw has more bits.
  template <class Bits>
  static MC_INLINE Bits as_draw(u32 coordinate) {
    return sizeof(Bits) == 4 ? coordinate : static_cast<Bits>(join(0x80000000U, coordinate));
  }
};

}  // namespace mc::detail
