// The names of an output's numbers, which result files, JSON and CSV share.
#pragma once

#include "../plan/plan.hpp"

namespace mc::detail {

/// A number that every element of an output has.
struct Field {
  const char* name;
  double (*get)(const Estimate&);
};
/// Those that apply to this output.
std::vector<Field> fields_of(const Plan& plan, const OutputInfo& output);

/// The codes as one text, with spaces between them.
std::string doubts_text(const std::vector<std::string>& doubts);

/// As "depth_under", for each of Output::outside.
std::vector<std::string> outside_names(const OutputInfo& output);

}  // namespace mc::detail
