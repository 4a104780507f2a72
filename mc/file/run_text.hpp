// Everything about a run but its sums, as TOML.
#pragma once

#include "../plan/run.hpp"

namespace mc::detail {

inline constexpr const char* stop_reason_names[] = {"samples", "precision", "time_limit", "interrupted"};
inline constexpr const char* output_kind_names[] = {"value", "tally", "derived"};

std::string write_run(const Run& run);
/// Throws InputError if the text is not what write_run gives.
Run read_run(const std::string& text);

/// The first thing that keeps two plans' sums from being added, as "x was 1 and is now 2"; empty if nothing does.
/// Seeds are not compared.
std::string plan_difference(const Plan& was, const Plan& is);

}  // namespace mc::detail
