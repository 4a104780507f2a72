// What a sampler holds in place of containers. mc::Setup makes them all; they are trivially copyable.
#pragma once

#include "bridge.hpp"

#ifndef MC_STANDALONE
#include "../../rng/base/error.hpp"
#endif

namespace mc {
namespace detail {

/// Only a model file that is compiled for a replay checks.
MC_INLINE void check_index([[maybe_unused]] std::size_t index, [[maybe_unused]] std::size_t size,
                           [[maybe_unused]] const char* what) {
#ifdef MC_CHECK_INDICES
  if (index >= size)
    throw Error("the model uses item " + std::to_string(static_cast<i64>(index)) + " of " + what + ", which has " +
                std::to_string(size));
#endif
}

}  // namespace detail

/// A read-only array, in the memory of whichever back end runs the sampler.
template <class T>
class Array {
 public:
  Array() = default;
  MC_INLINE Array(const T* data, std::size_t size) : data_(data), size_(size) {}

  MC_INLINE const T& operator[](std::size_t i) const {
    detail::check_index(i, size_, "an array");
    return data_[i];
  }
  [[nodiscard]] MC_INLINE std::size_t size() const { return size_; }
  [[nodiscard]] MC_INLINE const T* begin() const { return data_; }
  [[nodiscard]] MC_INLINE const T* end() const { return data_ + size_; }

 private:
  const T* data_ = nullptr;
  std::size_t size_ = 0;
};

/// Memory of a stream's own, reached through s.scratch(). It starts as zeros; in a chain it is part of the state.
template <class T>
struct Scratch {
  static_assert(8 % sizeof(T) == 0, "scratch holds numbers of 1, 2, 4 or 8 bytes");
  detail::u32 first_cell = 0, size = 0;
};

/// Outputs whose number is known only at run time, written by s.set().
struct Outputs {
  detail::u32 first = 0, size = 0;
};

/// Weights for s.discrete().
struct Discrete {
  /// Where each outcome but the last ends, out of 2^63.
  Array<detail::u64> ends;
};

namespace detail {

/// Scratch lies in 8-byte cells, each next to the same cell of the neighbouring thread, so that accesses coalesce.
/// On the CPU, and for a model that takes pointers into it, the stride is 1.
template <class T>
class ScratchView {
 public:
  MC_INLINE ScratchView(void* first, std::size_t cell_stride, u32 size)
      : first_(static_cast<T*>(first)), cell_stride_(cell_stride), size_(size) {}

  MC_INLINE T& operator[](std::size_t i) const {
    check_index(i, size_, "its scratch memory");
    if constexpr (sizeof(T) > 8) {
      return first_[i];  // SIMD lanes
    } else {
      constexpr std::size_t per_cell = 8 / sizeof(T);
      return first_[i / per_cell * per_cell * cell_stride_ + i % per_cell];
    }
  }
  [[nodiscard]] MC_INLINE u32 size() const { return size_; }

 private:
  T* first_;
  std::size_t cell_stride_;
  u32 size_;
};

}  // namespace detail

/// The increments of `Factors` independent Brownian motions over equal steps, for s.path().
template <class Real, int Factors = 1>
struct Brownian {
  int steps = 0;
  /// Under Sobol only. The CPU draws a path's normals into the scratch; the GPU computes each where it is needed.
  Array<detail::BridgeSplit<Real>> bridge;
  Scratch<Real> path;
};

}  // namespace mc
