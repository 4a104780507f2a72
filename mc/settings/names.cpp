#include "names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

namespace mc::detail {
namespace {

/// The edits that turn one into the other, where swapping neighbours is one edit.
std::size_t distance(const std::string& a, const std::string& b) {
  std::vector<std::size_t> before, above(b.size() + 1), row(b.size() + 1);
  std::iota(above.begin(), above.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) row[j] = std::min(row[j], before[j - 2] + 1);
    }
    before = above;
    above = row;
  }
  return above.back();
}

}  // namespace

bool is_identifier(std::string_view name) {
  const auto letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; };
  return !name.empty() && name.size() <= 64 && letter(name.front()) &&
         std::ranges::all_of(name, [&](char c) { return letter(c) || (c >= '0' && c <= '9'); });
}

std::string lower_case(std::string text) {
  for (char& c : text) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return text;
}

std::string in_quotes(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') result += '\\';
    const bool control = static_cast<unsigned char>(c) < ' ' || c == 0x7f;
    result += control ? fmt::format("\\u{:04x}", static_cast<int>(c)) : std::string(1, c);
  }
  return result + '"';
}

std::optional<std::string> likely_name(const std::string& name, const std::vector<std::string>& known) {
  if (known.empty()) return {};
  const std::string typed = name.substr(0, 80);
  const auto from_typed = [&](const std::string& other) {
    return distance(lower_case(typed), lower_case(other.substr(0, 80)));
  };
  const std::string& nearest = *std::ranges::min_element(known, {}, from_typed);
  const bool begun = typed.size() >= 3 && nearest.starts_with(typed);
  // About one edit in three letters is a slip; but whoever types "gpu" does not mean "cpu".
  const std::size_t most_edits = typed == "gpu" ? 0 : (typed.size() + 1) / 3;
  if (begun || from_typed(nearest) <= most_edits) return nearest;
  return {};
}

std::string unknown_name(const std::string& what, const std::string& name, const std::vector<std::string>& known) {
  const std::string message = fmt::format("unknown {} {}", what, in_quotes(name.substr(0, 80)));
  if (known.empty()) return message + "; none is expected here";
  if (const auto likely = likely_name(name, known))
    return fmt::format("{}; did you mean {}?", message, in_quotes(*likely));
  const auto shown = known.begin() + std::min<std::ptrdiff_t>(std::ssize(known), 30);
  return fmt::format("{}; use one of {}{}", message, fmt::join(known.begin(), shown, ", "),
                     shown == known.end() ? "" : ", ...");
}

}  // namespace mc::detail
