// The names of enumerations, as configs and result files have them.
//
// Each is a switch, so a value without a name fails to compile. Past the last value they give null, which is how the
// values are counted.
#pragma once

#include <string>
#include <vector>

#include "../../kernels/sampler/sampler.hpp"
#include "../options.hpp"
#include "../result.hpp"

namespace mc::detail {

constexpr const char* name_of(Generator generator) {
  switch (generator) {
    case Generator::philox:
      return "philox";
    case Generator::xorwow:
      return "xorwow";
    case Generator::mrg32k3a:
      return "mrg32k3a";
    case Generator::sobol:
      return "sobol";
  }
  return nullptr;
}

constexpr const char* name_of(Backend backend) {
  switch (backend) {
    case Backend::automatic:
      return "auto";
    case Backend::cpu:
      return "cpu";
    case Backend::cuda:
      return "cuda";
  }
  return nullptr;
}

constexpr const char* name_of(Arithmetic arithmetic) {
  switch (arithmetic) {
    case Arithmetic::fast:
      return "fast";
    case Arithmetic::portable:
      return "portable";
  }
  return nullptr;
}

constexpr const char* name_of(Kind kind) {
  switch (kind) {
    case Kind::sample:
      return "sample";
    case Kind::walk:
      return "walk";
    case Kind::chain:
      return "chain";
  }
  return nullptr;
}

constexpr const char* name_of(Output::Kind kind) {
  switch (kind) {
    case Output::Kind::value:
      return "value";
    case Output::Kind::tally:
      return "tally";
    case Output::Kind::derived:
      return "derived";
  }
  return nullptr;
}

constexpr const char* name_of(StopReason reason) {
  switch (reason) {
    case StopReason::samples:
      return "samples";
    case StopReason::precision:
      return "precision";
    case StopReason::time_limit:
      return "time_limit";
    case StopReason::interrupted:
      return "interrupted";
  }
  return nullptr;
}

/// Those of all its values, in order.
template <class Enum>
std::vector<std::string> names_of() {
  std::vector<std::string> names;
  while (const char* name = name_of(static_cast<Enum>(names.size()))) names.emplace_back(name);
  return names;
}

/// The generators that make streams of words, which is all but Sobol.
inline std::vector<Generator> pseudo_random_generators() {
  std::vector<Generator> generators;
  for (int number = 0; name_of(static_cast<Generator>(number)) != nullptr; ++number) {
    if (static_cast<Generator>(number) != Generator::sobol) generators.push_back(static_cast<Generator>(number));
  }
  return generators;
}

}  // namespace mc::detail
