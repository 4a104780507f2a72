// Testing a way of seeding streams for correlation between them. docs/seeding.md describes the tests.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "../rng/base/error.hpp"
#include "../rng/schemes.hpp"
#include "options.hpp"

namespace mc {

/// New members only ever go at the end.
struct SeedingOptions {
  Generator generator = Generator::philox;
  Scheme scheme = Scheme::subsequence;
  std::uint64_t seed = 1;
  /// From 32 to 2^28.
  std::uint64_t streams = 1 << 20;
  /// The words of each stream to test, up to 1024.
  std::uint32_t draws = 16;
  Backend backend = Backend::automatic;
  /// The seeds that a program used, each as curand_init(seed, 0, 0). They replace the scheme and `streams`.
  std::vector<std::uint64_t> seeds{};
  /// Any other generator: writes the first `draws` words of a stream. It may be asked for a stream more than once.
  std::function<void(std::uint64_t stream, std::uint32_t* words)> words{};
};

struct SeedingTest {
  std::string name;
  /// Corrected for every comparison across the streams, or for every one along them. A test fails below 1e-6.
  double p_value = 1;
  bool passed = true;
  /// Its worst comparison, in words.
  std::string worst;
};

struct SeedingReport {
  /// As "xorwow by seed".
  std::string subject;
  std::uint64_t streams = 0, draws = 0;
  std::string backend;
  bool passed = true;
  /// What was found, and what to do about it.
  std::string verdict;
  std::vector<SeedingTest> tests;
  /// Of the first stream alone. They judge the generator, not the seeding, and do not count towards `passed`.
  std::vector<SeedingTest> generator_tests;
};

/// Throws InputError for bad options.
SeedingReport test_seeding(const SeedingOptions& options = {});

}  // namespace mc
