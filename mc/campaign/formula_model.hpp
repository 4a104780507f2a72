// The model that a config's formulas make.
#pragma once

#include "catalogue.hpp"

namespace mc::detail {

/// It is translated and compiled when its parameters are bound. With `traced`, a replay hears of every draw.
FoundModel formula_model(const Config& config, bool traced);

/// Columns of one file look like rows that belong together, but each input is drawn by itself. `written` is the config.
void warn_of_columns_apart(const Setting& written, Plan& plan);

}  // namespace mc::detail
