// Preloaded, this ends a program that calls one of the C library's functions whose rounding no standard fixes.
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

/// The compilers that the program starts may call them.
__attribute__((constructor)) void spare_children() { unsetenv("LD_PRELOAD"); }

/// So may HDF5, which sizes its tables with them.
void* function_for(const void* caller, const char* name) {
  Dl_info found{};
  if (dladdr(caller, &found) != 0 && std::strstr(found.dli_fname, "libhdf5") != nullptr) return dlsym(RTLD_NEXT, name);
  std::fprintf(stderr, "%s called the C library's %s\n", found.dli_fname, name);
  std::abort();
}

}  // namespace

// A second argument that a function lacks is passed on, and ignored.
#define FORBID_ONE(NAME, TYPE)                                                                             \
  extern "C" TYPE forbidden_##NAME(TYPE x, TYPE y) asm(#NAME);                                             \
  TYPE forbidden_##NAME(TYPE x, TYPE y) {                                                                  \
    return reinterpret_cast<TYPE (*)(TYPE, TYPE)>(function_for(__builtin_return_address(0), #NAME))(x, y); \
  }
#define FORBID(NAME) FORBID_ONE(NAME, double) FORBID_ONE(NAME##f, float) FORBID_ONE(NAME##l, long double)

// clang-format off
FORBID(exp) FORBID(exp2) FORBID(exp10) FORBID(expm1) FORBID(log) FORBID(log2) FORBID(log10) FORBID(log1p) FORBID(pow)
FORBID(sin) FORBID(cos) FORBID(sincos) FORBID(tan) FORBID(asin) FORBID(acos) FORBID(atan) FORBID(atan2) FORBID(hypot)
FORBID(sinh) FORBID(cosh) FORBID(tanh) FORBID(asinh) FORBID(acosh) FORBID(atanh) FORBID(erf) FORBID(erfc) FORBID(cbrt)
FORBID(lgamma) FORBID(tgamma)
    // clang-format on
