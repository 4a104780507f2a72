// The group /importance of a result file.
#pragma once

#include "../estimate/estimate.hpp"
#include "labelled_group.hpp"

namespace mc::detail {

void write_importance(h5::Writer& file, const Plan& plan, const Report& report, const DimensionNames& names);

}  // namespace mc::detail
