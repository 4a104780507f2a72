// Everything about a run but its sums, as TOML.
#pragma once

#include "../plan/run.hpp"

namespace mc::detail {

std::string write_run(const Run& run);
/// Throws InputError if the text is not what write_run gives, or gave in an earlier release.
Run read_run(const std::string& text);

}  // namespace mc::detail
