// Names that users type.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mc::detail {

/// Letters, digits and underscores, not starting with a digit; at most 64 of them.
bool is_identifier(std::string_view name);

std::string lower_case(std::string text);

/// In double quotes, with TOML's escapes, so that no control character reaches a terminal.
std::string in_quotes(std::string_view text);

/// The known name that the user is likely to have meant, if any is near enough.
std::optional<std::string> likely_name(const std::string& name, const std::vector<std::string>& known);

/// `unknown <what> "<name>"`, then the nearest of the known names, or a list of them.
std::string unknown_name(const std::string& what, const std::string& name, const std::vector<std::string>& known);

}  // namespace mc::detail
