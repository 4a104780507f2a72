#include "estimate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "goal.hpp"
#include "point_estimator.hpp"
#include "warning_list.hpp"

namespace mc::detail {
namespace {

/// Each XORWOW word is tied to the first and fifth before it, and only a counter hides that. The counter turns once in
/// 11,850 words and is the same in every subsequence, so short streams share one bias. docs/seeding.md measures it.
bool xorwow_bias_may_show(const Run& run) {
  const Plan& plan = run.plan;
  if (plan.options.generator != Generator::xorwow || plan.options.seeding != Seeding::subsequence || plan.words < 6)
    return false;
  const double words = plan.words * static_cast<double>(plan.chain() ? run.steps : plan.options.samples_per_stream);
  const double bias_in_sds = std::min(2e-3, 7 / words);
  return bias_in_sds * std::sqrt(static_cast<double>(samples_of(run))) > 2;
}

void pass_on_doubts(PointEstimator& estimator, WarningList& warnings) {
  for (const auto& [output, doubt] : estimator.take_doubts())
    warnings.add(output, estimator.sums().point, doubt.reason);
}

/// What befell a point's samples. In a sweep the counts are left out, so that the points' warnings fold together.
void warn_of_events(const PointSums& sums, u64 skipped, WarningList& warnings) {
  const Plan& plan = sums.plan;
  const auto warn = [&](u64 count, const char* code, const std::string& what) {
    if (count == 0) return;
    warnings.add("", sums.point, {code, (plan.points.size() > 1 ? "some" : std::to_string(count)) + " " + what});
  };
  warn(skipped, codes::skipped_samples,
       std::string("samples gave NaN or infinity and were skipped; the result is that of the others") +
           (plan.tally_bins > 0 ? ", except that tallies are over all the samples" : ""));
  warn(sums.partial.counters.capped_walks, codes::capped_walks,
       fmt::format("walks were cut off at max_steps = {} and measured as they stood, which biases the result",
                   plan.options.max_steps));
  warn(sums.partial.counters.tiny_weights, codes::tiny_weights,
       "tally scores had weights below 5e-32, which are kept only roughly or as 0; rescale the weights");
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
  pass_on_doubts(estimator, warnings);
  warn_of_events(sums, result.skipped, warnings);
  if (!first) return result;

  for (std::size_t i = 0; i < plan.outputs.size(); ++i)
    estimator.add_differences(plan.outputs[i], *first, result.outputs[i]);
  pass_on_doubts(estimator, warnings);
  return result;
}

}  // namespace

Report estimate(const Run& run) {
  const Plan& plan = run.plan;
  const Job job = plan.bare_job();
  Report report;
  WarningList of_points(plan.sweep);
  std::optional<PointSums> first;
  if (plan.options.differences) first.emplace(run, job, 0);
  for (std::size_t point = 0; point < plan.points.size(); ++point) {
    PointEstimator estimator(run, job, point);
    report.points.push_back(result_of(estimator, first, of_points));
  }

  std::vector<Warning>& warnings = report.warnings;
  warnings = plan.warnings;
  warnings.insert(warnings.end(), run.warnings.begin(), run.warnings.end());
  if (xorwow_bias_may_show(run)) {
    warnings.push_back({codes::xorwow_bias,
                        "at this precision XORWOW's own flaw can bias a model that combines six or more draws by "
                        "several errors; use generator = \"philox\", or raise rng.samples_per_stream"});
  }
  of_points.append_to(warnings);
  if (run.goal_missed)
    warnings.push_back({codes::goal_missed, "the samples ran out before the precision goal: " + goal_obstacle(run)});
  if (run.stop_reason == StopReason::precision && plan.chain() && plan.options.chains < least_batches_for_goal) {
    warnings.push_back(
        {codes::few_chains_for_goal,
         "with fewer than 32 chains a goal tends to stop when the error bar is too small by chance; raise chains"});
  }
  return report;
}

Estimate first_estimate(const Run& run) {
  const Job job = run.plan.bare_job();
  return PointEstimator(run, job, 0).means(run.plan.outputs.front()).elements.front();
}

std::vector<const OutputInfo*> followed_outputs(const Plan& plan) {
  std::vector<const OutputInfo*> followed;
  for (const OutputInfo& info : plan.outputs) {
    if (info.axes.empty()) followed.push_back(&info);
  }
  return followed;
}

HistoryEntry history_entry(const Run& run) {
  const Job job = run.plan.bare_job();
  PointEstimator estimator(run, job, 0);
  HistoryEntry entry{.samples = samples_of(run), .means = {}, .errors = {}};
  for (const OutputInfo* info : followed_outputs(run.plan)) {
    const Estimate estimate = estimator.means(*info).elements.front();
    entry.means.push_back(estimate.mean);
    entry.errors.push_back(estimate.error);
  }
  return entry;
}

}  // namespace mc::detail
