#include "input_distributions.hpp"

#include "../expression/parser.hpp"
#include "input_kinds.hpp"

namespace mc::detail {
namespace {

constexpr std::pair<const char*, InputDistribution (*)(InputReader&)> readers[] = {
    {"uniform", input_kinds::uniform},
    {"normal", input_kinds::normal},
    {"truncated_normal", input_kinds::truncated_normal},
    {"lognormal", input_kinds::lognormal},
    {"exponential", input_kinds::exponential},
    {"gamma", input_kinds::gamma},
    {"beta", input_kinds::beta},
    {"triangular", input_kinds::triangle},
    {"arcsine", input_kinds::arcsine},
    {"student_t", input_kinds::student_t},
    {"weibull", input_kinds::weibull},
    {"poisson", input_kinds::poisson},
    {"discrete", input_kinds::discrete},
    {"data", input_kinds::resampled},
    {"pert", input_kinds::pert},
    {"pareto", input_kinds::pareto},
    {"gumbel", input_kinds::gumbel},
    {"loguniform", input_kinds::loguniform},
    {"bernoulli", input_kinds::bernoulli},
    {"binomial", input_kinds::binomial},
    {"negative_binomial", input_kinds::negative_binomial}};

}  // namespace

double read_constant(const Setting& setting, const std::string& key, const NamedNumbers& parameters,
                     const Range& range) {
  if (setting.type != Setting::Type::text) return read_real(setting, key, range);
  return read_real(Setting::of(parse_formula(setting.text, key, {}, parameters).evaluate({})), key, range);
}

InputDistribution read_input(const Setting& table, const std::string& key, const NamedNumbers& parameters) {
  InputReader reader(table, key, parameters);
  std::vector<std::string> names;
  for (const auto& [name, read] : readers) names.emplace_back(name);
  std::size_t chosen = 0;
  reader.fields().need("distribution", R"(one, as distribution = "normal")");
  Description(reader.fields()).choice("distribution", chosen, "", names);
  Description(reader.fields()).parameter("repeated", reader.repeated, "");
  InputDistribution input = readers[chosen].second(reader);
  reader.fields().finish();
  input.repeated = reader.repeated;
  return input;
}

}  // namespace mc::detail
