#include "arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <charconv>
#include <sstream>

#include "../config/toml.hpp"
#include "../settings/fields.hpp"
#include "../settings/names.hpp"
#include "../system/process.hpp"

namespace mc::detail {
namespace {

namespace po = boost::program_options;

po::options_description options_of(const std::vector<Flag>& flags) {
  po::options_description options("Options", 110);
  for (const Flag& flag : flags) {
    if (flag.value != nullptr) {
      options.add_options()(flag.name, po::value<std::string>()->value_name(flag.value), flag.help);
    } else {
      options.add_options()(flag.name, flag.help);
    }
  }
  options.add_options()("help,h", "show this");
  return options;
}

}  // namespace

Arguments::Arguments(const std::vector<std::string>& words, const std::vector<Flag>& flags) {
  const po::options_description options = options_of(flags);
  try {
    // An abbreviation would stop working as soon as a later flag began the same way.
    const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
    for (const po::option& option : po::command_line_parser(words).options(options).style(style).run().options) {
      if (has(option.string_key) && option.string_key != "set")
        throw InputError("--" + option.string_key + " was given twice");
      (option.string_key.empty() ? operands : values_[option.string_key])
          .push_back(option.value.empty() ? "" : option.value[0]);
    }
  } catch (const po::unknown_option& error) {
    std::vector<std::string> known;
    for (const auto& option : options.options()) known.push_back("--" + option->long_name());
    throw InputError(unknown_name("option", error.get_option_name(), known));
  } catch (const po::error& error) {
    throw InputError(error.what());
  }
}

std::uint64_t Arguments::count(const std::string& flag, std::uint64_t usual, std::uint64_t least,
                               std::uint64_t most) const {
  if (!has(flag)) return usual;
  const std::string text = value(flag);
  const bool power = text.starts_with("2^");
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data() + (power ? 2 : 0), text.data() + text.size(), number);
  if (error != std::errc() || *end != '\0' || (power && number > 63)) {
    number = read_whole(parse_value(text), "--" + flag, non_negative);
  } else if (power) {
    number = std::uint64_t{1} << number;
  }
  if (number < least || number > most)
    throw InputError("--" + flag, fmt::format("must be from {} to {}, not {}", least, most, number));
  return number;
}

std::size_t Arguments::choice(const std::string& flag, const std::vector<std::string>& names) const {
  if (!has(flag)) return 0;
  const auto found = std::ranges::find(names, lower_case(value(flag)));
  if (found == names.end()) throw InputError("--" + flag, unknown_name("choice", value(flag), names));
  return found - names.begin();
}

std::string Arguments::spelled(const std::vector<std::string>& left_out) const {
  std::string text;
  for (const auto& [flag, given] : values_) {
    if (std::ranges::count(left_out, flag) > 0) continue;
    for (const std::string& one : given) text += " --" + flag + (one.empty() ? "" : " " + shell_word(one));
  }
  return text;
}

std::string describe_flags(const std::vector<Flag>& flags) {
  std::ostringstream text;
  text << options_of(flags);
  return text.str();
}

}  // namespace mc::detail
