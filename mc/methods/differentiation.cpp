// Derivatives, by legs in which one parameter is bumped.
#include <algorithm>

#include "../dependence/derivatives.hpp"
#include "../estimate/goal.hpp"
#include "bump_pilot.hpp"
#include "variation.hpp"

namespace mc::detail {
namespace {

/// Notes which bumps the outputs' first derivatives need.
void note_widths(const Plan& plan, const Bump& bump, Varied& varied) {
  for (const OutputInfo& info : plan.outputs) {
    if (!is_differentiated(plan.options, info.name)) continue;
    const std::size_t elements = info.kind == Output::Kind::value ? info.size() : 1;
    for (std::size_t element = 0; element < elements; ++element) {
      const Width width = width_for(plan, bump, info, element);
      varied.wide = varied.wide || width == Width::wide;
      varied.narrow = varied.narrow || width == Width::narrow;
    }
  }
}

/// Whether a bump's bias is surely too large for the goal, in some element of this output.
bool is_too_wide(const PointSums& sums, const OutputInfo& info, std::size_t parameter) {
  const Plan& plan = sums.plan;
  Differentiator differentiator(sums, info);
  ElementSeries means(sums, info);
  for (std::size_t element = 0; element < info.size(); ++element) {
    for (const int order : orders_of(plan.options, plan.legs.varied[parameter].key)) {
      const Biased found = differentiator.derivative(element, parameter, order);
      const double wanted =
          goal_for(plan.options, found.value, means.at(element).mean, plan.legs.bump(sums.point, parameter), order);
      if (found.sure_bias > share_for_bias * wanted) return true;
    }
  }
  return false;
}

/// Takes the values that have outgrown the pilot to jump, and halves a bump that is too wide.
void refine(const PointSums& sums, std::size_t parameter, Bump& bump, Varied& varied) {
  const Plan& plan = sums.plan;
  bool halve = false;
  for (const OutputInfo& info : plan.outputs) {
    if (!watched(plan, info) || !is_differentiated(plan.options, info.name)) continue;
    halve = halve || (plan.legs.varied[parameter].wide && is_too_wide(sums, info, parameter));
    for (std::size_t element = 0; element < (info.kind == Output::Kind::value ? info.size() : 1); ++element) {
      for (const u32 value : values_behind(plan, info, element)) {
        if (!outgrew_pilot(sums, value) || std::ranges::binary_search(bump.jumping, value)) continue;
        bump.jumping.insert(std::ranges::upper_bound(bump.jumping, value), value);
        varied.wide = true;
      }
    }
  }
  if (halve && bump.halvings < Bump::most_halvings(plan.single)) ++bump.halvings;
}

class Differentiation final : public Variation {
 public:
  [[nodiscard]] Legs choose_legs(const Plan& plan, const LegPreparer& preparer, Executor& executor) const override {
    Legs legs;
    for (const std::string& key : moved_keys(plan.options))
      legs.varied.push_back({.key = key, .narrow = false, .wide = orders_of(plan.options, key).back() == 2});
    for (std::size_t point = 0; point < plan.sweep.size(); ++point) {
      BumpPilot pilot(plan, point, preparer, executor);
      for (Varied& varied : legs.varied) {
        legs.bumps.push_back(pilot.choose(varied.key));
        if (orders_of(plan.options, varied.key).front() == 1) note_widths(plan, legs.bumps.back(), varied);
      }
      std::ranges::copy(pilot.ranges(), std::back_inserter(legs.ranges));
      legs.spent.push_back(pilot.evaluations());
    }
    return legs;
  }

  [[nodiscard]] std::vector<PreparedModel> prepare_legs(Plan& plan, std::size_t point,
                                                        const LegPreparer& preparer) const override {
    std::vector<PreparedModel> models;
    models.reserve(plan.legs.size());
    for (std::size_t leg = 0; leg < plan.legs.size(); ++leg)
      models.push_back(preparer.prepare(point, plan.legs.move(leg, point, plan.options, plan.single), {}));
    return models;
  }

  [[nodiscard]] std::optional<Legs> refined(const Run& run) const override {
    const Plan& plan = run.plan;
    const RunSums all(run);
    Legs legs = plan.legs;
    for (std::size_t point = 0; point < plan.sweep.size(); ++point) {
      const PointSums sums(all, point);
      for (std::size_t parameter = 0; parameter < legs.varied.size(); ++parameter) {
        refine(sums, parameter, legs.bumps[point * legs.varied.size() + parameter], legs.varied[parameter]);
      }
    }
    return legs.same_as(plan.legs) ? std::nullopt : std::optional(legs);
  }
};

}  // namespace

const Variation& differentiation() {
  static const Differentiation method;
  return method;
}

}  // namespace mc::detail
