#include "standings.hpp"

#include <algorithm>
#include <cmath>

#include "../dependence/limit.hpp"
#include "../doubts/doubts.hpp"

namespace mc::detail {

// A point is ruled out when it is behind the best by more than t of their paired errors. The true best can be ruled out
// by any of the k - 1 others, so t is Student's one-sided bound at 5% / (k - 1).
void rank_points(const RunSums& all, std::vector<Result>& points, WarningList& warnings) {
  const Plan& plan = all.run.plan;
  const auto info = std::ranges::find(plan.outputs, ranked_output(plan.options), &OutputInfo::name);
  if (info == plan.outputs.end()) return;
  const double sign = plan.options.minimize.empty() ? -1 : 1;
  const auto estimate_at = [&](std::size_t point) -> Estimate& {
    return points[point].outputs[info - plan.outputs.begin()].elements.front();
  };
  std::size_t best = points.size();
  for (std::size_t point = 0; point < points.size(); ++point) {
    const double cost = sign * estimate_at(point).mean;
    if (!std::isnan(cost) && (best == points.size() || cost < sign * estimate_at(best).mean)) best = point;
  }
  if (best == points.size()) return;

  const PointSums best_sums(all, best);
  const Series of_best = Extrapolator(best_sums, *info).reported(0);
  const double chance = 0.05 / static_cast<double>(std::max<std::size_t>(points.size() - 1, 1));
  estimate_at(best).standing = {.behind = {.mean = 0, .error = 0}, .best = true, .may_be_best = true};
  for (std::size_t point = 0; point < points.size(); ++point) {
    if (point == best || std::isnan(estimate_at(point).mean)) continue;
    const PointSums sums(all, point);
    Extrapolator own(sums, *info);
    const Batches& batches = own.batches();
    Series difference = own.reported(0);
    difference.add(of_best, -1);
    const double behind = std::abs(difference.mean), error = batches.full_error(difference);
    Estimate& estimate = estimate_at(point);
    const bool ruled_out = behind > student_bound(batches.degrees(), 2 * chance) * error;
    estimate.standing = {.behind = {.mean = behind, .error = error}, .best = false, .may_be_best = !ruled_out};
    if (!ruled_out) continue;
    for (const Warning& doubt :
         examine_difference(batches, difference, std::abs(of_best.mean) + batches.error(of_best), "best")) {
      if (std::ranges::count(estimate.doubts, doubt.code) == 0) estimate.doubts.push_back(doubt.code);
      warnings.add(info->name, point, doubt);
    }
  }
}

}  // namespace mc::detail
