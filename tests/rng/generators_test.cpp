// Our generators against published answers, and against cuRAND itself where its headers are at hand.
#include <gtest/gtest.h>

#include <array>

#include "../../rng/schemes.hpp"
#include "../../rng/streams.hpp"

#if __has_include(<curand_kernel.h>)
#define QUALIFIERS static inline
#include <cuda_runtime.h>
#include <curand_kernel.h>
#endif

namespace mc::detail {
namespace {

using Words = std::array<u32, 4>;
Words words_of(const Block& block) { return std::to_array(block.word); }

TEST(Generators, PhiloxGivesRandom123sKnownAnswers) {
  EXPECT_EQ(words_of(Philox::encrypt({{0, 0, 0, 0}}, 0, 0)), (Words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  EXPECT_EQ(words_of(Philox::encrypt({{~0U, ~0U, ~0U, ~0U}}, ~0U, ~0U)),
            (Words{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}));
  EXPECT_EQ(words_of(Philox::encrypt({{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}}, 0xa4093822, 0x299f31d0)),
            (Words{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
}

TEST(Generators, FirstWordsAreThoseRecordedFromCurand) {
  const auto first = [](Generator generator) {
    State state = Streams{generator, Seeding::subsequence, 1234}.state(5);
    return words_of(next_block(generator, state));
  };
  EXPECT_EQ(first(Generator::philox), (Words{0xf942741c, 0xb7a11b7a, 0x8b27a0cc, 0xbd95acc8}));
  EXPECT_EQ(first(Generator::xorwow), (Words{0xde75663f, 0x8051a417, 0x36ce116c, 0x615a80aa}));
  EXPECT_EQ(first(Generator::mrg32k3a), (Words{0x4df33f46, 0xa9d0589e, 0x2164ebe9, 0x6932a3f4}));
}

#if __has_include(<curand_kernel.h>)
template <class CurandState>
void compare_with_curand(Generator generator) {
  for (const u64 seed : {u64{0}, u64{1}, u64{0xffffffff}, u64{0xaaaaaaab55555554}, ~u64{0}, mix(7)}) {
    for (const Scheme scheme : {Scheme::subsequence, Scheme::seed, Scheme::offset, Scheme::hashed}) {
      for (const u64 first : {u64{0}, u64{65533}, (u64{1} << 32) - 2, (u64{1} << 50) + 12345}) {
        const SchemeStreams streams{generator, scheme, seed};
        StreamWalk walk(streams, first);
        for (u64 k = first; k < first + 5; ++k) {
          CurandState theirs;
          curand_init(streams.arguments(k).seed, streams.arguments(k).subsequence, streams.arguments(k).offset,
                      &theirs);
          WordStream ours = walk.next();
          for (int i = 0; i < 50; ++i) ASSERT_EQ(ours.next(), curand(&theirs)) << "seed " << seed << ", stream " << k;
        }
      }
    }
  }
}

TEST(Generators, PhiloxIsCurandsWordForWord) { compare_with_curand<curandStatePhilox4_32_10_t>(Generator::philox); }
TEST(Generators, XorwowIsCurandsWordForWord) { compare_with_curand<curandStateXORWOW_t>(Generator::xorwow); }
TEST(Generators, Mrg32k3aIsCurandsWordForWord) { compare_with_curand<curandStateMRG32k3a_t>(Generator::mrg32k3a); }
#endif

TEST(Generators, Mrg32k3aGivesAllOnesWhenItsHalvesAgree) {
  // Both recurrences give 0 from here. cuRAND's stretch of that passes 2^32, and a GPU's conversion saturates.
  State state{{0, 0, 1, 0, 1, 0}};
  EXPECT_EQ(Mrg32k3a::next(state), 0xffffffff);
}

TEST(Generators, SobolPointsAreJoeAndKuos) {
  // The third dimension has m = 1, 3 and m[k] = 2 m[k-1] ^ 4 m[k-2] ^ m[k-2], which gives 1/2, 3/4, 3/8 and 9/16.
  const u32 expected[] = {8, 12, 6, 9};
  for (u32 bit = 0; bit < 4; ++bit) {
    EXPECT_EQ(Sobol::reverse(Sobol::reversed_coordinate(Sobol::table(), 2, 1U << bit)), expected[bit] << 28);
  }
}

TEST(Generators, ScrambledSobolPointsStillFillEveryCell) {
  const State replicate = Sobol::start(5, 3);
  const auto at = [&](u32 dimension, u32 point) {
    return Sobol::coordinate(Sobol::table(), replicate, dimension, point);
  };
  std::vector<int> plane(1024), last(1024), padding(1024);
  for (u32 point = 0; point < 1024; ++point) {
    ++plane[at(0, point) >> 27 << 5 | at(1, point) >> 27];
    ++last[at(Sobol::dimensions - 1, point) >> 22];
    ++padding[at(Sobol::dimensions, point) >> 22];
  }
  EXPECT_EQ(plane, std::vector<int>(1024, 1));
  EXPECT_EQ(last, std::vector<int>(1024, 1));
  EXPECT_NE(padding, std::vector<int>(1024, 1)) << "past the last dimension, coordinates must not wrap round";
}

}  // namespace
}  // namespace mc::detail
