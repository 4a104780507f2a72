// The Brownian bridge: a path's increments, made so that the first Sobol dimensions carry most of its variance.
//
// Rises are counted in their own standard deviations. The first normal is the rise over the whole path. Each later one,
// z, splits the rise R over an interval into R sqrt(f) + z sqrt(1 - f) over its first part, which takes a share f of
// its time, and R sqrt(1 - f) - z sqrt(f) over the rest. That is a rotation, so the two are independent. Normals are
// numbered from the coarsest split to the finest, but the splits are made depth first. The increments so come out in
// the order of time, and only the log2(steps) rises that are still to be split are kept.
#pragma once

#include "../../rng/base/portability.hpp"

namespace mc::detail {

/// Splits are listed in the order in which they are made. One more ends the list, with the number of steps as its
/// `first_step`.
template <class Real>
struct alignas(16) BridgeSplit {
  /// Where the interval starts, and which normal splits it.
  u32 first_step, normal;
  /// sqrt(f) and sqrt(1 - f).
  Real before, after;
};

/// Calls body(i, increments) for each step, where normal(j, factor) is the j-th normal of that factor.
template <class Value, int Factors, class Real, class Normal, class Body>
MC_INLINE void cross_bridge(const BridgeSplit<Real>* splits, u32 steps, const Normal& normal, const Body& body) {
  Value rise[Factors], waiting[32][Factors];
  MC_UNROLL
  for (int factor = 0; factor < Factors; ++factor) rise[factor] = normal(0, factor);
  int depth = 0;
  BridgeSplit<Real> split = *splits;
  MC_NO_UNROLL
  for (u32 step = 0;;) {
    MC_NO_UNROLL
    for (; split.first_step == step; split = *++splits, ++depth) {
      MC_UNROLL
      for (int factor = 0; factor < Factors; ++factor) {
        const Value z = normal(split.normal, factor);
        waiting[depth][factor] = split.after * rise[factor] - split.before * z;
        rise[factor] = split.before * rise[factor] + split.after * z;
      }
    }
    body(static_cast<int>(step), rise);
    if (++step == steps) return;
    --depth;
    MC_UNROLL
    // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): every step but the last leaves one waiting
    for (int factor = 0; factor < Factors; ++factor) rise[factor] = waiting[depth][factor];
  }
}

}  // namespace mc::detail
