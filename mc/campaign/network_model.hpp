// Compiling a reaction network, which would otherwise be interpreted.
#pragma once

#include "../run/planner.hpp"

namespace mc::detail {

/// Of a model whose instance has one.
Network network_of(const BoundModel& model);

/// Puts a compiled sampler in the interpreter's place, or throws and leaves the planner as it was. The plan stays the
/// interpreter's, so results from the two resume and merge with each other.
void compile_networks(const std::vector<Network>& networks, Planner& planner);

}  // namespace mc::detail
