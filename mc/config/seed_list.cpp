#include "seed_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "../../rng/base/error.hpp"
#include "../settings/names.hpp"

namespace mc::detail {
namespace {

std::optional<std::uint64_t> read_seed(std::string_view word) {
  const bool negative = word.starts_with('-'), hex = word.starts_with("0x") || word.starts_with("0X");
  if (negative) word.remove_prefix(1);
  if (hex) word.remove_prefix(2);
  std::uint64_t seed = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), seed, hex ? 16 : 10);
  if (error != std::errc() || end != word.data() + word.size()) return {};
  return negative ? -seed : seed;
}

void split(std::string_view line, std::vector<std::string_view>& words) {
  constexpr std::string_view gaps = " \t,;\"[]";
  words.clear();
  for (std::size_t at = 0; (at = line.find_first_not_of(gaps, at)) != std::string_view::npos;
       at += words.back().size()) {
    words.push_back(line.substr(at, line.find_first_of(gaps, at) - at));
  }
}

}  // namespace

std::vector<std::uint64_t> read_seed_list(const std::string& text, const std::string& name) {
  std::vector<std::uint64_t> seeds;
  std::vector<std::string_view> words;
  std::size_t column = 0, columns = 1, number = 0;
  bool one_line = false;
  const auto refuse = [&](const std::string& why) { throw InputError(fmt::format("{}:{}: {}", name, number, why)); };
  for (std::string_view rest = text; !rest.empty();
       rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1)) {
    ++number;
    split(rest.substr(0, rest.find_first_of("#\n")), words);
    if (words.empty()) continue;
    // Text before the first seed is a title or a heading.
    if (seeds.empty() && words[0].find_first_of("0123456789-") != 0) {
      const auto found = std::ranges::find_if(
          words, [](std::string_view word) { return lower_case(std::string(word)).starts_with("seed"); });
      columns = found != words.end() ? words.size() : 1;
      column = columns > 1 ? found - words.begin() : 0;
      continue;
    }
    // A first line of another width than the heading must hold all the seeds.
    const bool all = seeds.empty() && words.size() != columns;
    if (one_line || (!all && words.size() != columns)) refuse(R"(give one seed a line, or head their column "seed")");
    one_line = all;
    for (std::size_t i = all ? 0 : column; i < (all ? words.size() : column + 1); ++i) {
      const auto seed = read_seed(words[i]);
      if (!seed)
        refuse(in_quotes(words[i].substr(0, 40)) +
               " is not a whole number below 2^64; a spreadsheet may have rounded it");
      seeds.push_back(*seed);
    }
  }
  if (seeds.size() < 32) throw InputError(fmt::format("{} has {} seeds, and the tests need 32", name, seeds.size()));
  return seeds;
}

}  // namespace mc::detail
