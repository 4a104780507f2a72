// A result as one self-contained web page.
#pragma once

#include <optional>

#include "../file/result_file.hpp"
#include "../format/seeding_output.hpp"

namespace mc::detail {

/// `file` is the result's name, and `point` the one to show in full. Throws Error if gnuplot is missing or fails.
std::string run_page(const Run& run, const std::string& file, std::optional<std::size_t> point);
std::string seeding_page(const SeedingOutcome& outcome);

}  // namespace mc::detail
