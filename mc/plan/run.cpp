#include "run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "prepared_digest.hpp"

namespace mc::detail {

const char* program_version() { return MCSIM_VERSION; }

u64 samples_of(const Run& run) {
  if (run.partials.empty()) return 0;
  u64 samples = std::accumulate(run.partials[0].attempts.begin(), run.partials[0].attempts.end(), u64{0});
  for (const Span& span : run.spans) samples += run.short_streams.empty() ? 0 : span.short_last;
  return samples;
}

std::string BuildInfo::unlike(const BuildInfo& other) const {
  if (program != other.program) return program;
  const bool known = !mathematics.empty() && !other.mathematics.empty();
  return known && mathematics != other.mathematics ? "a processor or C library whose mathematics rounds otherwise" : "";
}

BuildInfo build_of(const Run& run) {
  if (run.plan.portable()) return {"portable arithmetic", ""};
  const auto fact = [&](const char* name, const char* otherwise) {
    const auto found = std::ranges::find(run.facts, name, &Facts::value_type::first);
    return found != run.facts.end() ? found->second : otherwise;
  };
  return {fmt::format("{} with mcsim {} and {}", run.backend, run.version, fact("compiler", "an unknown compiler")),
          fact(mathematics_fact, "")};
}

std::string mathematics_digest() {
  // Two versions of a function differ at about one argument in a thousand.
  static const std::string digest = [] {
    Mixer mixer;
    for (int i = 1; i <= 4096; ++i) {
      const volatile double opaque = i * 0.00213;  // so that the compiler cannot work the values out
      const double x = opaque;
      for (const double y : {std::exp(x), std::log(x), std::pow(x, 1.7), std::sin(x), std::cos(x), std::erfc(x)})
        mixer.add(bit_copy<u64>(y));
    }
    return fmt::format("{:08x}", high_half(mixer.value()));
  }();
  return digest;
}

}  // namespace mc::detail
