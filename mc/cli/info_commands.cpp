// mcsim models and mcsim devices.
#include <fmt/format.h>

#include "../campaign/model_source.hpp"
#include "../config/toml.hpp"
#include "../format/text_output.hpp"
#include "../settings/names.hpp"
#include "commands.hpp"

namespace mc::detail {
namespace {

constexpr const char* formula_summary = "your own formulas of random inputs, written in the config";
constexpr const char* formula_example = R"(model = "formula"

[parameters]
a = 7

# uniform, normal, truncated_normal, lognormal, exponential, gamma, beta, triangular, arcsine, student_t, weibull,
# poisson, discrete or data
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

std::string example_config(const Program& program, const std::string& name) {
  if (lower_case(name) == "formula") return fmt::format("# {}\n{}", formula_summary, formula_example);
  Config config;
  config.model = name;
  config.options.backend = Backend::cpu;
  ModelSource source = find_model(program, config);
  source.network_headers.clear();
  const BoundModel model = source.bind({});
  std::vector<OutputInfo> outputs = model.outputs;
  // prepare() may refuse the defaults, as when data must be given; the parameters are still worth showing.
  try {
    outputs = plan_points(source, config).plan.outputs;
  } catch (const InputError& error) {
    tell("note", std::string("the defaults do not run as they are: ") + error.what());
  }

  std::string text = "# " + (model.summary.empty() ? name : model.summary) + "\n# Outputs:\n";
  for (const OutputInfo& output : outputs)
    text += fmt::format("#   {}{}{}\n", output.name, output.help.empty() ? "" : ": ", output.help);
  Setting root;
  root.set("model", Setting::of(source.source.empty() ? source.name : name));
  root.set("parameters", model.parameters);
  return text + write_toml(root, true) +
         fmt::format(R"(
[run]
samples = {:<22}# with rel_error or abs_error, the most to spend
precision = "double"            # or "single"
backend = "auto"                # the GPU if there is one; or "cuda", "cpu"

[rng]
generator = "philox"            # or "xorwow", "mrg32k3a", "sobol"
seed = 1
)",
                     model.instance.kernels->kind == Kind::sample ? "1e6" : "1e5");
}

}  // namespace

int models_command(const Program& program, const Arguments& arguments) {
  if (!arguments.operands.empty()) return print(example_config(program, arguments.operands[0])), done;
  Facts rows;
  for (const NamedModel& model : program.models)
    rows.emplace_back(model.name, bind_model(model.factory(false), nullptr).summary);
  rows.emplace_back("formula", formula_summary);
  print(facts_text(rows) +
        fmt::format("\n`{} models NAME` prints a config to start from. NAME may be a model file.\n", program.name));
  return done;
}

int devices_command(const Program& /*program*/, const Arguments& /*arguments*/) {
  std::string text, why_none;
  const int count = cuda_device_count(why_none);
  for (int device = 0; device < count; ++device)
    text += fmt::format("cuda {}\n{}\n", device, facts_text(cuda_device_facts(device)));
  if (count == 0) text += fmt::format("cuda\n  none: {}\n\n", why_none);
  print(text + "cpu\n" + facts_text(cpu_facts()));
  return done;
}

}  // namespace mc::detail
