// Reading an equation such as "2 P -> P2".
#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <vector>

#include "../mc/mc.hpp"

namespace mc::models {

/// The molecules of each species on one side of an equation. An empty side, or "0", has none.
inline std::vector<int> read_side(const std::string& side, const std::vector<std::string>& species, Setup& setup,
                                  const std::string& parameter) {
  std::vector<int> counts(species.size());
  std::size_t at = 0;
  const auto take = [&](const auto& belongs) {
    at = std::min(side.find_first_not_of(" \t", at), side.size());
    const std::size_t start = at;
    while (at < side.size() && belongs(static_cast<unsigned char>(side[at]))) ++at;
    return side.substr(start, at - start);
  };
  const std::string form = R"(must look like "2 A + B -> C", with at most 999 of a species)";
  for (bool first = true;; first = false) {
    const std::string number = take([](int c) { return std::isdigit(c) != 0; });
    take([](int c) { return c == '*'; });
    const std::string name = take([](int c) { return std::isalnum(c) != 0 || c == '_'; });
    const std::string plus = take([](int c) { return c == '+'; });
    const bool ended = plus.empty() && at == side.size();
    if (first && ended && name.empty() && (number.empty() || number == "0")) return counts;
    setup.require(!name.empty() && number.size() <= 3 && (ended || plus == "+"), parameter, form);
    const auto found = std::find(species.begin(), species.end(), name);
    setup.require(found != species.end(), parameter,
                  "unknown species \"" + name + "\"; add it to species, or leave it out if it never changes");
    counts[found - species.begin()] += number.empty() ? 1 : std::stoi(number);
    if (ended) return counts;
  }
}

}  // namespace mc::models
