#include "estimate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "../stats/ladder.hpp"
#include "goal.hpp"
#include "point_estimator.hpp"
#include "standings.hpp"
#include "warning_list.hpp"

namespace mc::detail {
namespace {

void pass_on_doubts(PointEstimator& estimator, WarningList& warnings) {
  for (const auto& [output, doubt] : estimator.take_sentences()) warnings.add(output, estimator.sums().point, doubt);
}

/// What befell a point's samples.
void warn_of_events(const PointSums& sums, u64 skipped, WarningList& warnings) {
  if (skipped > 0) {
    warnings.add("", sums.point,
                 {codes::skipped_samples,
                  counted(sums.plan, skipped) +
                      " samples gave NaN or infinity and were skipped; the result is that of the others" +
                      (sums.plan.tally_bins > 0 ? ", except that tallies are over all the samples" : "") +
                      sums.plan.because_of(sums.partial.counters.fault)});
  }
  for (const Warning& doubt : examine_events(sums, Output::Kind::tally)) warnings.add("", sums.point, doubt);
}

/// The few samples that only size a run, or look at it, are not counted: their number depends on how it was split.
u64 evaluations_of(const PointSums& sums) {
  using namespace pilot_sizes;
  const Plan& plan = sums.plan;
  const PlanPoint& found = plan.points[sums.point];
  auto samples = static_cast<u64>(sums.attempts.total());
  if (sums.chains) samples = sums.chains->size() * sums.run.steps;
  const bool fits = plan.values > 0 && (plan.counts_values() || !plan.controls.empty());
  if (fits && sums.point + plan.pilot.points_left < plan.points.size()) {
    samples += plan.chain() ? pilot_chains * usual_units(plan) : u64{usual_streams} * stream_length;
  }
  if (!found.centrings.empty()) samples += centring_samples;
  const u64 of_legs = plan.legs.spent.empty() ? 0 : plan.legs.spent[sums.point];
  return samples * plan.evaluations_a_sample() + found.training.evaluations + found.tuning.evaluations + of_legs;
}

void add_weights(const PointSums& sums, Result& result) {
  const Plan& plan = sums.plan;
  for (const auto& [draw, share, shift] : plan.points[sums.point].training.influences) {
    const std::string input = draw < plan.draw_names.size() ? plan.draw_names[draw] : fmt::format("draw {}", draw);
    result.drivers.push_back({input, share, shift});
  }
  if (sums.run.kept.empty()) return;
  const std::vector<double>& kept = sums.run.kept[sums.point];
  for (std::size_t i = plan.values; i < kept.size(); i += plan.kept_values()) result.sample_weights.push_back(kept[i]);
}

/// A posterior's coordinates depend on each other. So if one has not mixed, the others are biased, though they may well
/// agree from chain to chain.
void spread_unmixed(Result& result) {
  const auto has_it = [](const std::vector<std::string>& doubts) {
    return std::ranges::count(doubts, codes::unmixed) > 0;
  };
  if (std::ranges::none_of(result.outputs, has_it, doubts_of)) return;
  for (Output& output : result.outputs) {
    for (Estimate& element : output.elements) {
      if (!has_it(element.doubts)) element.doubts.emplace_back(codes::unmixed);
    }
  }
}

/// `first` is the first point's sums, if differences from it are wanted.
Result result_of(PointEstimator& estimator, const std::optional<PointSums>& first, WarningList& warnings) {
  const PointSums& sums = estimator.sums();
  const Plan& plan = sums.plan;
  Result result;
  for (const OutputInfo& info : plan.outputs) result.outputs.push_back(estimator.output(info));
  if (plan.options.covariance) result.covariance = estimator.covariance();
  result.samples = static_cast<u64>(sums.batches.total());
  result.skipped = static_cast<u64>(sums.attempts.total()) - result.samples;
  result.stop_reason = sums.run.stop_reason;
  result.backend = sums.run.backend;
  result.seconds = sums.run.seconds;
  result.evaluations = evaluations_of(sums);
  if (plan.weighted) add_weights(sums, result);
  if (tempers(plan.options)) {
    const LadderTraffic traffic(sums);
    result.swap_rates = traffic.swap_rates;
    result.round_trips = traffic.trips.measured;
  }
  if (plan.dimensions > 0) spread_unmixed(result);
  pass_on_doubts(estimator, warnings);
  warn_of_events(sums, result.skipped, warnings);
  if (!first) return result;

  for (std::size_t i = 0; i < plan.outputs.size(); ++i)
    estimator.add_differences(plan.outputs[i], *first, result.outputs[i]);
  pass_on_doubts(estimator, warnings);
  return result;
}

/// What a run without samples has done.
std::string how_far(const Run& run) {
  const Plan& plan = run.plan;
  if (plan.stages_left > 0) {
    const char* what = plan.weighted ? "weights" : "indices";
    return fmt::format(": the pilot, which prepares the {}, has done {} of {} points",
                       plan.dimensions > 0 ? "proposal" : what, plan.sweep.size() - plan.stages_left,
                       plan.sweep.size());
  }
  if (plan.pilot.points_left > 0) {
    return fmt::format(": the pilot, which sizes histograms and controls, is {:.0f}% done",
                       std::floor(100 * pilot_share_done(plan, plan.pilot, plan.points.size())));
  }
  if (run.steps == 0) return "";
  if (run.steps >= plan.options.warmup) return ": the chains have warmed up, and are short of their first measurement";
  return fmt::format(": the chains have taken {} of their {} steps of warm-up", fmt::group_digits(run.steps),
                     fmt::group_digits(plan.options.warmup));
}

}  // namespace

Report estimate(const Run& run) {
  const Plan& plan = run.plan;
  const RunSums all(run);
  Report report;
  WarningList of_points(plan.sweep);
  std::optional<PointSums> first;
  if (plan.options.differences) first.emplace(all, 0);
  for (std::size_t point = 0; point < plan.sweep.size(); ++point) {
    PointEstimator estimator(all, point);
    report.points.push_back(result_of(estimator, first, of_points));
  }
  rank_points(all, report.points, of_points);

  std::vector<Warning>& warnings = report.warnings;
  warnings = plan.warnings;
  warnings.insert(warnings.end(), run.warnings.begin(), run.warnings.end());
  if (samples_of(run) == 0) {
    // The results keep their doubts, which would only say the same again.
    warnings.push_back({codes::no_samples, "there are no samples yet" + how_far(run)});
    return report;
  }
  for (const Warning& doubt : examine_generator(run)) {
    if (!doubt.text.empty()) warnings.push_back(doubt);
  }
  of_points.append_to(warnings);
  if (run.goal_missed)
    warnings.push_back(
        {codes::goal_missed, "the samples ran out before the precision goal: " + goal_obstacle(run).text});
  return report;
}

std::vector<std::string> doubts_of(const Output& output) {
  std::vector<std::string> all;
  for (const Estimate& element : output.elements) {
    for (const std::string& code : element.doubts) {
      if (std::ranges::count(all, code) == 0) all.push_back(code);
    }
  }
  return all;
}

Estimate first_estimate(const Run& run) {
  const RunSums all(run);
  return PointEstimator(all, 0).means(run.plan.outputs.front()).elements.front();
}

std::vector<const OutputInfo*> followed_outputs(const Plan& plan) {
  std::vector<const OutputInfo*> followed;
  for (const OutputInfo& info : plan.outputs) {
    if (info.axes.empty()) followed.push_back(&info);
  }
  return followed;
}

HistoryEntry history_entry(const Run& run) {
  const RunSums all(run);
  const PointEstimator estimator(all, 0);
  HistoryEntry entry{.samples = samples_of(run), .means = {}, .errors = {}};
  for (const OutputInfo* info : followed_outputs(run.plan)) {
    const Estimate estimate = estimator.means(*info).elements.front();
    entry.means.push_back(estimate.mean);
    entry.errors.push_back(estimate.error);
  }
  return entry;
}

}  // namespace mc::detail
