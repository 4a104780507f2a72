// Whether a file's compiler flags allow portable arithmetic. Few of them set a macro, so known values are tried.
#pragma once

#include "../../rng/math/arithmetic.hpp"

namespace mc::detail {

enum class Flaw : u32 { none, regroups, ignores_nan, drops_subnormals, divides_roughly, fuses };

/// A volatile number hides an operand from the compiler, and makes it finish a result. Each `Tag` has its own copy of
/// this function, so that the linker cannot put one with other flags in its place.
template <class Tag>
MC_INLINE Flaw first_flaw() {
  const volatile float one = 1, nan = static_cast<float>(not_a_number);
  const volatile float lost = (one + 0x1p25F) - 0x1p25F;
  if (lost != 0) return Flaw::regroups;

  const float unordered = nan;
  if (unordered == unordered) return Flaw::ignores_nan;  // NOLINT(misc-redundant-expression): the test for NaN

  const volatile float subnormal = one * 0x1p-126F * 0.5F;
  if (subnormal * 0x1p100F == 0) return Flaw::drops_subnormals;

  // A double's quotient or root, rounded again, is the correctly rounded one of floats.
  MC_NO_UNROLL
  for (int whole = 2; whole < 100; ++whole) {
    const float x = one * static_cast<float>(whole);
    const volatile double wide = x, third = wide / 3, inverse = 7 / wide, root = std::sqrt(wide);
    if (x / 3 != static_cast<float>(third) || 7 / x != static_cast<float>(inverse) ||
        std::sqrt(x) != static_cast<float>(root))
      return Flaw::divides_roughly;
  }

  // The square is 1 + 2^-11 + 2^-24, and rounding takes its last term away.
  const volatile float factor = one + 0x1p-12F, rounded_square = one + 0x1p-11F;
  const volatile float rest = factor * factor - rounded_square;
  return rest != 0 ? Flaw::fuses : Flaw::none;
}

#ifdef __CUDACC__
template <class Tag>
__global__ void flag_trial_kernel(Flaw* found) {
  *found = first_flaw<Tag>();
}
#endif

#ifndef __CUDA_ARCH__
/// The CPU's kernels and the code around them, such as prepare(), differ in their instructions and in what they fuse.
template <class Tag>
Flaw first_host_flaw(Isa isa) {
  Flaw found = first_flaw<Tag>();
  if (found == Flaw::none) with_isa(isa, [&](auto /*bytes*/) { found = first_flaw<Tag>(); });
  return found;
}
#endif

}  // namespace mc::detail
