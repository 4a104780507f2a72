// mcsim replay.
#include "../format/model_text.hpp"
#include "commands.hpp"

namespace mc::detail {

int replay_command(const Program& program, const Arguments& arguments) {
  if (!arguments.has("sample")) throw InputError("--sample is missing; give the sample's number");
  Config config = load_config(arguments.operands[0], arguments);
  config.options.backend = Backend::cpu;
  Hardware hardware;
  std::optional<Simulation> simulation;
  try {
    if (config.random_seed)
      throw InputError("rng.seed", "is \"random\"; give the seed of the run, which `show --config` prints");
    simulation.emplace(plan_config(program.catalogue, config, ModelUse::trace).planner, hardware);
    simulation->take_stages();
  } catch (const InputError& error) {
    // The back end was set above, so the user's own key is not at fault.
    if (error.key() == "run.backend")
      throw InputError("this model runs on the GPU only, so it cannot be replayed: a replay runs on the CPU");
    throw config.located(error);
  }
  const Plan& plan = simulation->plan();
  const u64 sample = arguments.count("sample", 0, 0, plan.options.samples - 1);
  print(replay_text(*simulation, arguments.count("point", 0, 0, plan.points.size() - 1), sample));
  return done;
}

}  // namespace mc::detail
