// One test of the battery: many comparisons, of which the worst counts.
#pragma once

#include <algorithm>
#include <span>

#include "../../kernels/census/census.hpp"
#include "../seeding.hpp"

namespace mc::detail {

inline constexpr double failing_p = 1e-6;

struct Family {
  std::string name;
  double comparisons = 0, least_p = infinity;
  /// Among comparisons whose p-values have underflowed, the larger size is the worse.
  double size = 0;
  std::string worst = "too few streams or draws for this test";

  /// describe() is called only if this is the worst so far.
  template <class Describe>
  void add(double p, double effect_size, const Describe& describe) {
    ++comparisons;
    if (p > least_p || (p == least_p && effect_size <= size)) return;
    least_p = p;
    size = effect_size;
    worst = describe();
  }

  /// With Bonferroni's correction, for this family's comparisons and for the number of families.
  [[nodiscard]] SeedingTest result(std::size_t families) const {
    const double p = comparisons > 0 ? std::min(1.0, least_p * comparisons * static_cast<double>(families)) : 1;
    return {name, p, p >= failing_p, worst};
  }
};

/// Correlation, uniformity, pairs, triples and bit differences. `pairs` are those counted at each lag.
std::vector<Family> judge_counts(std::span<const DrawCounts> counts, std::span<const double> pairs);
/// Pairs and triples of successive words of the same stream. Unless the streams are `disjoint`, different draws would
/// count the same words again, so they are not pooled.
std::vector<Family> judge_along(std::span<const AlongCounts> counts, bool disjoint);
/// Collisions and birthday spacings, among the chunk that the census holds.
std::vector<Family> judge_repeats(Census& census, u32 draws);
Family judge_overlaps(const Overlaps& found, u64 streams, u32 draws);
Family judge_seeds(std::vector<u64> seeds);
/// The linear complexity of the lowest bits of one stream's words.
Family judge_linearity(std::span<const u32> words);

const std::vector<std::string>& scheme_names();
/// As "xorwow by seed".
std::string subject_of(const SeedingOptions& options);
/// The first `across` of the tests compare streams with each other, and the rest look along them.
std::string verdict_of(const SeedingOptions& options, const SeedingReport& report, std::size_t across);

}  // namespace mc::detail
