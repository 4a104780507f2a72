// What the formula of a derived output is made of.
#pragma once

#include "../expression/parser.hpp"
#include "../settings/schema.hpp"
#include "../settings/setting.hpp"

namespace mc::detail {

struct DerivedFormula {
  struct Input {
    /// The mean of a scalar output; or of a tally, one bin, the weight in all its bins, or a quantile.
    enum class Kind { value, bin, sum, quantile };
    Kind kind = Kind::value;
    /// Its number among the outputs.
    u32 output = 0;
    double p = 0;

    bool operator==(const Input&) const = default;
  };

  /// Its variables are the inputs.
  ParsedFormula program;
  std::vector<Input> inputs;
  /// Those of the tallies whose bins it names. It is worked out for each of those bins.
  std::vector<Axis> axes;

  [[nodiscard]] bool uses_values() const;
  [[nodiscard]] bool uses_tallies() const;
};

/// The numbers among `parameters` are its constants. Throws InputError.
DerivedFormula parse_derived(const std::vector<OutputInfo>& outputs, const Setting& parameters,
                             const OutputInfo& derived);

}  // namespace mc::detail
