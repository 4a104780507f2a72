// Adding the runs of several files: shards of one run, or independent runs with different seeds.
#pragma once

#include "result_file.hpp"

namespace mc::detail {

/// The result does not depend on the order of `paths`. Throws InputError if the runs differ or overlap.
Run merge_files(const std::vector<std::string>& paths);

}  // namespace mc::detail
