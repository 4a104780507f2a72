// A battery's outcome in words.
#include <fmt/format.h>

#include "../plan/enum_names.hpp"
#include "family.hpp"

namespace mc::detail {
namespace {

std::string advice(const SeedingOptions& options) {
  if (options.words)
    return "Give each stream its own part of one generator's period, or use a counter-based generator such as Philox.";
  if (options.seeds.empty() && options.scheme == Scheme::subsequence) return "Use another seed, or Philox.";
  return "Use one seed for the whole run and a subsequence for each stream, counting on across launches: "
         "curand_init(seed, k, 0, &state).";
}

}  // namespace

const std::vector<std::string>& scheme_names() {
  static const std::vector<std::string> names{"subsequence", "seed", "offset", "hashed", "clock"};
  return names;
}

std::string subject_of(const SeedingOptions& options) {
  if (options.words) return "the given words";
  static constexpr const char* ways[] = {"by subsequence", "by seed", "by offset", "by hashed seed", "by clock"};
  return fmt::format("{} {}", name_of(options.generator),
                     options.seeds.empty() ? ways[static_cast<int>(options.scheme)] : "with the given seeds");
}

std::string verdict_of(const SeedingOptions& options, const SeedingReport& report, std::size_t across) {
  if (report.passed) {
    const bool by_seed = !options.words && options.seeds.empty() && options.scheme == Scheme::seed;
    return fmt::format("No correlation was found between {} streams of {}, in their first {} draws.{}{}",
                       report.streams, report.subject, report.draws,
                       by_seed ? " Runs with nearby seeds still share nearly all their streams." : "",
                       report.draws < 4 ? " Streams that run into each other show only with 4 draws or more." : "");
  }
  const std::span tests(report.tests);
  const SeedingTest* worst = &*std::ranges::min_element(tests.first(across), {}, &SeedingTest::p_value);
  if (worst->passed) {
    return fmt::format(
        "Successive words within the streams of {} are not independent: {}. Use another generator, such as Philox.",
        report.subject, std::ranges::min(tests, {}, &SeedingTest::p_value).worst);
  }
  // Repeated streams explain any other failure, so they are named first.
  for (const SeedingTest& test : report.tests) {
    if (!test.passed && (test.name == "overlap" || test.name == "duplicate seeds")) worst = &test;
  }
  return fmt::format("The streams of {} are not independent and uniform: {}. {}", report.subject, worst->worst,
                     advice(options));
}

}  // namespace mc::detail
