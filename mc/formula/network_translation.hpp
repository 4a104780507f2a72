// A reaction network as C++. Its rates, constants, counts and times are data of the sampler, so a sweep compiles once.
#pragma once

#include "../../kernels/work/job.hpp"
#include "../model/network.hpp"
#include "code_writer.hpp"

namespace mc::detail {

/// A larger network takes too long to compile, and has more counts than a thread has registers.
inline constexpr std::size_t most_compiled_species = 100, most_compiled_reactions = 300;

struct NetworkTranslation {
  GeneratedSampler sampler;
  /// Makes its bytes, as Point::sampler does.
  std::function<SamplerBytes(const Placer&)> bytes;
};

/// For a network that its model has accepted. Throws InputError if it is not of a size to compile.
NetworkTranslation translate_network(const Network& network, bool single, Arithmetic arithmetic);

}  // namespace mc::detail
