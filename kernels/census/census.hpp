// What the seeding tests count across streams and along them. Both back ends run these functions, so their counts are
// equal.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "../../rng/schemes.hpp"

namespace mc::detail {

/// The counts of one draw, across streams.
struct DrawCounts {
  static constexpr int lag_count = 10;
  /// 1, 2, 3, 4, 8, 16, 32, 64, 256, 1024.
  static MC_INLINE constexpr u32 lag(int i) {
    if (i < 4) return i + 1;
    return i < 8 ? 1U << (i - 1) : 1U << (2 * i - 8);
  }

  /// The values of each byte of the words, and of the exclusive or of neighbours; how many bits of that are set; and
  /// the top 6 bits of disjoint pairs and the top 4 of disjoint triples.
  static constexpr u32 bytes = 0, flips = 1024, weights = 2048, pairs = 2112, triples = pairs + 4096,
                       size = triples + 4096;
  u32 cells[size];
  /// Sums of the products of centred words, a lag apart.
  long long products[lag_count];
};

/// A word's top 16 bits as an odd number from -65535 to 65535.
MC_INLINE i64 centred(u32 word) { return 2 * static_cast<i64>(word >> 16) - 65535; }

/// Counts word k of a row of `count`, with the neighbours that follow it. add(cell) adds 1.
template <class Add>
MC_INLINE void count_word(const u32* row, u32 k, u32 count, const Add& add, i64 (&products)[DrawCounts::lag_count]) {
  const u32 word = row[k];
  for (u32 byte = 0; byte < 4; ++byte) add(DrawCounts::bytes + 256 * byte + (word >> (8 * byte) & 255));
  if (k + 1 == count) return;
  const u32 next = row[k + 1], flips = word ^ next;
  for (u32 byte = 0; byte < 4; ++byte) add(DrawCounts::flips + 256 * byte + (flips >> (8 * byte) & 255));
  add(DrawCounts::weights + bits_set(flips));
  if (k % 2 == 0) add(DrawCounts::pairs + (word >> 26 << 6 | next >> 26));
  if (k % 3 == 0 && k + 2 < count) add(DrawCounts::triples + (word >> 28 << 8 | next >> 28 << 4 | row[k + 2] >> 28));
  MC_UNROLL
  for (int i = 0; i < DrawCounts::lag_count; ++i) {
    if (k + DrawCounts::lag(i) < count) products[i] += centred(word) * centred(row[k + DrawCounts::lag(i)]);
  }
}

/// The counts of the words that start at one draw, along each stream: the top 6 bits of two, and the top 4 of three.
struct AlongCounts {
  static constexpr u32 pairs = 0, triples = 4096, size = 8192;
  u32 cells[size];
};

/// Counts the words from `word` on, which are `stride` apart. `left` of them follow it in its stream.
template <class Add>
MC_INLINE void count_along(const u32* word, std::size_t stride, u32 left, const Add& add) {
  if (left >= 1) add(AlongCounts::pairs + (word[0] >> 26 << 6 | word[stride] >> 26));
  if (left >= 2) add(AlongCounts::triples + (word[0] >> 28 << 8 | word[stride] >> 28 << 4 | word[2 * stride] >> 28));
}

/// Places where a stream has the three words that another starts with.
struct Overlaps {
  unsigned long long count = 0;
  /// The earliest, as stream << 36 | the other stream << 8 | the draw, up to 255.
  unsigned long long first = ~0ULL;
};

/// The first three words of streams, by open addressing. Of two streams that overlap, one starts inside the other, so
/// looking every place up among these finds them. A table holds only the heads whose hash falls in its pass.
struct HeadTable {
  struct Slot {
    unsigned long long key, owner;
  };
  static constexpr unsigned long long empty = ~0ULL;
  Slot* slots;
  /// Both are powers of two.
  u32 size, passes;
  u32 pass;

  /// `words` are `stride` apart.
  MC_INLINE void insert(const u32* words, std::size_t stride, u64 stream) const {
    if (Slot* slot = find(words, stride, true)) lower(&slot->owner, stream << 32 | words[2 * stride]);
  }

  MC_INLINE void look_up(const u32* words, std::size_t stride, u64 stream, u32 draw, Overlaps& found) const {
    const Slot* slot = find(words, stride, false);
    if (slot == nullptr || low_half(slot->owner) != words[2 * stride] || high_half(slot->owner) == stream) return;
    const u64 place = stream << 36 | u64{high_half(slot->owner)} << 8 | (draw < 255 ? draw : 255);
    found = {found.count + 1, place < found.first ? place : found.first};
  }

 private:
  static MC_INLINE void lower(unsigned long long* target, unsigned long long value) {
#ifdef __CUDA_ARCH__
    atomicMin(target, value);
#else
    if (value < *target) *target = value;
#endif
  }

  static MC_INLINE u64 claim(unsigned long long* target, u64 key) {
#ifdef __CUDA_ARCH__
    return atomicCAS(target, empty, key);
#else
    const u64 old = *target;
    if (old == empty) *target = key;
    return old;
#endif
  }

  MC_INLINE Slot* find(const u32* words, std::size_t stride, bool add) const {
    const u64 key = mix(join(words[0], words[stride]));
    if ((high_half(key) & (passes - 1)) != pass) return nullptr;
    for (u32 tried = 0; tried < size; ++tried) {
      Slot* slot = &slots[(low_half(key) + tried) & (size - 1)];
      const u64 held = add ? claim(&slot->key, key) : slot->key;
      if (held == empty) return add ? slot : nullptr;
      if (held == key) return slot;
    }
    return nullptr;
  }
};

/// Holds the words of one chunk of streams at a time, as [draw][stream].
class Census {
 public:
  Census() = default;
  Census(const Census&) = delete;
  Census& operator=(const Census&) = delete;
  virtual ~Census() = default;

  virtual void generate(const SchemeStreams& streams, u64 first, u32 count, u32 draws) = 0;
  virtual void take(std::span<const u32> words, u64 first, u32 count) = 0;
  virtual std::vector<u32> row(u32 draw) = 0;
  /// Adds the chunk to the counts of each draw.
  virtual void count(std::span<DrawCounts> counts) = 0;
  virtual void count(std::span<AlongCounts> counts) = 0;

  virtual void clear_heads(u32 size, u32 passes, u32 pass) = 0;
  virtual void insert_heads() = 0;
  virtual void look_up(Overlaps& found) = 0;
};

std::unique_ptr<Census> make_cpu_census();
/// Its words come from cuRAND's own states.
std::unique_ptr<Census> make_cuda_census(int device);

}  // namespace mc::detail
