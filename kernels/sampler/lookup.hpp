// Linear interpolation in a table of one or two dimensions. Beyond its ends a table keeps its last values.
#pragma once

#include "../../rng/math/arithmetic.hpp"
#include "handles.hpp"

namespace mc {
namespace detail {

/// The rising coordinates of a table along one dimension. An interval lies between each and the next.
template <class Real>
struct Knots {
  struct alignas(2 * sizeof(Real)) Interval {
    Real start, inverse_width;
  };
  /// A coordinate in this cell lies in the interval `first`, or from `next_start` on in a later one, up to `last`.
  struct alignas(16) Cell {
    u32 first, last;
    Real next_start;
  };
  /// An interval, and how far into it a coordinate lies, from 0 to 1.
  struct Place {
    u32 interval;
    Real share;
  };

  /// The range is cut into equal cells, of which the last has this number.
  Real low = 0, high = 0, cells_a_unit = 0, last_cell = 0;
  /// Null if the knots are evenly spaced, so that each cell is an interval.
  const Cell* cells = nullptr;
  const Interval* intervals = nullptr;

  /// For a coordinate within the range. It never falls as that rises, and is the same on every back end.
  [[nodiscard]] MC_INLINE u32 cell_of(Real x) const {
    // In this order a NaN gives 0.
    return static_cast<u32>(mc::min(mc::max(Real(0), (x - low) * cells_a_unit), last_cell));
  }

  /// A NaN gives a share that is NaN.
  [[nodiscard]] MC_INLINE Place find(Real coordinate) const {
    const Real x = mc::min(mc::max(coordinate, low), high);
    const u32 cell = cell_of(x);
    if (cells == nullptr) return {cell, (x - low) * cells_a_unit - static_cast<Real>(cell)};
    // Few cells hold more than one knot, so there is seldom a search, and never a branch that is hard to predict.
    const Cell near = cells[cell];
    u32 found = near.first + (x >= near.next_start ? 1 : 0);
    if (MC_RARELY(near.last > near.first + 1)) found = search(x, near.first, near.last);
    const Interval interval = intervals[found];
    return {found, (x - interval.start) * interval.inverse_width};
  }

 private:
  [[nodiscard]] MC_INLINE u32 search(Real x, u32 first, u32 last) const {
    MC_NO_UNROLL
    while (first < last) {
      const u32 middle = (first + last + 1) / 2;
      if (x < intervals[middle].start) {
        last = middle - 1;
      } else {
        first = middle;
      }
    }
    return first;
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
          const Piece piece = pieces[place.interval];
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

  template <class X, class Y, class Both = detail::Common<X, Y>,
            class V = std::conditional_t<detail::is_lanes<Both>, Both, Real>>
  MC_INLINE V operator()(const X& row, const Y& column) const {
    if constexpr (detail::is_lanes<X>) {
      return detail::each_lane([&](Real x, Real y) { return at(rows.find(x), y); }, row, V(column));
    } else {
      const auto place = rows.find(Real(row));
      return detail::each_lane([&](Real y) { return at(place, y); }, V(column));
    }
  }

 private:
  [[nodiscard]] MC_INLINE Real at(const typename detail::Knots<Real>::Place& row, Real y) const {
    const auto column = columns.find(y);
    const Piece piece = pieces[row.interval * pieces_a_row + column.interval];
    return piece.value + row.share * piece.down + column.share * (piece.across + row.share * piece.twist);
  }
};

}  // namespace mc
