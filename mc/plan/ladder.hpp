// A model on every rung of a ladder, as the one sampler that kernels/sampler/tempered.hpp describes.
#pragma once

#include "../options.hpp"
#include "bound_model.hpp"

namespace mc::detail {

inline constexpr std::size_t most_rungs = 256;

/// `rungs` have each been prepared for their place. Throws InputError if they could not exchange their replicas.
PreparedModel join_rungs(std::vector<PreparedModel> rungs, const SamplerFacts& model, const Tempering& tempering);

}  // namespace mc::detail
