// TOML text to settings and back.
#pragma once

#include "../settings/setting.hpp"

namespace mc::detail {

inline constexpr int most_nesting = 16;

/// Tables keep the order in which they were written. Throws InputError that starts "name:line: ".
Setting parse_toml(const std::string& text, const std::string& name);

/// One value as typed on a command line: TOML if it is, and otherwise text.
Setting parse_value(const std::string& text);

/// A document in which the top-level tables are sections. With `comments`, each key is followed by its help.
std::string write_toml(const Setting& root, bool comments = false);

/// Any text as whole lines of comment.
std::string toml_comment(const std::string& text);

}  // namespace mc::detail
