// Linear interpolation in a table of one or two dimensions. Beyond its ends a table keeps its last values.
#pragma once

#include "../../rng/math/arithmetic.hpp"
#include "handles.hpp"

namespace mc {
namespace detail {

/// A table's item. On the GPU this says where it lies, and that no kernel changes it.
template <class T>
MC_INLINE T table_item(const T* item) {
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(item));
#endif
  return *item;
}

/// The rising coordinates of a table along one dimension. An interval lies between each and the next.
///
/// Their range is cut into equal cells, nearly all of which hold one knot or none. So one read finds a coordinate's
/// place, without a search or a branch that is hard to predict.
template <class Real>
struct Knots {
  struct alignas(16) Cell {
    /// The last knot up to the cell's end, and the interval that starts there. `crowded` marks a cell with several.
    Real knot;
    u32 interval;
    /// The inverse widths of the intervals before and after that knot.
    Real before, after;
  };
  static constexpr u32 crowded = 1U << 31;

  /// An interval, and how far into it a coordinate lies, from 0 to 1.
  struct Place {
    u32 interval;
    Real share;
  };

  Real low = 0, high = 0, cells_a_unit = 0;
  /// They go on to the one that holds `high`.
  const Cell* cells = nullptr;
  const Real* coordinates = nullptr;

  /// For a coordinate within the range, or NaN. It never falls as that rises, and is the same on every back end.
  [[nodiscard]] MC_INLINE u32 cell_of(Real x) const {
    const Real along = (x - low) * cells_a_unit;
#ifdef __CUDA_ARCH__
    return is_single<Real> ? __float2uint_rz(along) : __double2uint_rz(mc::max(Real(0), along));
#else
    return static_cast<u32>(mc::max(Real(0), along));
#endif
  }

  /// A NaN gives a share that is NaN.
  [[nodiscard]] MC_INLINE Place find(Real coordinate) const {
    const Real x = mc::min(mc::max(coordinate, low), high);
    const Cell* cell = cells + cell_of(x);
    const Cell near = table_item(cell);
    if (MC_RARELY(near.interval >= crowded)) return search(x, cell);
    const Real past = x - near.knot;
    const u32 short_of = past < 0 ? 1 : 0;
    return {near.interval - short_of, past < 0 ? 1 + past * near.before : past * near.after};
  }

 private:
  [[nodiscard]] MC_INLINE Place search(Real x, const Cell* cell) const {
    u32 first = cell == cells ? 0 : cell[-1].interval % crowded;
    MC_NO_UNROLL
    for (u32 last = cell->interval % crowded; first < last;) {
      const u32 middle = (first + last + 1) / 2;
      if (x < coordinates[middle]) {
        last = middle - 1;
      } else {
        first = middle;
      }
    }
    return {first, (x - coordinates[first]) * mc::reciprocal(coordinates[first + 1] - coordinates[first])};
  }
};

}  // namespace detail

/// From Setup::lookup. It is called as a function, of numbers or of SIMD lanes.
template <class Real, int Dimensions = 1>
struct Lookup;

template <class Real>
struct Lookup<Real, 1> {
  struct alignas(2 * sizeof(Real)) Piece {
    Real value, rise;
  };
  detail::Knots<Real> knots;
  const Piece* pieces = nullptr;

  template <class X, class V = std::conditional_t<detail::is_lanes<X>, X, Real>>
  MC_INLINE V operator()(const X& x) const {
    return detail::each_lane(
        [&](Real coordinate) {
          const auto place = knots.find(coordinate);
          const Piece piece = detail::table_item(pieces + place.interval);
          return piece.value + place.share * piece.rise;
        },
        V(x));
  }
};

template <class Real>
struct Lookup<Real, 2> {
  /// At shares u down a cell and v across it, the table is value + u down + v (across + u twist).
  struct alignas(16) Piece {
    Real value, down, across, twist;
  };
  detail::Knots<Real> rows, columns;
  const Piece* pieces = nullptr;
  detail::u32 pieces_a_row = 0;

  /// The table along one row, as a function of the column.
  struct Row {
    detail::Knots<Real> columns;
    const Piece* pieces;
    Real share;

    template <class Y, class V = std::conditional_t<detail::is_lanes<Y>, Y, Real>>
    MC_INLINE V operator()(const Y& column) const {
      return detail::each_lane(
          [&](Real y) {
            const auto place = columns.find(y);
            const Piece piece = detail::table_item(pieces + place.interval);
            return piece.value + share * piece.down + place.share * (piece.across + share * piece.twist);
          },
          V(column));
    }
  };

  /// Quicker than calling the table several times with the same row.
  [[nodiscard]] MC_INLINE Row row(Real x) const {
    const auto place = rows.find(x);
    return {columns, pieces + place.interval * pieces_a_row, place.share};
  }

  template <class X, class Y>
  MC_INLINE auto operator()(const X& x, const Y& y) const {
    if constexpr (detail::is_lanes<X>) {
      return detail::each_lane([&](Real down, Real across) { return row(down)(across); }, x, X(y));
    } else {
      return row(Real(x))(y);
    }
  }
};

}  // namespace mc
