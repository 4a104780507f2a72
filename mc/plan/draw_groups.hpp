// The groups of draws that sensitivity indices are of.
#pragma once

#include <vector>

#include "../../rng/base/portability.hpp"
#include "../options.hpp"
#include "../settings/drawn_input.hpp"
#include "asked.hpp"

namespace mc::detail {

/// With the inputs that are each a group of their own. A result file with more is not read.
inline constexpr u32 most_draw_groups = 1000;

struct DrawGroups {
  /// Stands for the group of a draw that is in none.
  static constexpr u32 none = ~0U;

  std::vector<std::string> names;
  /// As HybridRules has it.
  std::vector<u32> of_draw;
  /// Of each group that is one input; otherwise NaN.
  std::vector<double> sds;
};

/// A model with inputs has a group for each that no named group takes. Another has only the named groups. Throws
/// InputError.
DrawGroups group_draws(const Sensitivity& asked, const std::vector<DrawnInput>& inputs);

/// The `Held` of PickFreeze for a sampler that returns these outputs and sets no others; 0 without indices.
u32 held_index_columns(const Options& options, const std::vector<DrawnInput>& inputs,
                       const std::vector<std::string>& returned);

/// What a pilot found of one output value at one sweep point, as ChosenValue has it.
struct Centring {
  double centre = 0, scale = 1;
};

}  // namespace mc::detail
