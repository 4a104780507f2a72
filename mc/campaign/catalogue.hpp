// The model that a config names: one from a list, an embedded one, one from Python, a model file or a formula.
#pragma once

#include <optional>

#include "../config/config.hpp"
#include "../model_list.hpp"
#include "../run/model_source.hpp"

namespace mc::detail {

/// What the model is wanted for, which decides what is compiled.
enum class ModelUse {
  run,
  /// A run that leaves a reaction network to the interpreter.
  interpret,
  /// A replay, which hears of every draw.
  trace
};

struct FoundModel : ModelSource {
  /// Whether it was compiled with the program.
  bool precompiled = false;
  /// Set if the model cannot use the GPU that there is.
  std::string why_cpu{};

  static FoundModel compiled_beforehand(ModelSource model) {
    FoundModel found{std::move(model)};
    found.precompiled = true;
    return found;
  }
  static FoundModel compiled_at_run_time(ModelSource model, std::string reason_for_cpu) {
    FoundModel found{std::move(model)};
    found.why_cpu = std::move(reason_for_cpu);
    return found;
  }
};

struct Catalogue {
  std::vector<NamedModel> named;
  /// If either of these is set, it gives the model, and the config only says what to call it.
  std::optional<EmbeddedModel> embedded{};
  std::function<FoundModel(const Config&, ModelUse)> translated{};
};

/// Compiles the model if it is a file, and gets ready to if it is a formula.
FoundModel find_model(const Catalogue& catalogue, const Config& config, ModelUse use);

struct PlannedConfig {
  /// It has every point of the config's sweep.
  Planner planner;
  std::string why_cpu;
  /// Set if a reaction network could not be compiled.
  std::string why_interpreted;
};

PlannedConfig plan_config(const Catalogue& catalogue, const Config& config, ModelUse use = ModelUse::run);

}  // namespace mc::detail
