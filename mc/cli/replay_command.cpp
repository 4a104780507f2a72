// mcsim replay.
#include <fmt/format.h>

#include "../../kernels/work/replay.hpp"
#include "../campaign/model_source.hpp"
#include "../format/text_output.hpp"
#include "../run/engine.hpp"
#include "commands.hpp"

namespace mc::detail {
namespace {

constexpr u64 most_draws_shown = 100'000;

Planner plan_on_cpu(const Program& program, Config& config) {
  if (config.random_seed)
    throw InputError("rng.seed", "is \"random\"; give the seed of the run, which `show --config` prints");
  config.options.backend = Backend::cpu;
  Planner planner = plan_points(find_model(program, config, true), config);
  Engine engine;
  planner.finish(engine.executor_for(config.options, *planner.job.kernels));
  return planner;
}

std::string outputs_text(const Plan& plan, const double* values) {
  Facts rows;
  for (const OutputInfo& info : plan.outputs) {
    for (std::size_t i = 0; info.kind == Output::Kind::value && i < info.size(); ++i) {
      rows.emplace_back(info.axes.empty() ? info.name : fmt::format("{}[{}]", info.name, i),
                        fmt::format("{}", values[info.first + i]));
    }
  }
  for (std::size_t i = 0; i < plan.controls.size(); ++i)
    rows.emplace_back(plan.controls[i], fmt::format("{}", values[plan.values + i]));
  return facts_text(rows);
}

}  // namespace

int replay_command(const Program& program, const Arguments& arguments) {
  if (!arguments.has("sample")) throw InputError("--sample is missing; give the sample's number");
  Config config = load_config(arguments.operands[0], arguments.values("set"));
  const Planner planner = [&] {
    try {
      return plan_on_cpu(program, config);
    } catch (const InputError& error) {
      throw config.located(error);
    }
  }();
  const Plan& plan = planner.plan;
  const u64 sample = arguments.count("sample", 0, 0, plan.options.samples - 1);
  const u64 point = arguments.count("point", 0, 0, plan.points.size() - 1);

  // The sample's draws are those that its stream takes beyond the samples before it.
  const u64 length = plan.options.samples_per_stream;
  const u64 stream = plan.chain() ? sample % plan.options.chains : sample / length;
  const u64 before = plan.chain() ? plan.options.warmup + sample / plan.options.chains : sample % length;
  const auto up_to = [&](u64 count) {
    return plan.chain() ? Work{stream, 1, 0, 0, count} : Work{stream, 1, low_half(count)};
  };
  u64 skipped = 0, draws = 0;
  if (before > 0)
    trace(planner.job, point, up_to(before), [&](bool /*normal*/, u64 /*bits*/, double /*value*/) { ++skipped; });
  std::string text = fmt::format("sample {}: {} {}, {} {}\n\ndraws:\n", sample, plan.chain() ? "chain" : "stream",
                                 stream, plan.chain() ? "step" : "place", before);
  const RawSamples raw = trace(planner.job, point, up_to(before + 1), [&](bool normal, u64 bits, double value) {
    if (draws++ < skipped || draws - skipped > most_draws_shown) return;
    text += normal ? fmt::format("  normal   {}\n", value)
                   : fmt::format("  uniform  {:<24} bits {:0{}x}\n", value, bits, plan.single ? 8 : 16);
  });
  if (draws - skipped > most_draws_shown)
    text += fmt::format("  ... and {} more\n", draws - skipped - most_draws_shown);

  const Layout& layout = planner.job.rules.layout;
  const double* values = raw.values.data() + raw.values.size() - layout.first_probe();
  text += "\noutputs:\n" + outputs_text(plan, values);
  if (layout.antithetic) text += "\noutputs of the mirror image:\n" + outputs_text(plan, values + layout.evaluated());
  print(text);
  return done;
}

}  // namespace mc::detail
