// A formula config as C++. Parameters are members of the sampler, so a sweep compiles once.
#pragma once

#include <map>
#include <memory>

#include "../settings/setting.hpp"
#include "../settings/value_traits.hpp"
#include "code_writer.hpp"
#include "input_distributions.hpp"

namespace mc::detail {

inline constexpr std::size_t most_inputs = 500, most_formulas = 200, most_correlated = 64;

struct Translation {
  /// Its members are `tables` as mc::Array and then `numbers`, with one of each at least.
  GeneratedSampler sampler;
  std::vector<double> numbers;
  std::vector<std::shared_ptr<const InputDistribution>> tables;
  std::size_t draws = 0;
  /// Each output's name and formula, and each control's name and mean.
  std::vector<std::pair<std::string, std::string>> outputs;
  NamedNumbers controls;
  /// Of each output.
  std::vector<ValueTraits> traits;
};

/// Tables are slow to make, so a sweep's points share those that are the same.
using InputCache = std::map<std::string, std::shared_ptr<const InputDistribution>>;

/// `config` has the parameters, and the tables inputs, correlations, formulas and controls.
Translation translate(const Setting& config, bool single, InputCache& cache);

}  // namespace mc::detail
