// The distributions that a formula's inputs may have. Each is a rising function of one draw, so that the copula,
// antithetic pairs and Sobol points work for all of them.
#pragma once

#include <string>
#include <vector>

#include "../settings/description.hpp"
#include "../settings/setting.hpp"

namespace mc::detail {

struct InputDistribution {
  /// What the input is a function of. A row is a whole number below the size of the table.
  enum class Draw { uniform, normal, exponential, row };
  Draw draw = Draw::normal;
  /// C++ in which {x} is the draw, {a}, {b} and {c} are the numbers, and {t} is the table.
  const char* code = "";
  std::vector<double> numbers{}, table{};
  /// Whether it is a continuous function of its draw, between finite ends.
  bool bounded = false;
  /// Whether it is 0 or 1.
  bool indicator = false;
  /// Whether it is drawn anew for each term of a sum.
  bool repeated = false;
  /// Inputs that have the same name here draw one row together.
  std::string row{};
  /// Of a count, its median. It says about how many terms a sum over it has.
  double usual_count = 16;
  /// Its standard deviation, which may be infinite.
  double sd = 0;
};

/// Reads { distribution = "normal", mean = 0, sd = 1 }. A number may be a formula of the parameters, in quotes.
InputDistribution read_input(const Setting& table, const std::string& key, const NamedNumbers& parameters);

/// A number, or the value of a formula of the parameters.
double read_constant(const Setting& setting, const std::string& key, const NamedNumbers& parameters,
                     const Range& range = {});

}  // namespace mc::detail
