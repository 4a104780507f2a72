// Which GPU kernels to compile for a sampler.
#pragma once

#include <initializer_list>

#include "kernel_table.hpp"

namespace mc::detail {

/// Without the features that mean nothing for this sampler.
constexpr Variant trimmed(Variant variant, const SamplerFacts& sampler) {
  if (sampler.controls == 0) variant.features &= ~Variant::controls;
  if (sampler.outputs < 2) variant.features &= ~Variant::covariance;
  if (sampler.outputs == 0) variant.features &= ~Variant::histograms;
  return variant;
}

/// More columns and pairs of columns than this would spill from the registers, and take long to compile.
inline constexpr u32 most_summed = 128;

/// Whether a summing kernel with options would have too much to keep. A plain one never has.
constexpr bool too_many_sums(const Variant& variant, const SamplerFacts& sampler) {
  const u32 outputs = sampler.outputs, controls = variant.has(Variant::controls) ? sampler.controls : 0;
  const u32 of_outputs = variant.has(Variant::covariance) ? outputs * (outputs + 1) / 2 : outputs;
  const u32 of_controls = controls * outputs + controls * (controls + 1) / 2;
  return variant.features != 0 && of_outputs * (variant.has(Variant::antithetic) ? 2 : 1) + of_controls > most_summed;
}

/// Each kernel that this sampler can have, once, in the order given.
struct VariantList {
  SamplerFacts sampler;
  Variant item[most_device_kernels]{};
  u32 size = 0;

  constexpr void add(Variant variant) {
    variant = trimmed(variant, sampler);
    const bool chain = sampler.kind == Kind::chain;
    if (variant.has(Variant::recording) ? chain && variant.engine == EngineKind::sobol
                                        : chain || too_many_sums(variant, sampler))
      return;
    for (u32 i = 0; i < size; ++i) {
      if (item[i] == variant) return;
    }
    item[size++] = variant;
  }
};

/// For a model that is compiled before its job is known. Each one costs compiling time, so a kernel that can leave a
/// feature out stands in for rarer ones, and the rarest jobs are recorded.
constexpr VariantList usual_variants(const SamplerFacts& sampler) {
  constexpr u32 counted = Variant::histograms, controlled = counted | Variant::controls;
  VariantList list{sampler};
  for (const u32 features : {0U, 0U + Variant::controls, counted, controlled, controlled | Variant::covariance,
                             counted | Variant::antithetic, controlled | Variant::antithetic})
    list.add({EngineKind::philox, features});
  for (const EngineKind engine : {EngineKind::keyed_philox, EngineKind::xorwow}) {
    for (const u32 features : {0U, controlled, controlled | Variant::antithetic}) list.add({engine, features});
  }
  for (const u32 features : {counted, controlled}) list.add({EngineKind::sobol, features});
  for (const EngineKind engine :
       {EngineKind::keyed_philox, EngineKind::xorwow, EngineKind::mrg32k3a, EngineKind::sobol})
    list.add({engine, Variant::recording});
  return list;
}

/// For the methods that wrap such a model, which most never use. Its sensitivity indices are always recorded.
constexpr VariantList wrapped_variants(const SamplerFacts& sampler, bool steered) {
  VariantList list{sampler};
  if (sampler.kind == Kind::chain) return usual_variants(sampler);
  if (steered) list.add({EngineKind::philox, Variant::controls});
  for (const EngineKind engine : {EngineKind::keyed_philox, EngineKind::sobol}) list.add({engine, Variant::recording});
  return list;
}

/// For either of those in portable arithmetic, whose kernels are far longer.
constexpr VariantList portable_variants(const SamplerFacts& sampler, bool wrapped) {
  VariantList list{sampler};
  const auto add = [&](EngineKind engine, u32 features) { list.add({engine, features, Arithmetic::portable}); };
  if (!wrapped) {
    add(EngineKind::philox, Variant::histograms);
    add(EngineKind::philox, Variant::histograms | Variant::controls);
  }
  // Recording costs long samples little.
  if (!wrapped && sampler.group > 1) {
    add(EngineKind::philox, Variant::histograms | Variant::antithetic);
    add(EngineKind::philox, Variant::histograms | Variant::antithetic | Variant::controls);
  }
  for (const EngineKind engine : {EngineKind::keyed_philox, EngineKind::sobol}) add(engine, Variant::recording);
  if (wrapped && sampler.kind != Kind::chain) return list;
  for (const EngineKind engine : {EngineKind::xorwow, EngineKind::mrg32k3a}) add(engine, Variant::recording);
  return list;
}

/// For a model that is compiled for one job. Pilots are recorded with Philox.
constexpr VariantList job_variants(const SamplerFacts& sampler, const Variant& job) {
  VariantList list{sampler};
  list.add(job);
  list.add(job.recorded());
  list.add({EngineKind::keyed_philox, Variant::recording, job.arithmetic});
  return list;
}

/// For a sampler that holds its own cuRAND state, which cannot be mirrored.
constexpr VariantList own_engine_variants(const SamplerFacts& sampler, Generator generator, Arithmetic arithmetic) {
  VariantList list{sampler};
  for (const u32 features : {0U, 0U + Variant::histograms + Variant::controls, 0U + Variant::recording})
    list.add({engine_for(generator, false), features, arithmetic});
  return list;
}

}  // namespace mc::detail
