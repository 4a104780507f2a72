#include "setting.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "../../rng/base/error.hpp"
#include "names.hpp"

namespace mc::detail {
namespace {

/// A table's key, or with an empty key a list's index.
struct Step {
  std::string key;
  std::size_t index = 0;
};

/// Empty if the path is malformed.
std::vector<Step> split_path(const std::string& path) {
  std::vector<Step> steps;
  for (std::size_t at = 0; at < path.size() && steps.size() < 32;) {
    if (path[at] == '[' && !steps.empty()) {
      Step step;
      const auto [end, error] = std::from_chars(path.data() + at + 1, path.data() + path.size(), step.index);
      if (error != std::errc() || *end != ']') return {};
      steps.push_back(step);
      at = end - path.data() + 1;
    } else {
      if (!steps.empty() && path[at++] != '.') return {};
      const std::size_t end = std::min(path.find_first_of(".[", at), path.size());
      if (end == at) return {};
      steps.push_back({path.substr(at, end - at)});
      at = end;
    }
    if (at == path.size()) return steps;
  }
  return {};
}

const Setting* child(const Setting& parent, const Step& step) {
  if (!step.key.empty()) return parent.find(step.key);
  return parent.type == Setting::Type::list && step.index < parent.items.size() ? &parent.items[step.index] : nullptr;
}

}  // namespace

const Setting* Setting::find(const std::string& name) const {
  const auto found = std::ranges::find(items, name, &Setting::key);
  return type != Type::table || found == items.end() ? nullptr : &*found;
}

Setting& Setting::set(const std::string& name, Setting value) {
  value.key = name;
  const auto found = std::ranges::find(items, name, &Setting::key);
  return found == items.end() ? items.emplace_back(std::move(value)) : *found = std::move(value);
}

const Setting& Setting::follow(const std::string& path, bool& whole) const {
  const Setting* at = this;
  whole = false;
  for (const Step& step : split_path(path)) {
    const Setting* next = child(*at, step);
    whole = next != nullptr;
    if (!whole) break;
    at = next;
  }
  return *at;
}

void Setting::set_path(const std::string& path, Setting value) {
  const std::vector<Step> steps = split_path(path);
  if (steps.empty())
    throw InputError(in_quotes(path.substr(0, 80)) + " is not a key such as run.samples or layers[0].g");
  Setting* at = this;
  for (const Step& step : steps) {
    if (const Setting* next = child(*at, step)) {
      at = &at->items[next - at->items.data()];
    } else if (!step.key.empty() && at->type == Type::table) {
      at = &at->set(step.key, {});
      at->line = value.line;
    } else {
      throw InputError(
          fmt::format("{} leads nowhere: {} has no {}", in_quotes(path), at->brief(),
                      step.key.empty() ? fmt::format("item {}", step.index) : "key " + in_quotes(step.key)));
    }
  }
  value.key = at->key;
  *at = std::move(value);
}

Setting without_unused(Setting setting) {
  std::erase_if(setting.items, [](const Setting& item) { return item.unused; });
  for (Setting& item : setting.items) item = without_unused(std::move(item));
  return setting;
}

std::string key_text(const std::string& key) { return is_identifier(key) ? key : in_quotes(key); }

std::string Setting::to_string() const {
  if (type == Type::boolean) return integer != 0 ? "true" : "false";
  if (type == Type::integer) return std::to_string(integer);
  if (type == Type::text) return in_quotes(text);
  if (type == Type::real) {
    const std::string digits = fmt::format("{}", real);
    return digits.find_first_of(".en") == std::string::npos ? digits + ".0" : digits;
  }
  std::string joined;
  for (const Setting& item : items) {
    joined += (joined.empty() ? "" : ", ") + (type == Type::table ? key_text(item.key) + " = " : "") + item.to_string();
  }
  if (type == Type::list) return "[" + joined + "]";
  return items.empty() ? "{}" : "{ " + joined + " }";
}

std::string Setting::brief() const {
  std::string whole = to_string();
  if (whole.size() <= 60) return whole;
  std::size_t cut = 57;
  while ((whole[cut] & 0xc0) == 0x80) --cut;  // not inside a UTF-8 character
  return whole.substr(0, cut) + "...";
}

std::string first_difference(const Setting& was, const Setting& is, const std::string& path) {
  const bool alike = was.type == is.type && !was.items.empty() && was.items.size() == is.items.size() &&
                     std::ranges::equal(was.items, is.items, {}, &Setting::key, &Setting::key);
  for (std::size_t i = 0; alike && i < was.items.size(); ++i) {
    const std::string inner = was.type == Setting::Type::list ? fmt::format("{}[{}]", path, i)
                                                              : path + (path.empty() ? "" : ".") + was.items[i].key;
    if (std::string found = first_difference(was.items[i], is.items[i], inner); !found.empty()) return found;
  }
  const bool same_number = was.is_number() && is.is_number() && was.type != is.type && was.number() == is.number();
  if (alike || same_number || was.to_string() == is.to_string()) return "";
  return fmt::format("{} was {} and is now {}", path, was.brief(), is.brief());
}

}  // namespace mc::detail
