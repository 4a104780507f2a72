// The Brownian bridge: a path's increments, made so that the first Sobol dimensions carry most of its variance.
//
// The first normal gives the rise over the whole path. Each later one splits the rise R over an interval of a + b steps
// into R a / (a + b) + z sqrt(a b / (a + b)) over its first a steps, and the rest over the others. Normals are numbered
// from the coarsest split to the finest, but the splits are made depth first. The increments so come out in the order
// of time, and only the log2(steps) rises that are still to be split are kept.
#pragma once

#include "../../rng/base/portability.hpp"

namespace mc::detail {

/// Splits are listed in the order in which they are made. One more ends the list: it has the number of steps as its
/// `first_step`, and the whole rise's standard deviation.
template <class Real>
struct alignas(16) BridgeSplit {
  /// Where the interval starts, and which normal splits it.
  u32 first_step, normal;
  /// a / (a + b), and sqrt(a b / (a + b)).
  Real share, sd;
};

/// Calls body(i, increments) for each step, where normal(j, factor) is the j-th normal of that factor.
template <class Value, int Factors, class Real, class Normal, class Body>
MC_INLINE void cross_bridge(const BridgeSplit<Real>* splits, u32 steps, const Normal& normal, const Body& body) {
  Value rise[Factors], waiting[32][Factors];
  MC_UNROLL
  for (int factor = 0; factor < Factors; ++factor) rise[factor] = splits[steps - 1].sd * normal(0, factor);
  int depth = 0;
  BridgeSplit<Real> split = *splits;
  MC_NO_UNROLL
  for (u32 step = 0;;) {
    MC_NO_UNROLL
    for (; split.first_step == step; split = *++splits, ++depth) {
      MC_UNROLL
      for (int factor = 0; factor < Factors; ++factor) {
        const Value first_part = split.share * rise[factor] + split.sd * normal(split.normal, factor);
        waiting[depth][factor] = rise[factor] - first_part;
        rise[factor] = first_part;
      }
    }
    body(static_cast<int>(step), rise);
    if (++step == steps) return;
    --depth;
    MC_UNROLL
    for (int factor = 0; factor < Factors; ++factor) rise[factor] = waiting[depth][factor];
  }
}

}  // namespace mc::detail
