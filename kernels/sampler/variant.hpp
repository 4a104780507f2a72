// Which of a sampler's GPU kernels is meant: its engine, how its draws are wrapped, and what it adds up.
#pragma once

#include "../../rng/generators.hpp"
#include "../../rng/math/policy.hpp"

namespace mc::detail {

enum class EngineKind : u32 {
  /// All streams have one key, which then takes no registers.
  philox,
  /// Each stream has a key of its own.
  keyed_philox,
  xorwow,
  mrg32k3a,
  sobol
};

MC_INLINE constexpr EngineKind engine_for(Generator generator, bool one_key) {
  switch (generator) {
    case Generator::xorwow:
      return EngineKind::xorwow;
    case Generator::mrg32k3a:
      return EngineKind::mrg32k3a;
    case Generator::sobol:
      return EngineKind::sobol;
    case Generator::philox:
      break;
  }
  return one_key ? EngineKind::philox : EngineKind::keyed_philox;
}

/// A summing kernel keeps its sums in registers, and has only the features that it names. A recording kernel writes
/// each sample's values to memory, and so serves any job on its engine.
struct Variant {
  enum Feature : u32 { antithetic = 1, controls = 2, histograms = 4, covariance = 8, recording = 16 };

  EngineKind engine = EngineKind::philox;
  u32 features = 0;
  Arithmetic arithmetic = Arithmetic::fast;

  [[nodiscard]] MC_INLINE constexpr bool has(Feature feature) const { return (features & feature) != 0; }
  constexpr bool operator==(const Variant&) const = default;

  /// Whether this kernel can do a job that needs that one. It can leave out any feature but antithetic pairs; or in
  /// portable arithmetic, only histograms.
  [[nodiscard]] constexpr bool serves(const Variant& needed) const {
    if (arithmetic != needed.arithmetic) return false;
    if (engine != needed.engine && (engine != EngineKind::keyed_philox || needed.engine != EngineKind::philox))
      return false;
    if (has(recording) || needed.has(recording)) return has(recording) == needed.has(recording);
    const u32 optional = arithmetic == Arithmetic::portable ? u32{histograms} : ~u32{antithetic};
    return (needed.features & ~features) == 0 && (features & ~needed.features & ~optional) == 0;
  }

  /// The recording kernel on the same streams.
  [[nodiscard]] constexpr Variant recorded() const {
    return {engine == EngineKind::philox ? EngineKind::keyed_philox : engine, recording, arithmetic};
  }

  /// As one number, for a template's argument.
  [[nodiscard]] constexpr u32 code() const {
    return features << 4 | static_cast<u32>(arithmetic) << 3 | static_cast<u32>(engine);
  }
  static MC_INLINE constexpr Variant from(u32 code) {
    return {static_cast<EngineKind>(code & 7), code >> 4, static_cast<Arithmetic>(code >> 3 & 1)};
  }
};

}  // namespace mc::detail
