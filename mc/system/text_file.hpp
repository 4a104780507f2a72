// Reading the files that users hand over.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace mc::detail {

/// A file's bytes. Throws InputError, naming the file, if it is missing, a folder, or over `limit` bytes.
std::string read_file(const std::filesystem::path& path, std::size_t limit);

/// As read_file, without a byte order mark, with UTF-16 turned into UTF-8 and every line ending into \n.
std::string read_text_file(const std::filesystem::path& path, std::size_t limit);

bool is_utf8(std::string_view bytes);

/// `path` beside `folder`, unless it is absolute. Refuses control characters, which a backslash in TOML leaves. If no
/// file has that very name, backslashes are taken to separate folders.
std::filesystem::path resolve_path(const std::filesystem::path& folder, const std::string& path,
                                   const std::string& key);

}  // namespace mc::detail
