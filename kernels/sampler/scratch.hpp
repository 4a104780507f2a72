// How the scratch of several threads shares memory.
//
// A thread's scratch is a row of 8-byte cells. On the GPU `stride` threads interleave theirs, so that their accesses
// coalesce: each cell lies next to the same cell of the next thread. A struct that does not divide a cell must stay in
// one piece, so there it is whole items that are interleaved. With a stride of 1, both are a plain array.
#pragma once

#include "../../rng/math/arithmetic.hpp"
#include "handles.hpp"

namespace mc::detail {

template <class T>
inline constexpr bool divides_cell = 8 % sizeof(T) == 0;

/// A stretch of scratch whose items do not divide a cell.
struct StructRun {
  u32 first_cell = 0, items = 0, item_bytes = 0;
  /// False if it is never read before it is written.
  bool starts_as_zeros = true;

  [[nodiscard]] MC_INLINE u32 end_cell() const { return first_cell + divide_up(items * item_bytes, 8U); }
};

/// Items of scratch, `stride` apart in units of a cell or of an item.
template <class T>
class ScratchView {
 public:
  MC_INLINE ScratchView(void* first, std::size_t stride, u32 size)
      : first_(static_cast<T*>(first)), stride_(stride), size_(size) {}

  MC_INLINE T& operator[](std::size_t i) const {
    check_index(i, size_, "its scratch memory");
    if constexpr (is_lanes<T>) {
      return first_[i];
    } else if constexpr (divides_cell<T>) {
      constexpr std::size_t per_cell = 8 / sizeof(T);
      return first_[i / per_cell * per_cell * stride_ + i % per_cell];
    } else {
      return first_[i * stride_];
    }
  }
  /// As a team's scratch has them.
  [[nodiscard]] MC_INLINE T get(std::size_t i) const { return (*this)[i]; }
  MC_INLINE void set(std::size_t i, const T& value) const { (*this)[i] = value; }
  [[nodiscard]] MC_INLINE u32 size() const { return size_; }

 private:
  T* first_;
  std::size_t stride_;
  u32 size_;
};

/// One thread's scratch. On the CPU the "threads" are SIMD lanes, of which this is the first.
struct ThreadScratch {
  /// The first cell of the first thread.
  u64* base = nullptr;
  std::size_t stride = 1;
  u32 thread = 0;

  [[nodiscard]] MC_INLINE u64* cell(u32 number) const { return base + number * stride + thread; }

  [[nodiscard]] MC_INLINE char* item(u32 first_cell, std::size_t item_bytes, u32 number) const {
    return reinterpret_cast<char*>(base + first_cell * stride) + (number * stride + thread) * item_bytes;
  }

  template <class T>
  [[nodiscard]] MC_INLINE ScratchView<T> view(u32 first_cell, u32 size) const {
    if constexpr (is_lanes<T> || divides_cell<T>) {
      return {cell(first_cell), stride, size};
    } else {
      return {item(first_cell, sizeof(T), 0), stride, size};
    }
  }
};

}  // namespace mc::detail
