// The arithmetic policy. Nothing else decides how a sampler's numbers are rounded.
//
// Portable arithmetic uses only operations whose results IEEE 754 fixes, in one order, and never fuses a multiply with
// an add. Fast arithmetic may take two liberties:
//  - The GPU's shortcuts: fused multiply-adds, and approximate instructions. GPU code is compiled for one arithmetic,
//    and for the portable one with -DMC_PORTABLE --fmad=false.
//  - The platform's library, for the functions in portable.hpp. The CPU takes no other, so its code serves both.
#pragma once

#include "../base/portability.hpp"

#if defined(__CUDA_ARCH__) && !defined(MC_PORTABLE)
#define MC_GPU_SHORTCUTS
#endif

namespace mc {

/// Portable arithmetic gives the same bits on the GPU and on every CPU.
enum class Arithmetic { fast, portable };

}  // namespace mc

namespace mc::detail {

/// That of this file's GPU code, and of all of a generated sampler.
#ifdef MC_PORTABLE
constexpr Arithmetic compiled_arithmetic = Arithmetic::portable;
#else
constexpr Arithmetic compiled_arithmetic = Arithmetic::fast;
#endif

#if defined(__CUDA_ARCH__) || defined(MC_STANDALONE)

MC_INLINE constexpr bool may_use_platform() { return compiled_arithmetic == Arithmetic::fast; }

class Sampling {
 public:
  MC_INLINE explicit Sampling(Arithmetic /*arithmetic*/) {}
};

#else

/// All that the host works out between samples is portable: prepare(), the pilots and the estimates.
inline thread_local Arithmetic thread_arithmetic = Arithmetic::portable;

inline bool may_use_platform() { return thread_arithmetic == Arithmetic::fast; }

/// Lives while this thread runs a sampler.
class Sampling {
 public:
  explicit Sampling(Arithmetic arithmetic) { thread_arithmetic = arithmetic; }
  Sampling(const Sampling&) = delete;
  Sampling& operator=(const Sampling&) = delete;
  ~Sampling() { thread_arithmetic = Arithmetic::portable; }
};

#endif

}  // namespace mc::detail
