// Compiled models, kept in a folder of the user's own.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "../../rng/base/error.hpp"

namespace mc::detail {

struct Compilation {
  /// The compiler and its flags.
  std::vector<std::string> command;
  std::string source, source_name;
};

struct Compiled {
  std::filesystem::path library;
  /// Every file that the compiler read. A relative path is that of a carried header; all others are absolute.
  std::vector<std::filesystem::path> inputs;
};

/// Makes it if need be. Throws Error if it is not the user's alone.
std::filesystem::path cache_folder();

/// A shared library of the source: from the cache if the command, the compiler and every input are as they were.
/// Of many processes that want the same one, one compiles and the others wait. A compile error is an InputError.
Compiled compile_cached(const Compilation& compilation);

/// What make(folder of headers) returns, from the cache if `key` and the headers are as they were. Others wait here
/// too.
std::string make_cached(const std::string& key, const std::function<std::string(const std::filesystem::path&)>& make);

/// An InputError with a compiler's output from just before its first error; or an Error, if the compiler hit a limit.
[[noreturn]] void throw_compile_error(const std::string& output);

}  // namespace mc::detail
