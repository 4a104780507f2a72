// The one place that names each option for configs, validation and result files.
#pragma once

#include "../options.hpp"
#include "../settings/fields.hpp"

namespace mc::detail {

/// Counts stay exact as doubles.
inline constexpr double most_samples = 9e15;

/// Each of these reads one table of a config into the options, checks them, and records them in the fields.
void describe_run(Options& options, Fields& fields);
void describe_rng(Options& options, Fields& fields);
void describe_output(Options& options, Fields& fields);
void describe_importance(Options& options, Fields& fields);

/// Seconds from a number, or from text such as "90s", "10m", "1h30m" or "1:30:00".
void describe_duration(const std::string& name, double& seconds, const std::string& help, Fields& fields);

/// Checks options that came from C++.
void validate(Options options);

}  // namespace mc::detail
