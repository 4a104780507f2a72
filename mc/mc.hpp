// All that a model, and a program that runs one, needs.
#pragma once

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#error \
    "mcsim needs compute capability 7.0, and CUDA 12's default is lower: give nvcc -arch, or set CMAKE_CUDA_ARCHITECTURES"
#endif

// A model file is compiled with the library's own copy of this header, and may include another copy by its path.
#ifndef MC_MC_HPP
#define MC_MC_HPP

// Without this, a bare abs(x) is C's, and cuts x to an integer.
#include <math.h>  // NOLINT(modernize-deprecated-headers)

#include "session.hpp"

// mcsim's own headers, and all else of it that nvcc compiles, skip no member in such a list.
#if defined(__CUDACC__) && __CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ == 0 && !defined(MC_NO_SKIPPED_MEMBERS)
#pragma message( \
    "nvcc 12.0 ignores a designated initialiser that follows a skipped member, as .control does in {.samples = 9, .control = true}. Assign such members one by one and define MC_NO_SKIPPED_MEMBERS, or use a later nvcc")
#endif

#endif
