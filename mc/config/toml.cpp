#include "toml.hpp"

#include <fmt/format.h>

// toml++ 3.3 asserts on some bad input, such as "[&", which it goes on to report properly. With NDEBUG it would have
// the compiler assume the same.
#pragma push_macro("NDEBUG")
#undef NDEBUG
#define TOML_ASSERT(condition) static_cast<void>(0)
#include <toml++/toml.h>
#pragma pop_macro("NDEBUG")

#include <algorithm>
#include <cctype>

#include "../../rng/base/error.hpp"
#include "../settings/names.hpp"
#include "../system/text_file.hpp"

namespace mc::detail {
namespace {

/// toml++ recurses on the parts of a key without a limit, so depth is checked before it sees the text.
void check_nesting(const std::string& text, const std::string& name) {
  int brackets = 0, dots = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '#') {
      at = std::min(text.find('\n', at), text.size()) - 1;
    } else if (c == '"' || c == '\'') {
      const std::string close(text.compare(at, 3, std::string(3, c)) == 0 ? 3 : 1, c);
      for (at += close.size(); at < text.size() && text.compare(at, close.size(), close) != 0; ++at) {
        if (c == '"' && text[at] == '\\') ++at;
      }
      while (close.size() == 3 && at + 1 < text.size() && text[at + 1] == c) ++at;
    }
    if (c == '[' || c == '{') ++brackets;
    if ((c == ']' || c == '}') && brackets > 0) --brackets;
    if (c == '.') ++dots;
    if (c == '\n' || c == ',' || c == '=') dots = 0;
    if (brackets <= most_nesting && dots <= most_nesting) continue;
    throw InputError(fmt::format("{}:{}: keys, lists and tables may be nested {} deep at most", name,
                                 1 + std::count(text.data(), text.data() + at, '\n'), most_nesting));
  }
}

Setting convert(const toml::node& node, const std::string& name) {
  Setting setting;
  const int line = static_cast<int>(node.source().begin.line);
  if (const auto* table = node.as_table()) {
    std::vector<std::pair<const toml::key*, const toml::node*>> entries;
    for (const auto& [key, value] : *table) entries.emplace_back(&key, &value);
    std::ranges::sort(entries,
                      [](const auto& a, const auto& b) { return a.first->source().begin < b.first->source().begin; });
    for (const auto& [key, value] : entries) setting.items.emplace_back(convert(*value, name)).key = key->str();
  } else if (const auto* list = node.as_array()) {
    setting.type = Setting::Type::list;
    for (const toml::node& item : *list) setting.items.push_back(convert(item, name));
  } else if (node.is_boolean()) {
    setting = Setting::of(node.as_boolean()->get());
  } else if (node.is_integer()) {
    setting = Setting::of(node.as_integer()->get());
  } else if (node.is_floating_point()) {
    setting = Setting::of(node.as_floating_point()->get());
  } else if (node.is_string()) {
    setting = Setting::of(node.as_string()->get());
  } else {
    throw InputError(fmt::format("{}:{}: no key takes a date or a time of day; put a duration in quotes", name, line));
  }
  setting.line = line;
  return setting;
}

/// What to try, for the slips that people make in a line of TOML.
const char* advice(const std::string& line, std::string_view problem) {
  const std::string code = line.substr(0, line.find('#'));
  const std::size_t start = code.find_first_not_of(" \t=", code.find('='));
  const std::string value = start == std::string::npos ? "" : code.substr(start);
  const auto has = [&](const char* part) { return problem.find(part) != std::string_view::npos; };
  if (has("utf-8")) return "; save the file as UTF-8";
  if (has("escape") || has("unicode scalar")) return "; write / between folders, or put the path in 'single quotes'";
  if (has("redefine") || has("already")) return "; give each key and table once";
  if (has("representable")) return "; put a seed past 2^63-1 in quotes";
  if (code.find("\xe2\x80") != std::string::npos || code.find("\xc2\xa0") != std::string::npos) {
    return "; retype typographic quotes, dashes and spaces as plain ones";
  }
  if (lower_case(value).starts_with("true") || lower_case(value).starts_with("false"))
    return "; write true or false in lower case";
  if (value.find_first_of("0123456789+-.") == 0)
    return "; write numbers as 0.5, 1000 or 1e9, with a decimal point, and other text in quotes";
  if (!value.empty() && is_identifier(value.substr(0, 1))) return "; put text in quotes";
  return "";
}

}  // namespace

Setting parse_toml(const std::string& text, const std::string& name) {
  check_nesting(text, name);
  try {
    return convert(toml::parse(text), name);
  } catch (const toml::parse_error& error) {
    std::size_t start = 0;
    for (auto line = error.source().begin.line; line > 1 && text.find('\n', start) != std::string::npos; --line) {
      start = text.find('\n', start) + 1;
    }
    std::string line = fmt::format("{:.120}", text.substr(start, text.find('\n', start) - start));
    std::ranges::replace_if(
        line, [](unsigned char c) { return c < ' '; }, ' ');
    if (!is_utf8(line))
      std::ranges::replace_if(
          line, [](unsigned char c) { return c > 127; }, '?');
    throw InputError(fmt::format("{}:{}: {}{}\n    {}", name, error.source().begin.line, error.description(),
                                 advice(line, error.description()), line));
  }
}

Setting parse_value(const std::string& text) {
  try {
    const Setting root = parse_toml("value = " + text, "");
    if (root.items.size() == 1) return root.items.front();
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): then it is text
  }
  return Setting::of(text);
}

std::string toml_comment(const std::string& text) {
  std::string lines = "# ";
  for (const char c : text) {
    // TOML allows no control characters in a comment.
    lines += c == '\n' ? "\n# " : std::string(1, std::iscntrl(static_cast<unsigned char>(c)) != 0 ? ' ' : c);
  }
  return lines + "\n";
}

std::string write_toml(const Setting& root, bool comments) {
  const auto line = [&](const Setting& item) {
    const std::string assignment = key_text(item.key) + " = " + item.to_string();
    if (!comments || item.help.empty()) return assignment + "\n";
    const bool beside = assignment.size() < 32 && item.help.find('\n') == std::string::npos;
    return beside ? fmt::format("{:<32}{}", assignment, toml_comment(item.help))
                  : toml_comment(item.help) + assignment + "\n";
  };
  std::string head, sections;
  for (const Setting& item : root.items) {
    if (item.type != Setting::Type::table) {
      head += line(item);
    } else if (!item.items.empty()) {
      sections += fmt::format("\n[{}]\n", key_text(item.key));
      for (const Setting& entry : item.items) sections += line(entry);
    }
  }
  return head + sections;
}

}  // namespace mc::detail
