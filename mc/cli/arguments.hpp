// One command's arguments. Boost.Program_options stays behind this, since it is slow to compile.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "../settings/setting.hpp"

namespace mc::detail {

struct Flag {
  /// "json", or with a short form "output,o".
  const char* name;
  /// What its value is called; null for a switch.
  const char* value;
  const char* help;
};

class Arguments {
 public:
  /// Throws InputError for a flag that is unknown, lacks its value, or is repeated (which only --set may be).
  Arguments(const std::vector<std::string>& words, const std::vector<Flag>& flags);

  [[nodiscard]] bool has(const std::string& flag) const { return values_.contains(flag); }
  /// "" if it was not given.
  [[nodiscard]] std::string value(const std::string& flag) const { return has(flag) ? values_.at(flag).front() : ""; }
  [[nodiscard]] std::vector<std::string> values(const std::string& flag) const {
    return has(flag) ? values_.at(flag) : std::vector<std::string>();
  }
  /// A whole number, which may be written as 1e6 or 2^20.
  [[nodiscard]] std::uint64_t count(const std::string& flag, std::uint64_t usual, std::uint64_t least,
                                    std::uint64_t most) const;
  /// The number of the value among `names`; 0 if it was not given.
  [[nodiscard]] std::size_t choice(const std::string& flag, const std::vector<std::string>& names) const;

  /// The flags as a shell would take them, other than those named.
  [[nodiscard]] std::string spelled(const std::vector<std::string>& left_out) const;

  std::vector<std::string> operands;

 private:
  std::map<std::string, std::vector<std::string>> values_;
};

std::string describe_flags(const std::vector<Flag>& flags);

}  // namespace mc::detail
