// A formula config as C++. Parameters are members of the sampler, so a sweep compiles once.
#pragma once

#include "../result.hpp"
#include "../settings/value_traits.hpp"
#include "input_writer.hpp"

namespace mc::detail {

struct FormulaTally {
  std::string name, help;
  Axis axis;
  bool density = false;
};

struct Translation {
  /// Its members are `tables` as mc::Array, any `tallies` as mc::Tally<1>, and then `numbers`. It has a table and a
  /// number at least.
  GeneratedSampler sampler;
  std::vector<SamplerWriter::SharedTable> tables;
  std::vector<FormulaTally> tallies;
  std::vector<double> numbers;
  double draws = 0;
  /// As InputWriter::draw_names().
  std::vector<std::string> draw_names;
  std::vector<DrawnInput> inputs;
  /// The outputs that the sampler returns, those that are derived, and each control's name and mean.
  NamedFormulas outputs, derived;
  NamedNumbers controls;
  /// Of each output.
  std::vector<ValueTraits> traits;
};

/// `config` has the parameters, and the tables that sections.hpp lists.
Translation translate(const Setting& config, bool single, InputCache& cache);

}  // namespace mc::detail
