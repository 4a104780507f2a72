// Checking a plan that was read from a file.
#pragma once

#include "../plan/run.hpp"

namespace mc::detail {

/// Text that was edited, or written by something else, must not send the estimators outside their arrays. Throws
/// InputError.
void check_fit(const Run& run);

}  // namespace mc::detail
