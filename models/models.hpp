// The built-in models, compiled once, for a command line's list.
#pragma once

#include <vector>

#include "../mc/model_list.hpp"

namespace mc {

std::vector<NamedModel> built_in_models();

}  // namespace mc
