// The list of models, and a config to start from for each.
#include <fmt/format.h>

#include "../config/toml.hpp"
#include "../formula/sections.hpp"
#include "../settings/names.hpp"
#include "model_text.hpp"
#include "text_output.hpp"

namespace mc::detail {
namespace {

constexpr const char* formula_summary = "your own formulas of random inputs, written in the config";
constexpr const char* formula_example = R"(model = "formula"

[parameters]
a = 7

# uniform, normal, truncated_normal, lognormal, exponential, gamma, beta, triangular, arcsine, student_t, weibull,
# pert, pareto, gumbel, loguniform, poisson, bernoulli, binomial, negative_binomial, discrete or data
[inputs]
x = { distribution = "uniform", low = -1, high = 1 }
y = { distribution = "normal", mean = 0, sd = 0.1 }

[correlations]                  # of the Gaussian copula
x.y = 0.9

[formulas]                      # each is an output, and may use the others; a comparison is 0 or 1
f = "sin(x) + a * y^2"
failed = "f > 1"

[run]
samples = 1e6
)";

}  // namespace

std::string models_text(const Catalogue& catalogue) {
  Facts rows;
  for (const NamedModel& model : catalogue.named)
    rows.emplace_back(model.name, bind_model(model.factory(false), nullptr).summary);
  rows.emplace_back(formula_model_name, formula_summary);
  return facts_text(rows);
}

ExampleConfig example_config(const Catalogue& catalogue, const std::string& name) {
  if (is_formula(lower_case(name))) return {fmt::format("# {}\n{}", formula_summary, formula_example)};
  Config config;
  config.model = name;
  config.options.backend = Backend::cpu;
  const FoundModel source = find_model(catalogue, config, ModelUse::interpret);
  const BoundModel model = source.bind({});
  std::vector<OutputInfo> outputs = model.outputs;
  ExampleConfig example;
  // prepare() may refuse the defaults, as when data must be given; the parameters are still worth showing.
  try {
    outputs = plan_points(source, config).plan.outputs;
  } catch (const InputError& error) {
    example.obstacle = error.what();
  }

  std::string text = toml_comment(model.summary.empty() ? name : model.summary) + "# Outputs:\n";
  for (const OutputInfo& output : outputs)
    text += toml_comment("  " + output.name + (output.help.empty() ? "" : ": ") + output.help);
  Setting root;
  root.set("model", Setting::of(source.source.empty() ? source.name : name));
  root.set("parameters", model.parameters);
  example.text = text + write_toml(root, true) +
                 fmt::format(R"(
[run]
samples = {:<22}# with rel_error or abs_error, the most to spend
precision = "double"            # or "single"
# arithmetic = "portable"       # for the same bits on any GPU or CPU
backend = "auto"                # the GPU if there is one; or "cuda", "cpu"

[rng]
generator = "philox"            # or "xorwow", "mrg32k3a", "sobol"
seed = 1
)",
                             model.instance.kernels->kind == Kind::sample ? "1e6" : "1e5");
  return example;
}

}  // namespace mc::detail
