// What a config needs to know of formula models.
#pragma once

#include <algorithm>

#include "../settings/setting.hpp"

namespace mc::detail {

/// The sections that a formula model has beside [parameters]. They are kept among its parameters.
inline constexpr const char* formula_sections[] = {"inputs",  "correlations", "helpers", "formulas",
                                                   "tallies", "derived",      "controls"};

/// A number may have a section's name, if there is no such section.
inline bool is_formula_section(const Setting& parameter) {
  return parameter.type == Setting::Type::table && std::ranges::count(formula_sections, parameter.key) > 0;
}

}  // namespace mc::detail
