// Finding a value's bin, for tallies and histograms. Arithmetic guesses the bin, and the edges decide.
#pragma once

#include "../../rng/math/arithmetic.hpp"

namespace mc::detail {

/// An axis divides the numbers into cells: 0 lies under its bins, 1 ... bins are the bins, bins + 1 lies over them, and
/// bins + 2 is for NaN. Cell i is [edges[i], edges[i + 1]).
struct AxisView {
  /// -inf, the edges of the bins, and +inf, each rounded up: a float is at or past an edge just when it is at or past
  /// that float. The same lie just before them as doubles.
  const float* rounded_edges = nullptr;
  u32 bins = 0;
  /// (x - origin) * scale guesses the bin.
  double origin = 0, scale = 0;

  /// X is float or double.
  template <class X>
  [[nodiscard]] MC_INLINE u32 cell(X x) const {
    return cell_near(x, multiply_add<X>(x, static_cast<X>(scale), static_cast<X>(1 - origin * scale)));
  }

  /// `guess` may be anything, even NaN. It decides only the speed.
  template <class X>
  [[nodiscard]] MC_INLINE u32 cell_near(X x, X guess) const {
#ifdef __CUDA_ARCH__
    const u32 near = ::min(is_single<X> ? __float2uint_rz(guess) : __double2uint_rz(guess), bins + 1);
    const X* edge = edges<X>(rounded_edges, bins) + near;
    const X low = __ldg(edge), high = __ldg(edge + 1);
#else
    const auto near = static_cast<u32>(mc::min(mc::max(X(0), guess), static_cast<X>(bins + 1)));
    const X* edge = edges<X>(rounded_edges, bins) + near;
    const X low = edge[0], high = edge[1];
#endif
    return MC_USUALLY(low <= x && x < high) ? near : search(rounded_edges, bins, x);
  }

  /// The bin, counted from 0; or bins, bins + 1 or bins + 2 for a value that is under, over or NaN.
  template <class X>
  [[nodiscard]] MC_INLINE u32 bin(X x) const {
    const u32 found = cell(x);
    return found - 1 < bins ? found - 1 : mc::max(found, bins);
  }

 private:
  template <class X>
  static MC_INLINE const X* edges(const float* rounded, u32 bins) {
    return reinterpret_cast<const X*>(rounded) - (is_single<X> ? 0 : bins + 3);
  }

  template <class X>
  static MC_OUTLINE u32 search(const float* rounded, u32 bins, X x) {
    if (!(x >= X(-infinity))) return bins + 2;
    u32 low = 0;
    for (u32 high = bins + 2; high - low > 1;) {
      const u32 middle = (low + high) / 2;
      if (x < edges<X>(rounded, bins)[middle]) {
        high = middle;
      } else {
        low = middle;
      }
    }
    return low;
  }
};

}  // namespace mc::detail
