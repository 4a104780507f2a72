// What the command line says of models and plans, as opposed to results.
#pragma once

#include "../campaign/catalogue.hpp"
#include "../run/simulation.hpp"

namespace mc::detail {

/// Each model's name and summary, as aligned lines.
std::string models_text(const Catalogue& catalogue);

struct ExampleConfig {
  std::string text;
  /// Why it does not run as it is, if it does not.
  std::optional<std::string> obstacle{};
};

/// A commented config with a model's defaults. The name may be a model file's.
ExampleConfig example_config(const Catalogue& catalogue, const std::string& name);

/// What a run would do and what it would cost, from timing a little of it.
Facts forecast(Simulation& simulation);

/// One sample's draws and outputs.
std::string replay_text(const Simulation& simulation, std::size_t point, u64 sample);

}  // namespace mc::detail
