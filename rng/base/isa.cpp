#include "isa.hpp"

#include <cstdlib>
#include <string>

#include "error.hpp"

namespace mc::detail {

bool supported(Isa isa) {
#ifdef __x86_64__
  if (isa == Isa::avx512) {
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
  }
  if (isa == Isa::avx2) return __builtin_cpu_supports("avx2");
#endif
  return isa == Isa::baseline;
}

const char* name_of(Isa isa) {
  if (isa == Isa::avx512) return "avx512";
  return isa == Isa::avx2 ? "avx2" : "portable";
}

Isa best_isa() {
  const char* variable = std::getenv("MCSIM_ISA");
  const std::string limit = variable != nullptr ? variable : "";
  bool allowed = limit.empty();
  for (const Isa isa : {Isa::avx512, Isa::avx2, Isa::baseline}) {
    allowed = allowed || limit == name_of(isa);
    if (allowed && supported(isa)) return isa;
  }
  throw InputError("MCSIM_ISA is \"" + limit + "\"; use avx512, avx2 or portable");
}

}  // namespace mc::detail
