// The ways in which programs call curand_init, good and bad, and their words on the CPU.
#pragma once

#include "generators.hpp"

namespace mc {

/// How stream k is started, as curand_init(seed, subsequence, offset).
enum class Scheme {
  /// (seed, k, 0).
  subsequence,
  /// (seed + k, 0, 0).
  seed,
  /// (seed, 0, k).
  offset,
  /// (hash(hash(seed) + k), 0, 0), with SplitMix64 as the hash.
  hashed,
  /// (time + thread, 0, 0), in two launches of half the streams each, one tick apart.
  clock
};

}  // namespace mc

namespace mc::detail {

struct CurandArguments {
  u64 seed, subsequence, offset;
};

struct SchemeStreams {
  Generator generator = Generator::philox;
  Scheme scheme = Scheme::subsequence;
  u64 seed = 1, count = 0;
  /// If set, each stream's own seed, in place of the scheme.
  const u64* seeds = nullptr;

  [[nodiscard]] MC_INLINE CurandArguments arguments(u64 k) const {
    if (seeds != nullptr) return {seeds[k], 0, 0};
    if (scheme == Scheme::subsequence) return {seed, k, 0};
    if (scheme == Scheme::offset) return {seed, 0, k};
    if (scheme == Scheme::hashed) return {mix(mix(seed) + k), 0, 0};
    const u64 launch = count - count / 2;
    return {seed + (scheme == Scheme::clock && k >= launch ? 1 + k - launch : k), 0, 0};
  }
};

/// One stream, a word at a time.
struct WordStream {
  Generator generator;
  State state;
  /// Philox's place in the block that its state is at.
  u32 place = 0;
  Block block{};

  WordStream(Generator kind, const CurandArguments& arguments);
  u32 next();
};

/// Consecutive streams, each found from the one before.
class StreamWalk {
 public:
  StreamWalk(const SchemeStreams& streams, u64 first)
      : streams_(streams), number_(first), current_(streams.generator, streams.arguments(first)) {}
  WordStream next();

 private:
  SchemeStreams streams_;
  u64 number_;
  WordStream current_;
  bool started_ = false;
};

}  // namespace mc::detail
