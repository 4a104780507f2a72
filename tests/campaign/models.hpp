// Embedded models for the tests of sweeps and campaigns.
#pragma once

#include <mc/campaign.hpp>

#include "../support/command.hpp"

namespace test {

/// The mean of u^q is 1 / (q + 1). `scale` is no parameter, so no config or file shows it.
struct UniformPower {
  enum class Side { low, high };
  double q = 2;
  Side side = Side::high;
  bool doubled = false;
  double scale = 1;

  void describe(mc::Description& d) {
    d.parameter("q", q, "", mc::non_negative);
    d.choice("side", side, "", {"low", "high"});
    d.parameter("doubled", doubled, "");
    d.output("power");
  }

  MC_HD double operator()(auto& s) const {
    const double power = mc::pow(static_cast<double>(s.uniform()), q);
    return scale * (doubled ? 2 : 1) * (side == Side::high ? power : 1 - power);
  }
};

/// Every point's first mean and error, which are equal only if every bit is.
inline std::vector<double> bits_of(const mc::ResultSet& results) {
  std::vector<double> numbers;
  for (const mc::Result& point : results) numbers.insert(numbers.end(), {point.mean(), point.error()});
  return numbers;
}

inline std::vector<double> bits_in(const Json& printed, const std::string& output) {
  std::vector<double> numbers;
  for (const Json& point : printed["points"]) {
    numbers.push_back(point["results"][output]["mean"]);
    numbers.push_back(point["results"][output]["stderr"]);
  }
  return numbers;
}

/// The message of the InputError that `call` throws.
inline std::string refusal_of(const std::function<void()>& call) {
  try {
    call();
  } catch (const mc::InputError& error) {
    return error.what();
  }
  return "(it ran)";
}

}  // namespace test
