// The few compiler-specific spellings that let one source serve the GPU and the CPU.
#pragma once

#include <cstddef>
#include <cstdint>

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

namespace mc::detail {

using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i64 = std::int64_t;

inline constexpr double infinity = __builtin_huge_val();
inline constexpr double not_a_number = __builtin_nan("");

template <class To, class From>
MC_INLINE To bit_copy(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
#ifdef __CUDA_ARCH__
  To to;
  memcpy(&to, &from, sizeof to);
#else
  To to;
  __builtin_memcpy(static_cast<void*>(&to), &from, sizeof to);
#endif
  return to;
}

template <class T>
MC_INLINE constexpr T divide_up(T count, T size) {
  return count / size + (count % size != 0 ? 1 : 0);
}

}  // namespace mc::detail
