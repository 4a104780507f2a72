// Configs and exact answers that the tests of importance sampling share.
#pragma once

#include <fmt/format.h>

#include <cmath>

#include "../support/command.hpp"

namespace test {

inline double normal_above(double z) { return std::erfc(z / std::sqrt(2.0)) / 2; }
inline double normal_height(double z) { return std::exp(-z * z / 2) * 0.3989422804014327; }

/// One sample's variance, over the square of the answer.
inline double relative_variance(const Outcome& outcome, const std::string& output, double exact) {
  return std::pow(outcome[output].error / exact, 2) * static_cast<double>(outcome.samples);
}

/// A formula config with the inputs x1, x2 and so on.
inline std::string with_inputs(int count, const std::string& distribution, const std::string& rest) {
  std::string config = "model = 'formula'\n";
  for (int i = 1; i <= count; ++i) config += fmt::format("inputs.x{}.distribution = '{}'\n", i, distribution);
  return config + rest;
}

/// The sum of a term over those inputs, from the first that is named. The term has {0} for an input's number.
inline std::string summed(const std::string& term, int last, int first = 1) {
  std::string sum;
  for (int i = first; i <= last; ++i) sum += (i > first ? " + " : "") + fmt::format(fmt::runtime(term), i);
  return fmt::format("({})", sum);
}

/// A standard normal, which is 0.6 x1 + 0.8 x2, is over b. Its probability is normal_above(b).
inline const std::string& tail_config() {
  static const std::string config = with_inputs(2, "normal", R"toml(parameters.b = 6
      importance = { output = "failed", score = "g" }
      run.samples = 1e5
      tallies.sides = { value = "x1", bins = [-50, 0, 50] }
      derived.mean_excess = "excess / failed"
      controls.x2 = 0
      [formulas]
      z = "0.6 * x1 + 0.8 * x2"
      g = "b - z"
      failed = "g <= 0"
      excess = "max(-g, 0)"
      elsewhere = "max(failed, x1 < -5)"
      )toml");
  return config;
}

inline std::string model_in(const std::string& file) {
  return "model = '" + (source_folder() / "tests/importance" / file).string() + "'\n";
}

}  // namespace test
