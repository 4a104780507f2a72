#include "goal.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "../derived/element_series.hpp"
#include "../stats/blocking.hpp"
#include "estimate.hpp"
#include "point_estimator.hpp"

namespace mc::detail {
namespace {

std::string short_of(const std::string& what, double error, double wanted) {
  return error > wanted ? fmt::format("has {}an error of {:.2g}, and the goal is {:.2g}", what, error, wanted) : "";
}

/// Of an element's derivatives and indices; empty if they meet the goal. An index is a share of 1.
std::string dependence_short_of_goal(const PointSums& sums, const Estimate& element) {
  const Plan& plan = sums.plan;
  for (std::size_t parameter = 0; parameter < plan.legs.varied.size(); ++parameter) {
    const std::string& key = plan.legs.varied[parameter].key;
    for (const int order : {1, 2}) {
      const auto& all = order == 1 ? element.derivatives : element.second_derivatives;
      if (!all.contains(key)) continue;
      const double wanted =
          goal_for(plan.options, all.at(key), element.mean, plan.legs.bump(sums.point, parameter), order);
      const std::string what = fmt::format("a {}derivative by {} with ", order == 1 ? "" : "second ", key);
      if (std::string why = short_of(what, all.at(key).error, wanted); !why.empty()) return why;
    }
  }
  // An error in the output's own tiny units would ask far too much of an index.
  const double of_share =
      std::max(goal_for(plan.options, 1), plan.options.abs_error / (10 * std::sqrt(element.variance)));
  for (const Estimate::Indices& indices : element.sensitivity) {
    const double error = std::max(indices.first.error, indices.total.error);
    std::string why = short_of("an index of " + indices.input + " with ", error, of_share);
    if (!why.empty()) return why;
  }
  return "";
}

/// What follows the output's name in the obstacle; empty if its error is small enough, and sure enough to tell.
std::string lack_of_precision(const PointEstimator& estimator, const OutputInfo& info) {
  const PointSums& sums = estimator.sums();
  const Plan& plan = sums.plan;
  const bool few_batches = sums.batches.degrees() + 1 < enough_batches;
  const bool by_batches = info.kind != Output::Kind::value || has_legs(plan.options) || finds_indices(plan.options);
  if (few_batches && sums.independent() && by_batches)
    return fmt::format("needs {} streams for an error bar to stop on", enough_batches);
  for (const Estimate& element : estimator.means(info).elements) {
    const double wanted = goal_for(plan.options, element.mean);
    if (std::string why = short_of("", element.error, wanted); !why.empty()) return why;
    if (std::string why = dependence_short_of_goal(sums, element); !why.empty()) return why;
    // One slow output that is not watched keeps the blocks few for ever, so they are a bar only to a close call.
    if (few_batches && plan.chain() && 5 * element.error > wanted)
      return fmt::format("has its error from under {} independent blocks, too few to stop on", enough_batches);
    if (info.kind == Output::Kind::tally && element.error == 0 && element.mean == 0)
      return "has a bin with no score yet";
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
         code == codes::short_chains || code == codes::wrong_order || code == codes::warming_up ||
         (code == codes::few_hits && plan.chain());
}

/// Whether few chains leave an error that is often far too small by chance. Streams can wait for more batches, but
/// chains may never come to fill them. Blocks are chosen by looking at them, so it takes more of those.
bool error_is_unsure(const PointSums& sums, const OutputInfo& info) {
  if (!sums.chains || sums.attempts.degrees() + 1 >= enough_batches) return false;
  const bool of_tallies = ElementSeries(sums, info).of_tallies();
  return of_tallies || sums.batches.degrees() + 1 < 4 * enough_batches;
}

/// If any output of a posterior is unmixed then all are, even if the goal does not watch that one.
Obstacle unwatched_obstacle(PointEstimator& estimator) {
  const Plan& plan = estimator.sums().plan;
  if (plan.dimensions == 0) return {};
  for (const OutputInfo& info : plan.outputs) {
    if (watched(plan, info) || std::ranges::count(doubts_of(estimator.output(info)), codes::unmixed) == 0) continue;
    return {.text = fmt::format("no error bar of the posterior can be trusted yet, since {}{} is unmixed", info.name,
                                plan.sweep.at(estimator.sums().point)),
            .by_chance = may_flicker(plan, codes::unmixed)};
  }
  return {};
}

Obstacle doubt_obstacle(const RunSums& all, std::size_t point, const std::optional<PointSums>& first) {
  const Plan& plan = all.run.plan;
  PointEstimator estimator(all, point);
  bool unsure = false;
  for (const OutputInfo& info : plan.outputs) {
    if (!watched(plan, info)) continue;
    unsure = unsure || error_is_unsure(estimator.sums(), info);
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
  if (Obstacle obstacle = unwatched_obstacle(estimator); !obstacle.text.empty()) return obstacle;
  return {"", unsure};
}

}  // namespace

bool watched(const Plan& plan, const OutputInfo& info) {
  if (!plan.options.watch.empty()) return std::ranges::count(plan.options.watch, info.name) > 0;
  if (steers_draws(plan.options)) return info.name == plan.options.importance.output;
  if (finds_indices(plan.options)) return std::ranges::count(plan.options.sensitivity.outputs, info.name) > 0;
  if (!plan.options.derivatives.outputs.empty()) return is_differentiated(plan.options, info.name);
  return !binned(info) || (plan.values == 0 && followed_outputs(plan).empty());
}

double goal_for(const Options& options, double mean) {
  return std::max(options.abs_error, options.rel_error * std::abs(mean));
}

double goal_for(const Options& options, const Estimate::Value& derivative, double mean, const Bump& bump, int order) {
  const bool may_be_zero = std::abs(derivative.mean) < 3 * derivative.error;
  return std::max(goal_for(options, derivative.mean),
                  may_be_zero ? goal_for(options, mean / portable::pow(bump.scale, order)) : 0);
}

// Doubts cost more to find than errors do, so they are looked for only once every error is small enough.
Obstacle goal_obstacle(const Run& run) {
  const RunSums all(run);
  const std::size_t points = run.plan.sweep.size();
  for (std::size_t point = 0; point < points; ++point) {
    if (std::string why = precision_obstacle(all, point); !why.empty()) return {std::move(why)};
  }
  std::optional<PointSums> first;
  if (run.plan.options.differences) first.emplace(all, 0);
  bool unsure = false;
  for (std::size_t point = 0; point < points; ++point) {
    Obstacle obstacle = doubt_obstacle(all, point, first);
    if (!obstacle.text.empty()) return obstacle;
    unsure = unsure || obstacle.by_chance;
  }
  return {"", unsure};
}

}  // namespace mc::detail
