// What a seeding does to one model's results, measured over replicates against Philox by subsequence.
#pragma once

#include "../run/planner.hpp"
#include "../seeding.hpp"

namespace mc::detail {

/// How one seeding's replicates behaved.
struct Behaviour {
  double mean = 0;
  /// The true scatter of the means over their reported error, and how often their intervals held the reference's mean.
  double scatter = 0, coverage = 0;
};

struct Effect {
  std::string output;
  Behaviour suspect, reference;
  double bias = 0, bias_error = 0;
  /// The error that one replicate reports.
  double error = 0;
  /// Corrected for the number of outputs.
  double p_value = 1;
};

/// plan(options) gives a planner that holds the model. `options` are those of one replicate; the seeding's generator,
/// scheme and seed replace theirs.
std::vector<Effect> measure_effects(const std::function<Planner(const Options&)>& plan, Options options,
                                    const SeedingOptions& seeding, u64 replicates);

/// In a sentence.
std::string effect_verdict(const std::vector<Effect>& effects);

}  // namespace mc::detail
