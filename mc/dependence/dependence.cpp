#include "dependence.hpp"

#include <algorithm>

#include "derivatives.hpp"
#include "indices.hpp"
#include "limit.hpp"

namespace mc::detail {
namespace {

Doubts add_derivatives(const Plan& plan, Differentiator& differentiator, std::size_t element, Estimate& estimate) {
  Doubts doubts;
  for (std::size_t parameter = 0; parameter < plan.legs.varied.size(); ++parameter) {
    const std::string& key = plan.legs.varied[parameter].key;
    for (const int order : orders_of(plan.options, key)) {
      const Biased found = differentiator.derivative(element, parameter, order);
      auto& of_order = order == 1 ? estimate.derivatives : estimate.second_derivatives;
      of_order[key] = found.value;
      if (doubts.empty()) doubts = found.doubts;
    }
  }
  return doubts;
}

Doubts take_limit(Extrapolator& extrapolator, std::size_t element, Estimate& estimate) {
  const Biased limit = extrapolator.limit(element);
  estimate.bias = limit.bias;
  estimate.levels = extrapolator.levels(element);
  // An output that never changed keeps the interval that bounds a rare event.
  if (limit.value.error != 0) set_interval(estimate, limit.value.mean, limit.value.error, normal_bound);
  return limit.doubts;
}

}  // namespace

std::vector<Doubts> add_dependence(const PointSums& sums, const OutputInfo& info, Output& output) {
  const Options& options = sums.plan.options;
  std::vector<Doubts> doubts;
  if (is_differentiated(options, info.name)) {
    Differentiator differentiator(sums, info);
    for (std::size_t i = 0; i < output.elements.size(); ++i)
      doubts.push_back(add_derivatives(sums.plan, differentiator, i, output.elements[i]));
  } else if (extrapolates(options)) {
    Extrapolator extrapolator(sums, info);
    for (std::size_t i = 0; i < output.elements.size(); ++i)
      doubts.push_back(take_limit(extrapolator, i, output.elements[i]));
  } else if (std::ranges::count(options.sensitivity.outputs, info.name) > 0) {
    for (std::size_t i = 0; i < output.elements.size(); ++i)
      doubts.push_back(add_indices(sums, low_half(info.first + i), output.elements[i]));
  }
  return doubts;
}

}  // namespace mc::detail
