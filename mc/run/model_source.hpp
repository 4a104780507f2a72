// A model that can be made with any parameters, and a planner with one made for every point of a sweep.
#pragma once

#include "planner.hpp"

namespace mc::detail {

struct ModelSource {
  /// As a config would name it from any folder, and a model file's text.
  std::string name, source;
  /// Makes the model with these parameters.
  std::function<BoundModel(const Setting&)> bind;
  /// Its name and its parameters do not say what it computes, so its plan needs a fingerprint.
  bool embedded = false;
};

/// It is named after its type: ns::GaussianTail<float> is "gaussian_tail".
ModelSource source_of(const EmbeddedModel& model);

/// Shows each point's model to `each`, if that is set.
Planner plan_points(const ModelSource& model, const Request& request,
                    const std::function<void(const BoundModel&)>& each = {});

}  // namespace mc::detail
