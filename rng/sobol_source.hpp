// A GPU thread's draws under Sobol: each is the next coordinate of its sample's point.
#pragma once

#include "conversions.hpp"
#include "sobol.hpp"

namespace mc::detail {

/// What a launch needs in device memory.
struct SobolTables {
  /// Sobol::table().
  const u32* nibbles = nullptr;
  /// [replicate][dimension].
  const Sobol::Scramble* scrambles = nullptr;
};

/// A coordinate is the XOR of a table word for each nibble of the point's number. `Long` samples take many coordinates
/// of few points, so they keep a pointer for each of the low nibbles, and look at the others only if those are not
/// zero.
template <class RealType, bool Long>
class SobolSource {
 public:
  using Real = RealType;
  using Value = Real;
  using Bits = typename Traits<Real>::Bits;
  static constexpr bool unrolls = false, mirrors = false, may_be_quasi = true, random_access = true;

  MC_INLINE void open(const SobolTables& tables, u32 replicate, const State& state) {
    tables_ = {tables.nibbles, tables.scrambles + std::size_t{replicate} * Sobol::dimensions};
    key_ = Sobol::key(state);
  }

  /// Moves to the first dimension of point `first + offset`, which differs from `first` in its lowest nibble only. In a
  /// loop over offsets the compiler so reads the other nibbles' words once.
  MC_INLINE void seek_point(u32 first, u32 offset = 0) {
    upper_ = first & ~15U;
    lowest_ = (first & 15) + offset;
    dimension_ = 0;
    MC_UNROLL
    for (u32 nibble = 0; nibble < kept; ++nibble) {
      words_[nibble] = word_of(nibble);
#ifdef __CUDA_ARCH__
      asm("" : "+l"(words_[nibble]));  // or the compiler works it out again at every draw
#endif
    }
  }

  static MC_INLINE constexpr bool quasi() { return true; }
  MC_INLINE void fresh() {}
  MC_INLINE Bits bits() { return Sobol::as_draw<Bits>(coordinate(dimension_++)); }
  MC_INLINE Real normal() { return normal_at(dimension_++); }

  /// Sets the next `count` dimensions aside for normal_at(), and returns the first.
  MC_INLINE u32 reserve(u32 count) {
    dimension_ += count;
    return dimension_ - count;
  }
  [[nodiscard]] MC_INLINE Real normal_at(u32 dimension) const {
    return normal_quantile(to_uniform<Real>(Sobol::as_draw<Bits>(coordinate(dimension))));
  }

  /// Every sample seeks its own point, so these are places within a sample.
  [[nodiscard]] MC_INLINE u32 position() const { return dimension_; }
  struct Mark {
    u32 dimension;
    [[nodiscard]] MC_INLINE u32 position() const { return dimension; }
  };
  [[nodiscard]] MC_INLINE Mark mark() const { return {dimension_}; }
  MC_INLINE void go_to(const Mark& mark) { dimension_ = mark.dimension; }
  MC_INLINE void keep() {}

 private:
  static constexpr u32 kept = Long ? 5 : 1;

  /// In the first dimension.
  [[nodiscard]] MC_INLINE const u32* word_of(u32 nibble) const {
    return tables_.nibbles + (nibble == 0 ? lowest_ : 16 * nibble + (upper_ >> (4 * nibble) & 15));
  }

  /// The tables never change while a kernel runs. Spelled like this, the compiler knows that too.
  static MC_INLINE u32 read(const u32* word) {
#ifdef __CUDA_ARCH__
    u32 value;
    asm("ld.global.nc.u32 %0, [%1];" : "=r"(value) : "l"(word));
    return value;
#else
    return *word;
#endif
  }
  static MC_INLINE Sobol::Scramble read(const Sobol::Scramble* scramble) {
#ifdef __CUDA_ARCH__
    Sobol::Scramble value;
    asm("ld.global.nc.v2.u64 {%0, %1}, [%2];" : "=l"(value.first), "=l"(value.second) : "l"(scramble));
    return value;
#else
    return *scramble;
#endif
  }

  static MC_OUTLINE u32 padding(u64 key, u32 dimension, u32 point) { return Sobol::padding(key, dimension, point); }

  /// Sobol::coordinate(), with the scramble's constants from a table.
  [[nodiscard]] MC_INLINE u32 coordinate(u32 dimension) const {
    if (dimension >= Sobol::dimensions) return padding(key_, dimension, upper_ + lowest_);
    const std::size_t offset = std::size_t{dimension} * Sobol::words_a_dimension;
    u32 reversed = 0;
    if (!Long || upper_ >> (4 * kept) != 0) {
      MC_UNROLL
      for (u32 nibble = kept; nibble < 8; ++nibble) reversed ^= read(word_of(nibble) + offset);
    }
    MC_UNROLL
    for (u32 nibble = 0; nibble < kept; ++nibble) reversed ^= read(words_[nibble] + offset);
    return read(tables_.scrambles + dimension)(reversed);
  }

  SobolTables tables_;
  const u32* words_[kept]{};
  u64 key_ = 0;
  u32 upper_ = 0, lowest_ = 0, dimension_ = 0;
};

}  // namespace mc::detail
