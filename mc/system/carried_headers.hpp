// The headers that models are compiled against. The library carries their text, so they always match its own code, and
// it works from any program in any place.
#pragma once

#include <filesystem>
#include <span>
#include <string_view>

namespace mc::detail {

struct CarriedHeader {
  /// As "mc/mc.hpp".
  std::string_view path, text;
};

/// cmake/carry_headers.cmake writes these two.
std::span<const CarriedHeader> carried_headers();
const char* carried_headers_digest();

/// Writes them all into a new folder, for a compiler to read.
void write_headers(const std::filesystem::path& folder);

}  // namespace mc::detail
