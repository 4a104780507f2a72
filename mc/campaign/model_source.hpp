// The model that a config names: a built-in, a model file or a formula.
#pragma once

#include "../config/config.hpp"
#include "../run/planner.hpp"
#include "program.hpp"

namespace mc::detail {

struct ModelSource {
  /// As a config would name it from any folder, and a model file's text.
  std::string name, source;
  /// Makes the model with these parameters.
  std::function<BoundModel(const Setting&)> bind;
  /// Set if the model cannot use the GPU that there is.
  std::string why_cpu;
  /// The headers with which to compile a reaction network. Empty to leave it to the interpreter.
  std::filesystem::path network_headers{};
};

/// Compiles the model if it is not built in; with `traced`, for a replay.
ModelSource find_model(const Program& program, const Config& config, bool traced = false);

/// A planner with every point of the config's sweep. A reaction network is compiled here.
Planner plan_points(const ModelSource& model, const Config& config);

}  // namespace mc::detail
