// Reads the keys of one input's table, for the function that makes its distribution.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "../settings/fields.hpp"
#include "input_distributions.hpp"

namespace mc::detail {

class InputReader {
 public:
  InputReader(const Setting& table, const std::string& key, const NamedNumbers& parameters)
      : fields_(&table, key), parameters_(parameters) {}

  Fields& fields() { return fields_; }
  /// The key then counts as read.
  bool has(const std::string& name) { return fields_.take(name) != nullptr; }

  /// Whether the distribution is given by its mean and sd, in place of these keys.
  bool by_moments(const std::string& first, const std::string& second) {
    const bool own = has(first) || has(second), moments = has("mean") || has("sd");
    if (own && moments)
      throw InputError(fields_.path_of("mean"), "give mean and sd, or " + first + " and " + second + ", not both");
    return moments;
  }

  /// Whether the input is drawn anew for each term of a sum.
  bool repeated = false;

  /// The key must be given, unless it has a `usual` value.
  double number(const std::string& name, const Range& range, std::optional<double> usual = {}) {
    const Setting* given = usual ? fields_.take(name) : &fields_.need(name, "a number");
    return given != nullptr ? read_constant(*given, fields_.path_of(name), parameters_, range) : *usual;
  }

  /// The keys `low` and `high`, in order. The arguments are their usual values, and whether they may be infinite.
  std::pair<double, double> ends(std::optional<double> low, std::optional<double> high, bool infinite = false) {
    const double first = number("low", {.infinite = infinite}, low);
    return {first, number("high", {.low = first, .infinite = infinite}, high)};
  }

  std::vector<double> list(const std::string& name, const Range& range = {}) {
    std::vector<double> values =
        read_reals(fields_.need(name, "a list, or { file = ..., column = ... }"), fields_.path_of(name), range);
    if (values.empty()) throw InputError(fields_.path_of(name), "is empty");
    return values;
  }

 private:
  Fields fields_;
  const NamedNumbers& parameters_;
};

}  // namespace mc::detail
