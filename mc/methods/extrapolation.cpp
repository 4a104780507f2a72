// The limit of many steps, by legs whose steps double. Their paths are coupled: a finer one fills in a coarser.
#include <fmt/format.h>

#include <algorithm>

#include "../dependence/limit.hpp"
#include "../estimate/goal.hpp"
#include "variation.hpp"

namespace mc::detail {
namespace {

constexpr const char* steps_key = "extrapolate.parameter";

PreparedModel prepare_level(const Plan& plan, std::size_t point, u32 level, const LegPreparer& preparer,
                            const Coupling& coupling) {
  const Move move{plan.options.extrapolate.parameter, Setting::of(plan.legs.steps(point, level))};
  try {
    return preparer.prepare(point, move, coupling);
  } catch (const InputError& error) {
    throw InputError(steps_key, fmt::format("{} cannot be doubled to {}{}: {}", move.key, move.value.brief(),
                                            plan.sweep.at(point), error.what()));
  }
}

/// Whether more samples cannot bring an element of this output to its goal, or clear it of doubt.
bool needs_level(const PointSums& sums, const OutputInfo& info) {
  Extrapolator extrapolator(sums, info);
  for (std::size_t element = 0; element < info.size(); ++element) {
    const Biased limit = extrapolator.limit(element);
    const double wanted = goal_for(sums.plan.options, limit.value.mean);
    const bool wrong_order = std::ranges::count(limit.doubts, codes::wrong_order, &Warning::code) > 0;
    // Once only the bias stands in the way, waiting to be sure of it would cost more than a level that was not needed.
    const bool only_bias =
        portable::pow(limit.value.error, 2) - portable::pow(limit.bias, 2) < portable::pow(wanted / 2, 2);
    const double bias = only_bias ? extrapolator.least_bias(element, 1) : limit.sure_bias;
    if (bias > share_for_bias * wanted || (wrong_order && limit.value.error <= wanted)) return true;
  }
  return false;
}

class Extrapolation final : public Variation {
 public:
  [[nodiscard]] Legs choose_legs(const Plan& plan, const LegPreparer& preparer, Executor& /*executor*/) const override {
    const Extrapolate& asked = plan.options.extrapolate;
    Legs legs;
    legs.levels = asked.levels;
    legs.spent.resize(plan.sweep.size());
    for (std::size_t point = 0; point < plan.sweep.size(); ++point) {
      const double steps = preparer.value(point, asked.parameter, steps_key);
      if (!(steps >= 1 && steps <= 0x1p40 && steps == std::floor(steps))) {
        throw InputError(steps_key,
                         fmt::format("must name a number of steps, which is whole and at least 1; {} is {}{}",
                                     asked.parameter, steps, plan.sweep.at(point)));
      }
      legs.coarsest.push_back(static_cast<u64>(steps));
    }
    return legs;
  }

  [[nodiscard]] std::vector<PreparedModel> prepare_legs(Plan& plan, std::size_t point,
                                                        const LegPreparer& preparer) const override {
    const u32 levels = plan.legs.levels;
    Coupling coupling{prepare_level(plan, point, 0, preparer, {}).declared.motions, 0, levels - 1};
    const std::vector<u32> doubled = prepare_level(plan, point, 1, preparer, {}).declared.motions;
    bool coupled = false;
    for (std::size_t i = 0; i < coupling.coarsest_steps.size(); ++i) {
      u32& steps = coupling.coarsest_steps[i];
      if (i >= doubled.size() || doubled[i] != 2 * steps) steps = 0;
      coupled = coupled || steps > 0;
    }
    if (!coupled && std::ranges::count(plan.warnings, codes::uncoupled, &Warning::code) == 0) {
      plan.warnings.push_back(
          {codes::uncoupled, fmt::format("the model has no s.path whose steps double with {}, so its levels are not "
                                         "coupled; the error is sound, but may be several times what it could be",
                                         plan.options.extrapolate.parameter)});
    }
    std::vector<PreparedModel> models;
    for (coupling.doublings = levels; coupling.doublings-- > 0;)
      models.push_back(prepare_level(plan, point, coupling.doublings, preparer, coupling));
    return models;
  }

  [[nodiscard]] std::optional<Legs> refined(const Run& run) const override {
    const Plan& plan = run.plan;
    const RunSums all(run);
    for (std::size_t point = 0; plan.legs.levels < Legs::most_levels && point < plan.sweep.size(); ++point) {
      const PointSums sums(all, point);
      const auto needs = [&](const OutputInfo& info) { return watched(plan, info) && needs_level(sums, info); };
      if (!std::ranges::any_of(plan.outputs, needs)) continue;
      Legs legs = plan.legs;
      ++legs.levels;
      return legs;
    }
    return {};
  }
};

}  // namespace

const Variation& extrapolation() {
  static const Extrapolation method;
  return method;
}

}  // namespace mc::detail
