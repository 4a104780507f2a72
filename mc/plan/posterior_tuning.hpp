// The proposal of a posterior's chains, as kernels/sampler/posterior.hpp describes it.
#pragma once

#include "../model/declarations.hpp"
#include "../model/posterior_model.hpp"

namespace mc::detail {

/// What the pilot finds at one sweep point. It is frozen before the first sample, and stored. The lists are empty until
/// then.
struct PosteriorTuning {
  /// As PosteriorRules has them. The starts are [chain][dimension].
  std::vector<double> mean{}, factor{}, starts{};
  double walk_size = 0, independent_share = 0;
  u64 evaluations = 0;
  /// Whether the pilot's last round agreed with the one before it.
  bool settled = true;

  /// Every chain starts at the model's start, and walks about as far as that is from 0.
  static PosteriorTuning untuned(u32 dimensions);
  [[nodiscard]] bool fits(u32 dimensions) const;
  /// Puts it in a posterior's sampler.
  void set_rules(const Placer& place, SamplerBytes& sampler) const;
};

/// Checks the coordinates, and fills in all the rules of a sampler that has just been prepared.
void set_untuned_rules(const std::vector<Coordinate>& coordinates, Declarations& declarations, SamplerBytes& sampler);

}  // namespace mc::detail
