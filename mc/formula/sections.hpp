// What a config needs to know of formula models.
#pragma once

namespace mc::detail {

/// The sections that a formula model has beside [parameters]. They are kept among its parameters.
inline constexpr const char* formula_sections[] = {"inputs", "correlations", "formulas", "controls"};

}  // namespace mc::detail
