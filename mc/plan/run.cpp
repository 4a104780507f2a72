#include "run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace mc::detail {

const char* program_version() { return MCSIM_VERSION; }

u64 samples_of(const Run& run) {
  const auto total = [](const std::vector<Partial>& partials) {
    return partials.empty() ? 0 : std::accumulate(partials[0].attempts.begin(), partials[0].attempts.end(), u64{0});
  };
  return total(run.partials) + total(run.tails);
}

std::string build_of(const Run& run) {
  const auto compiler = std::ranges::find(run.facts, "compiler", &Facts::value_type::first);
  return fmt::format("{} with mcsim {} and {}", run.backend, run.version,
                     compiler != run.facts.end() ? compiler->second : "an unknown compiler");
}

}  // namespace mc::detail
