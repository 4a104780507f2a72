// What a formula's text shows about its values.
#pragma once

#include <functional>
#include <optional>

#include "../expression/parser.hpp"
#include "../settings/value_traits.hpp"
#include "input_distributions.hpp"

namespace mc::detail {

/// The traits of a part of a formula, and what those of the parts around it depend on.
struct PartTraits {
  ValueTraits value;
  /// Set if it is the same in every sample.
  std::optional<double> constant{};
  /// Of an input by itself: whether single precision tells its draws apart to 2^-32 in its lower tail, and its upper.
  bool fine_below = false, fine_above = false;

  static PartTraits of_constant(double number);
  static PartTraits of_input(const InputDistribution& input);
};

/// `variable` gives those of a variable by its number.
PartTraits formula_traits(const ParsedFormula& formula, const std::function<PartTraits(u32)>& variable);

}  // namespace mc::detail
