// The CPU instruction sets that SIMD code is built for, chosen at run time.
//
// Generic code becomes AVX-512 code by being inlined whole into an entry point that has that target. No multiply is
// fused with an add on any of them, so all give the same bits.
#pragma once

#include "portability.hpp"

#ifdef __CUDA_ARCH__
#define MC_FLATTEN
#elif defined(__clang__)
#define MC_FLATTEN __attribute__((flatten))
#else
#define MC_FLATTEN __attribute__((flatten, optimize("fp-contract=off")))
#endif

#if defined(__x86_64__) && !defined(__CUDA_ARCH__)
#define MC_AVX2 __attribute__((target("avx2")))
#define MC_AVX512 __attribute__((target("avx512f,avx512dq,avx512bw,avx512vl")))
#else
#define MC_AVX2
#define MC_AVX512
#endif

namespace mc::detail {

/// Each value is the width of a vector register in bytes. Users know the first as "portable".
enum class Isa { baseline = 16, avx2 = 32, avx512 = 64 };

/// The widest set that this CPU has, or a narrower one named by the environment variable MCSIM_ISA.
Isa best_isa();
bool supported(Isa isa);
const char* name_of(Isa isa);

template <int Bytes>
using VectorBytes = std::integral_constant<int, Bytes>;

template <class Body>
MC_FLATTEN void with_baseline(const Body& body) {
  body(VectorBytes<16>{});
}
template <class Body>
MC_AVX2 MC_FLATTEN void with_avx2(const Body& body) {
  body(VectorBytes<32>{});
}
template <class Body>
MC_AVX512 MC_FLATTEN void with_avx512(const Body& body) {
  body(VectorBytes<64>{});
}

/// Calls body(VectorBytes<n>), compiled for `isa`.
template <class Body>
void with_isa([[maybe_unused]] Isa isa, const Body& body) {
#ifdef __x86_64__
  if (isa == Isa::avx512) return with_avx512(body);
  if (isa == Isa::avx2) return with_avx2(body);
#endif
  with_baseline(body);
}

}  // namespace mc::detail
