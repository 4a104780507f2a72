// cuRAND's three pseudo-random generators, word for word, without needing the CUDA toolkit.
#pragma once

#include "base/portability.hpp"

namespace mc {

/// Code that depends on the generator switches over all of these, with no default, so a new one fails to compile until
/// it is handled everywhere.
enum class Generator { philox, xorwow, mrg32k3a, sobol };

/// How stream k is started: curand_init(seed, k, 0) or curand_init(seed + k, 0, 0).
enum class Seeding { subsequence, seed };

}  // namespace mc

namespace mc::detail {

/// Four consecutive words of a stream.
struct Block {
  u32 word[4];
};

/// Any generator's position. Philox: counter, then key. XORWOW: v, then d. MRG32k3a: s1, then s2.
struct State {
  u32 word[6];
};

MC_INLINE u64 join(u32 low, u32 high) { return (u64{high} << 32) | low; }
MC_INLINE u32 low_half(u64 value) { return static_cast<u32>(value); }
MC_INLINE u32 high_half(u64 value) { return static_cast<u32>(value >> 32); }

/// SplitMix64's output function: a bijection in which every input bit affects every output bit.
MC_INLINE u64 mix(u64 x) {
  x += 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

/// Philox4x32-10 (Salmon, Moraes, Dror and Shaw).
struct Philox {
  static constexpr u32 multiplier0 = 0xd2511f53, multiplier1 = 0xcd9e8d57;
  static constexpr u32 key_step0 = 0x9e3779b9, key_step1 = 0xbb67ae85;

  static MC_INLINE State start(u64 seed, u64 subsequence) {
    return {{0, 0, low_half(subsequence), high_half(subsequence), low_half(seed), high_half(seed)}};
  }

  struct Product {
    u32 low, high;
  };
  static MC_INLINE Product multiply(u32 a, u32 b) {
#ifdef __CUDA_ARCH__
    // Written in C++, each product comes with a needless addition.
    Product product;
    asm("{.reg .u64 p; mul.wide.u32 p, %2, %3; mov.b64 {%0, %1}, p;}"
        : "=r"(product.low), "=r"(product.high)
        : "r"(b), "r"(a));
    return product;
#else
    return {a * b, high_half(u64{a} * b)};
#endif
  }

  static MC_INLINE Block encrypt(Block x, u32 key0, u32 key1) {
    MC_UNROLL
    for (u32 round = 0; round < 10; ++round) {
      const Product first = multiply(multiplier0, x.word[0]), second = multiply(multiplier1, x.word[2]);
      x = {{second.high ^ x.word[1] ^ (key0 + round * key_step0), second.low,
            first.high ^ x.word[3] ^ (key1 + round * key_step1), first.low}};
    }
    return x;
  }

  static MC_INLINE Block peek(const State& s) {
    return encrypt({{s.word[0], s.word[1], s.word[2], s.word[3]}}, s.word[4], s.word[5]);
  }

  static MC_INLINE void skip(State& s, u64 blocks) {
    const u64 position = join(s.word[0], s.word[1]) + blocks;
    s.word[0] = low_half(position);
    s.word[1] = high_half(position);
  }

  static MC_INLINE Block next_block(State& s) {
    const Block block = peek(s);
    skip(s, 1);
    return block;
  }
};

#ifdef __CUDACC__
static __constant__ u32 device_powers[5] = {1, 2, 4, 8, 16};
#endif

/// x << Bits. XORWOW is bound by the GPU's logic unit, and a factor that the compiler cannot see moves this shift, and
/// an addition after it, to the multiplier.
template <int Bits>
MC_INLINE u32 shifted(u32 x) {
#ifdef __CUDA_ARCH__
  return x * device_powers[Bits];
#else
  return x << Bits;
#endif
}

/// Marsaglia's XORWOW: a 160-bit linear generator plus a counter.
struct Xorwow {
  static constexpr u32 counter_step = 362437;

  static MC_INLINE State start(u64 seed) {
    const u32 low = 1099087573U * (low_half(seed) ^ 0xaad26b49U);
    const u32 high = 2591861531U * (high_half(seed) ^ 0xf7dcefddU);
    return {{123456789U + low, 362436069U ^ low, 521288629U + high, 88675123U ^ high, 5783321U + low,
             6615241U + high + low}};
  }

  static MC_INLINE u32 next(State& s) {
    const u32 oldest = s.word[0] ^ (s.word[0] >> 2);
    const u32 newest = s.word[4] ^ shifted<4>(s.word[4]) ^ oldest ^ shifted<1>(oldest);
    s = {{s.word[1], s.word[2], s.word[3], s.word[4], newest, s.word[5] + counter_step}};
    return shifted<0>(newest) + s.word[5];
  }

  static MC_INLINE Block next_block(State& s) { return {{next(s), next(s), next(s), next(s)}}; }
};

/// L'Ecuyer's MRG32k3a: the difference of two recurrences of order three.
struct Mrg32k3a {
  static constexpr u64 modulus1 = 4294967087, modulus2 = 4294944443;
  static constexpr u64 a12 = 1403580, a13 = 810728, a21 = 527612, a23 = 1370589;  // a13 and a23 are subtracted
  /// cuRAND's tables of jumps end here.
  static constexpr u64 subsequences = u64{1} << 51;

  static MC_INLINE State start(u64 seed) {
    const u64 x = u64{seed == 0 ? 1U : low_half(seed) ^ 0x55555555U} * 12345;
    const u64 y = u64{seed == 0 ? 1U : high_half(seed) ^ 0xaaaaaaaaU} * 12345;
    return {{low_half(x % modulus1), low_half(y % modulus1), low_half(x % modulus1), low_half(y % modulus2),
             low_half(x % modulus2), low_half(y % modulus2)}};
  }

  static MC_INLINE u32 next(State& s) {
    const u32 first = low_half((a12 * s.word[1] + a13 * (modulus1 - s.word[0])) % modulus1);
    const u32 second = low_half((a21 * s.word[5] + a23 * (modulus2 - s.word[3])) % modulus2);
    s = {{s.word[1], s.word[2], first, s.word[4], s.word[5], second}};
    const u32 difference = first > second ? first - second : first - second + low_half(modulus1);
#ifndef __CUDA_ARCH__
    // The stretch takes this one just past 2^32. A GPU's conversion saturates there, and the CPU's is undefined.
    if (difference == modulus1) return ~0U;
#endif
    return static_cast<u32>(difference * 1.000000048662);  // cuRAND's stretch of [1, modulus1] over 32 bits
  }

  static MC_INLINE Block next_block(State& s) { return {{next(s), next(s), next(s), next(s)}}; }
};

/// The state of curand_init(seed, 0, 0). A Sobol sequence's scramble is keyed as Philox is.
MC_INLINE State seeded_state(Generator generator, u64 seed) {
  switch (generator) {
    case Generator::xorwow:
      return Xorwow::start(seed);
    case Generator::mrg32k3a:
      return Mrg32k3a::start(seed);
    case Generator::philox:
    case Generator::sobol:
      break;
  }
  return Philox::start(seed, 0);
}

/// The next four words of a pseudo-random generator.
MC_INLINE Block next_block(Generator generator, State& state) {
  switch (generator) {
    case Generator::xorwow:
      return Xorwow::next_block(state);
    case Generator::mrg32k3a:
      return Mrg32k3a::next_block(state);
    case Generator::philox:
    case Generator::sobol:
      break;
  }
  return Philox::next_block(state);
}

/// Whether each state comes from the one before, so that reaching a subsequence takes a jump (jumps.hpp). The others
/// compute any block from its number.
MC_INLINE constexpr bool is_recurrence(Generator generator) {
  switch (generator) {
    case Generator::xorwow:
    case Generator::mrg32k3a:
      return true;
    case Generator::philox:
    case Generator::sobol:
      break;
  }
  return false;
}

}  // namespace mc::detail
