// The [sweep] table.
#pragma once

#include "plan.hpp"

namespace mc::detail {

inline constexpr std::size_t most_sweep_points = 100'000;

/// Sets a sweep's keys and values. `name` is that of the table, for errors.
void read_sweep(const Setting& table, Sweep& sweep, const std::string& name = "sweep");

/// Each of a range's numbers rounded, without the repeats that this makes.
std::vector<Setting> rounded_to_whole(const std::vector<Setting>& values);

/// A table that reads back as the same sweep.
Setting sweep_table(const Sweep& sweep);

}  // namespace mc::detail
