#include "output_fields.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace mc::detail {

std::vector<Field> fields_of(const Plan& plan, const OutputInfo& output) {
  using E = const Estimate&;
  std::vector<Field> fields{{"mean", [](E e) { return e.mean; }},
                            {"stderr", [](E e) { return e.error; }},
                            {"variance", [](E e) { return e.variance; }},
                            {"sd", [](E e) { return std::sqrt(e.variance); }}};
  if (output.kind != Output::Kind::value) return fields;
  if (plan.chain()) {
    fields.push_back({"autocorrelation_time", [](E e) { return e.autocorrelation_time; }});
    fields.push_back({"effective_samples", [](E e) { return e.effective_samples; }});
    fields.push_back({"r_hat", [](E e) { return e.r_hat; }});
  } else if (plan.options.antithetic || plan.options.control || plan.quasi() || plan.weighted) {
    fields.push_back({"variance_reduction", [](E e) { return e.variance_reduction; }});
  }
  if (plan.weighted) fields.push_back({"effective_samples", [](E e) { return e.effective_samples; }});
  return fields;
}

std::string doubts_text(const std::vector<std::string>& doubts) { return fmt::format("{}", fmt::join(doubts, " ")); }

std::vector<std::string> outside_names(const OutputInfo& output) {
  std::vector<std::string> names;
  const OutputInfo own = output.on_rung(0);
  for (const Axis& axis : own.axes) {
    for (const char* where : {"_under", "_over", "_nan"}) names.push_back(axis.name + where);
  }
  return names;
}

}  // namespace mc::detail
