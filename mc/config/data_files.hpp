// Numbers that a config takes from CSV files.
#pragma once

#include "config.hpp"

namespace mc::detail {

/// Replaces each { file = ... } within a setting by its numbers, and notes the file in the config.
void load_data(Setting& setting, const std::string& key, Config& config);

}  // namespace mc::detail
