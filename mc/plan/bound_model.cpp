#include "bound_model.hpp"

#include <fmt/format.h>

#include "../settings/fields.hpp"

namespace mc::detail {
namespace {

/// Runs prepare(), after declaring the outputs that the sampler returns.
SamplerBytes prepare(const Instance& instance, const std::vector<OutputInfo>& named, Declarations& declarations) {
  const KernelTable& kernels = *instance.kernels;
  if (!named.empty() && named.size() != kernels.outputs) {
    throw InputError(fmt::format("the model names {} outputs but returns {}", named.size(), kernels.outputs));
  }
  for (u32 i = 0; i < kernels.outputs; ++i) {
    declarations.add_returned(named.empty() ? OutputInfo{kernels.outputs == 1 ? "value" : fmt::format("value{}", i), ""}
                                            : named[i]);
  }
  SamplerBytes sampler(divide_up<std::size_t>(kernels.sampler_bytes, sizeof(std::max_align_t)));
  Setup setup(declarations);
  instance.prepare(setup, sampler.data());
  return sampler;
}

}  // namespace

BoundModel bind_model(Instance instance, const Setting* given) {
  Fields fields(given, "parameters");
  Description description(fields);
  instance.describe(description);
  return {std::move(instance), fields.finish(), fields.summary, std::move(fields.outputs)};
}

PreparedModel prepare_model(const BoundModel& model, bool quasi, const Coupling& coupling) {
  const auto has_arrays = std::make_shared<bool>(false);
  const Placer leave_in_place = [has_arrays](const void* data, std::size_t /*bytes*/) {
    *has_arrays = true;
    return data;
  };
  PreparedModel prepared{{}, Declarations(leave_in_place, quasi, coupling)};
  SamplerBytes sampler = prepare(model.instance, model.outputs, prepared.declared);
  prepared.point.struct_runs = prepared.declared.struct_runs;
  // A sampler that points to arrays is made again for each back end, with the arrays placed there.
  if (*has_arrays) {
    prepared.point.sampler = [instance = model.instance, named = model.outputs, quasi, coupling](const Placer& place) {
      Declarations again(place, quasi, coupling);
      return prepare(instance, named, again);
    };
  } else {
    prepared.point.sampler = [sampler = std::move(sampler)](const Placer& /*place*/) { return sampler; };
  }
  return prepared;
}

}  // namespace mc::detail
