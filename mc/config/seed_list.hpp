// The seeds that a program used, as it logged them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace mc::detail {

inline constexpr std::size_t most_seed_bytes = std::size_t{512} << 20;

/// One seed a line, all on one line, or the column headed "seed". Seeds are decimal or 0x hex; a negative one wraps as
/// it does in C. Throws InputError that starts with `name`.
std::vector<std::uint64_t> read_seed_list(const std::string& text, const std::string& name);

}  // namespace mc::detail
