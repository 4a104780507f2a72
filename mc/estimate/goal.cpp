#include "goal.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "../stats/derived.hpp"
#include "point_estimator.hpp"

namespace mc::detail {
namespace {

bool watched(const Plan& plan, const OutputInfo& info) {
  if (!plan.options.watch.empty()) return std::ranges::count(plan.options.watch, info.name) > 0;
  return info.kind != Output::Kind::tally || plan.values == 0;
}

/// What follows the output's name in the obstacle. It leaves its doubts with the estimator.
std::string shortfall(const Plan& plan, std::size_t point, PointEstimator& estimator, const OutputInfo& info) {
  if (info.kind != Output::Kind::value && !plan.chain() &&
      estimator.sums().batches.degrees() + 1 < least_batches_for_goal) {
    return fmt::format("needs {} streams for an error bar to stop on", least_batches_for_goal);
  }
  for (const Estimate& element : estimator.means(info).elements) {
    const double wanted = std::max(plan.options.abs_error, plan.options.rel_error * std::abs(element.mean));
    if (element.error > wanted)
      return fmt::format("has an error of {:.2g}, and the goal is {:.2g}", element.error, wanted);
    if (info.kind == Output::Kind::tally && element.error == 0 && element.mean == 0)
      return "has a bin with no score yet";
  }
  if (info.kind != Output::Kind::derived) return "";
  for (const Instruction& instruction : parse_derived(plan, point, info).program) {
    // A formula is no sounder than the outputs that it names, so their doubts count too.
    if (instruction.operation == Operation::variable) estimator.means(plan.outputs[instruction.variable]);
  }
  return "";
}

}  // namespace

std::string goal_obstacle(const Run& run) {
  const Plan& plan = run.plan;
  const Job job = plan.bare_job();
  for (std::size_t point = 0; point < plan.points.size(); ++point) {
    const std::string at = plan.sweep.at(point);
    PointEstimator estimator(run, job, point);
    if (estimator.sums().batches.total() < least_samples_for_goal) return "a goal needs 10,000 finite samples" + at;
    for (const OutputInfo& info : plan.outputs) {
      const std::string why = watched(plan, info) ? shortfall(plan, point, estimator, info) : "";
      if (!why.empty()) return fmt::format("{}{} {}", info.name, at, why);
    }
    for (const auto& [output, doubt] : estimator.take_doubts()) {
      if (doubt.blocks_goal)
        return fmt::format("the error bar of {}{} cannot be trusted yet; `watch` can leave it out", output, at);
    }
  }
  return "";
}

}  // namespace mc::detail
