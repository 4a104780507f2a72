// The few compiler-specific spellings that let one source serve the GPU and the CPU.
#pragma once

#include "standard.hpp"

// On the CPU a model is inlined whole by an entry point's `flatten`. GCC's stops at a function that is always_inline,
// and Clang's goes only through those.
#ifdef __clang__
#define MC_HOST_INLINE inline __attribute__((always_inline))
#else
#define MC_HOST_INLINE inline
#endif

#ifdef __CUDACC__
// nvcc only warns when device code calls a host function, and the call then returns 0 on the GPU.
#pragma nv_diag_error 20011, 20013, 20014, 20015
/// Marks a function that runs on both back ends: a model's functor and every helper that it calls.
#define MC_HD __host__ __device__
#define MC_DEVICE __device__ __forceinline__
#define MC_OUTLINE __host__ __device__ __noinline__
#else
#define MC_HD
#define MC_OUTLINE __attribute__((noinline))
#endif

#ifdef __CUDA_ARCH__
#define MC_INLINE __host__ __device__ __forceinline__
#else
#define MC_INLINE MC_HD MC_HOST_INLINE
#endif

#define MC_TEXT(X) #X
#define MC_VERSION_TEXT(MAJOR, MINOR) MC_TEXT(MAJOR) "." MC_TEXT(MINOR)
#if defined(__CUDACC_VER_MAJOR__)
#define MC_COMPILER "nvcc " MC_VERSION_TEXT(__CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__) " over " __VERSION__
#elif defined(__clang__)
#define MC_COMPILER __VERSION__
#else
#define MC_COMPILER "g++ " __VERSION__
#endif

#ifdef __CUDA_ARCH__
#define MC_UNROLL _Pragma("unroll")
#define MC_NO_UNROLL _Pragma("unroll 1")
#else
#define MC_UNROLL
#define MC_NO_UNROLL
#endif

// Conditions that the compiler should expect to hold, or to fail.
#define MC_USUALLY(CONDITION) (__builtin_expect(static_cast<long>(CONDITION), 1) != 0)
#define MC_RARELY(CONDITION) (__builtin_expect(static_cast<long>(CONDITION), 0) != 0)

// For a short loop that the CPU must unroll too.
#ifdef __CUDACC__
#define MC_ALWAYS_UNROLL MC_UNROLL
#else
#define MC_ALWAYS_UNROLL _Pragma("GCC unroll 8")
#endif

namespace mc::detail {

using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i64 = std::int64_t;

#ifdef __CUDACC_RTC__
inline constexpr double infinity = __builtin_bit_cast(double, 0x7ff0000000000000);
inline constexpr double not_a_number = __builtin_bit_cast(double, 0x7ff8000000000000);
#else
inline constexpr double infinity = __builtin_huge_val();
inline constexpr double not_a_number = __builtin_nan("");
#endif

MC_INLINE void copy_bytes(void* to, const void* from, std::size_t count) {
#ifdef __CUDA_ARCH__
  memcpy(to, from, count);
#else
  __builtin_memcpy(to, from, count);
#endif
}

template <class To, class From>
MC_INLINE To bit_copy(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  copy_bytes(&to, &from, sizeof to);
  return to;
}

/// As std::popcount, which device code cannot call.
MC_INLINE u32 bits_set(u32 word) {
#ifdef __CUDA_ARCH__
  return __popc(word);
#else
  return __builtin_popcount(word);
#endif
}

template <class T>
MC_INLINE constexpr T divide_up(T count, T size) {
  return count / size + (count % size != 0 ? 1 : 0);
}

}  // namespace mc::detail
