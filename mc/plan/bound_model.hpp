// A model with its parameters set, and the sampler that it prepares.
#pragma once

#include "../../kernels/work/job.hpp"
#include "../model/declarations.hpp"
#include "../model/instance.hpp"
#include "../settings/drawn_input.hpp"
#include "../settings/setting.hpp"
#include "../settings/value_traits.hpp"

namespace mc::detail {

/// An instance whose parameters have been read and checked.
struct BoundModel {
  Instance instance;
  Setting parameters;
  std::string summary;
  /// What describe() named.
  std::vector<OutputInfo> outputs;
  /// Of the first of those, if the model's text shows any.
  std::vector<ValueTraits> traits{};
  /// As Plan has it.
  bool faults_stop = false;
  std::vector<std::string> draw_names{};
  /// Of a formula, or of mc.propagate.
  std::vector<DrawnInput> inputs{};
  /// Under tempering, the model on each rung; this is then the first of those too.
  std::vector<BoundModel> rungs{};
  /// The numbers that Python worked out, and wrote into the sampler's code.
  std::string constants{};
};

/// Sets the model's parameters from `given`, which may be null.
BoundModel bind_model(Instance instance, const Setting* given);

struct PreparedModel {
  /// With its sampler, and no findings of any pilot.
  Point point;
  Declarations declared;
};

/// Runs its prepare() once, after declaring the outputs that the sampler returns.
SamplerBytes prepare_sampler(const Instance& instance, const std::vector<OutputInfo>& named,
                             Declarations& declarations);

/// The same for any back end. `quasi` is for Sobol points.
PreparedModel prepare_model(const BoundModel& model, bool quasi, const Coupling& coupling = {}, Rung rung = {});

}  // namespace mc::detail
