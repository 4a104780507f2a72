// What a config needs to know of formula models.
#pragma once

#include <algorithm>
#include <string_view>

#include "../settings/setting.hpp"

namespace mc::detail {

/// The model's name in a plan. A config may write it in any case.
inline constexpr const char* formula_model_name = "formula";
inline bool is_formula(std::string_view model) { return model == formula_model_name; }

/// The sections that a formula model has beside [parameters]. They are kept among its parameters.
inline constexpr const char* formula_sections[] = {"inputs",  "correlations", "helpers", "formulas",
                                                   "tallies", "derived",      "controls"};

/// A number may have a section's name, if there is no such section.
inline bool is_formula_section(const Setting& parameter) {
  return parameter.type == Setting::Type::table && std::ranges::count(formula_sections, parameter.key) > 0;
}

}  // namespace mc::detail
