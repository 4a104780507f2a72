// One output's group in a result file.
#pragma once

#include "../estimate/estimate.hpp"
#include "labelled_group.hpp"

namespace mc::detail {

void write_output(h5::Writer& file, const Plan& plan, const Report& report, std::size_t output,
                  const DimensionNames& names);

}  // namespace mc::detail
