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

/// A read-only matrix, as a(row, column).
template <class T>
class Array2 {
 public:
  Array2() = default;
  MC_INLINE Array2(const T* data, detail::u32 rows, detail::u32 columns)
      : data_(data), rows_(rows), columns_(columns) {}

  MC_INLINE const T& operator()(std::size_t row, std::size_t column) const {
    detail::check_index(row, rows_, "a matrix's rows");
    detail::check_index(column, columns_, "a matrix's columns");
    return data_[row * columns_ + column];
  }
  [[nodiscard]] MC_INLINE std::size_t rows() const { return rows_; }
  [[nodiscard]] MC_INLINE std::size_t columns() const { return columns_; }

 private:
  const T* data_ = nullptr;
  detail::u32 rows_ = 0, columns_ = 0;
};

/// Memory of a stream's own, reached through s.scratch(). It starts as zeros; in a chain it is part of the state.
template <class T>
struct Scratch {
  detail::u32 first_cell = 0, size = 0;
};

/// Room for the states that a walk has pushed with s.push(), and that wait to be followed.
template <class State>
struct Secondaries {
  Scratch<State> stack;
};

/// A reason for a sample to fail, for s.fail().
struct Fault {
  /// From 1.
  detail::u32 number = 0;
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

/// Brownian motions, for s.path().
template <class Real, int Factors = 1>
struct Brownian {
  /// A step between two dates. The motion rises over it by `sd` times the standard normal that s.path() gives.
  struct alignas(16) Interval {
    Real start, length, sd;
  };

  int steps = 0;
  /// If it is coupled to the same motion at other numbers of steps, the most of those. Otherwise 0.
  detail::u32 finest_steps = 0;
  /// Only under Sobol, or if it is coupled. A path's normals are drawn into the scratch, except that under Sobol the
  /// GPU computes each where it is needed.
  Array<detail::BridgeSplit<Real>> bridge;
  Scratch<Real> path;
  /// One for each step, if the motion was made from dates.
  Array<Interval> intervals{};
  /// The Cholesky factor of the correlations, less the identity: its lower triangle, row by row.
  Real mixing[Factors * (Factors + 1) / 2]{};
};

}  // namespace mc
