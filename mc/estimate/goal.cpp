#include "goal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/math/distributions/chi_squared.hpp>

#include "../stats/blocking.hpp"
#include "estimate.hpp"
#include "point_estimator.hpp"

namespace mc::detail {
namespace {

bool watched(const Plan& plan, const OutputInfo& info) {
  if (!plan.options.watch.empty()) return std::ranges::count(plan.options.watch, info.name) > 0;
  return info.kind != Output::Kind::tally || plan.values == 0;
}

/// An error from few batches is often far too small by chance, and a run would stop just then. So a goal is held to the
/// upper end of that error's own 95% interval, which is so many times the error.
double margin_of(const Batches& batches) {
  using Plain = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  const double degrees = batches.degrees();
  if (degrees < 1 || degrees + 1 >= enough_batches) return 1;
  return std::sqrt(degrees / quantile(boost::math::chi_squared_distribution<double, Plain>(degrees), 0.025));
}

/// What follows the output's name in the obstacle; empty if its error is small enough, and sure enough to tell.
std::string lack_of_precision(const PointEstimator& estimator, const OutputInfo& info) {
  const PointSums& sums = estimator.sums();
  const Plan& plan = sums.plan;
  const bool tally = info.kind == Output::Kind::tally;
  if (!plan.chain() && info.kind != Output::Kind::value && sums.batches.degrees() + 1 < enough_batches)
    return fmt::format("needs {} streams for an error bar to stop on", enough_batches);
  // Unlike streams, chains may never come to fill more batches.
  const double margin = plan.chain() ? margin_of(tally ? sums.attempts : sums.batches) : 1;
  for (const Estimate& element : estimator.means(info).elements) {
    const double wanted = std::max(plan.options.abs_error, plan.options.rel_error * std::abs(element.mean));
    if (margin * element.error > wanted) {
      const std::string unsure =
          margin > 1 ? fmt::format(" from so few batches that it may be {:.2g}", margin * element.error) : "";
      return fmt::format("has an error of {:.2g}{}, and the goal is {:.2g}", element.error, unsure, wanted);
    }
    if (tally && element.error == 0 && element.mean == 0) return "has a bin with no score yet";
  }
  return "";
}

std::string precision_obstacle(const RunSums& all, std::size_t point) {
  const Plan& plan = all.run.plan;
  const std::string at = plan.sweep.at(point);
  const PointEstimator estimator(all, point);
  if (estimator.sums().batches.total() < least_samples_for_goal) return "a goal needs 10,000 finite samples" + at;
  for (const OutputInfo& info : plan.outputs) {
    const std::string why = watched(plan, info) ? lack_of_precision(estimator, info) : "";
    if (!why.empty()) return fmt::format("{}{} {}", info.name, at, why);
  }
  return "";
}

/// The others pass for good once there are enough samples or hits, or never.
bool may_flicker(const Plan& plan, const std::string& code) {
  return code == codes::heavy_tails || code == codes::bent_formula || code == codes::unmixed ||
         code == codes::short_chains || code == codes::warming_up || (code == codes::few_hits && plan.chain());
}

Obstacle doubt_obstacle(const RunSums& all, std::size_t point, const std::optional<PointSums>& first) {
  const Plan& plan = all.run.plan;
  PointEstimator estimator(all, point);
  for (const OutputInfo& info : plan.outputs) {
    if (!watched(plan, info)) continue;
    Output output = estimator.output(info);
    if (first) estimator.add_differences(info, *first, output);
    const std::vector<std::string> doubts = doubts_of(output);
    if (doubts.empty()) continue;
    const bool of_all =
        !examine_generator(all.run).empty() || !examine_events(estimator.sums(), Output::Kind::value).empty();
    return {
        fmt::format("the error bar of {}{} cannot be trusted yet ({}){}", info.name, plan.sweep.at(point),
                    fmt::join(doubts, ", "), of_all || plan.outputs.size() == 1 ? "" : "; `watch` can leave it out"),
        std::ranges::any_of(doubts, [&](const std::string& code) { return may_flicker(plan, code); })};
  }
  return {};
}

}  // namespace

// Doubts cost more to find than errors do, so they are looked for only once every error is small enough.
Obstacle goal_obstacle(const Run& run) {
  const RunSums all(run);
  const std::size_t points = run.plan.points.size();
  for (std::size_t point = 0; point < points; ++point) {
    if (std::string why = precision_obstacle(all, point); !why.empty()) return {std::move(why)};
  }
  std::optional<PointSums> first;
  if (run.plan.options.differences) first.emplace(all, 0);
  for (std::size_t point = 0; point < points; ++point) {
    if (Obstacle obstacle = doubt_obstacle(all, point, first); !obstacle.text.empty()) return obstacle;
  }
  return {};
}

}  // namespace mc::detail
