#include "bound_model.hpp"

#include <fmt/format.h>

#include <numeric>

#include "../settings/fields.hpp"
#include "posterior_tuning.hpp"

namespace mc::detail {
namespace {

/// As scalars if the model names them, and otherwise as one array.
void declare_coordinates(std::size_t count, const std::vector<OutputInfo>& named, Declarations& declarations) {
  if (!named.empty() && named.size() != count)
    throw InputError(fmt::format("the model names {} outputs but has {} dimensions", named.size(), count));
  for (const OutputInfo& output : named) declarations.add_output(output);
  if (!named.empty()) return;
  Axis index{"index", std::vector<double>(count)};
  std::iota(index.values.begin(), index.values.end(), 0);
  declarations.add_output({"x", "the coordinates", Output::Kind::value, {index}});
}

}  // namespace

SamplerBytes prepare_sampler(const Instance& instance, const std::vector<OutputInfo>& named,
                             Declarations& declarations) {
  const KernelTable& kernels = *instance.kernels;
  if (!named.empty() && named.size() != kernels.outputs && !instance.shows_coordinates) {
    throw InputError(fmt::format("the model names {} outputs but returns {}", named.size(), kernels.outputs));
  }
  for (u32 i = 0; i < kernels.outputs; ++i) {
    declarations.add_returned(named.empty() ? OutputInfo{kernels.outputs == 1 ? "value" : fmt::format("value{}", i), ""}
                                            : named[i]);
  }
  SamplerBytes sampler(divide_up<std::size_t>(kernels.sampler_bytes, sizeof(std::max_align_t)));
  const std::vector<Coordinate> coordinates = instance.coordinates ? instance.coordinates() : std::vector<Coordinate>();
  if (instance.shows_coordinates) declare_coordinates(coordinates.size(), named, declarations);
  Setup setup(declarations);
  instance.prepare(setup, sampler.data());
  if (instance.coordinates) set_untuned_rules(coordinates, declarations, sampler);
  return sampler;
}

BoundModel bind_model(Instance instance, const Setting* given) {
  Fields fields(given, "parameters");
  Description description(fields);
  instance.describe(description);
  if (std::optional<Instance> other = instance.other ? instance.other() : std::nullopt) instance = std::move(*other);
  return {std::move(instance), fields.finish(), fields.summary, std::move(fields.outputs)};
}

PreparedModel prepare_model(const BoundModel& model, bool quasi, const Coupling& coupling, Rung rung) {
  const auto has_arrays = std::make_shared<bool>(false);
  const Placer leave_in_place = [has_arrays](const void* data, std::size_t /*bytes*/) {
    *has_arrays = true;
    return data;
  };
  PreparedModel prepared{{}, Declarations(leave_in_place, quasi, coupling, rung)};
  SamplerBytes sampler = prepare_sampler(model.instance, model.outputs, prepared.declared);
  prepared.point.struct_runs = prepared.declared.struct_runs;
  // A sampler that points to arrays is made again for each back end, with the arrays placed there.
  if (*has_arrays) {
    prepared.point.sampler = [instance = model.instance, named = model.outputs, quasi, coupling,
                              rung](const Placer& place) {
      Declarations again(place, quasi, coupling, rung);
      return prepare_sampler(instance, named, again);
    };
  } else {
    prepared.point.sampler = [sampler = std::move(sampler)](const Placer& /*place*/) { return sampler; };
  }
  return prepared;
}

}  // namespace mc::detail
