#include "estimate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "goal.hpp"
#include "point_estimator.hpp"

namespace mc::detail {
namespace {

/// Says each reason once, naming the first few places where it arose.
class WarningList {
 public:
  explicit WarningList(const Plan& plan) : plan_(plan) {}

  void add(const std::string& output, std::size_t point, const std::string& reason) {
    const auto [entry, fresh] = places_.try_emplace(reason);
    if (fresh) order_.push_back(reason);
    auto& [names, count] = entry->second;
    if (++count > most_named) return;
    const std::string at = plan_.sweep.keys.empty() ? "" : "at " + plan_.sweep.label(point);
    names += (count > 1 ? plan_.sweep.keys.empty() ? ", " : "; " : "") + output +
             (output.empty() || at.empty() ? "" : " ") + at;
  }

  void append_to(std::vector<std::string>& warnings) const {
    for (const std::string& reason : order_) {
      const auto& [names, count] = places_.at(reason);
      const std::string more = count > most_named ? fmt::format(" and {} more", count - most_named) : "";
      warnings.push_back(names.empty() ? reason : fmt::format("{}{}: {}", names, more, reason));
    }
  }

 private:
  static constexpr std::size_t most_named = 4;
  const Plan& plan_;
  std::vector<std::string> order_;
  std::map<std::string, std::pair<std::string, std::size_t>> places_;
};

/// Whether few samples differ between two points: most batches do not differ at all, or one carries the scatter.
bool few_differ(const Series& difference, double size, const Batches& batches) {
  double ties = 0, largest = 0;
  for (std::size_t batch = 0; batch < batches.size(); ++batch) {
    const double deviation = difference.deviations[batch];
    ties += batches.count(batch) > 0 && std::abs(difference.mean + deviation) <= 1e-13 * size ? 1 : 0;
    largest = std::max(largest, batches.count(batch) * deviation * deviation);
  }
  // Among 32 normal batches, chance gives one half of the scatter about once in 10,000 times.
  return 2 * ties > batches.degrees() + 1 ||
         (batches.degrees() >= 31 && 2 * largest > batches.product(difference, difference));
}

std::vector<std::vector<Difference>> differences(const Plan& plan, std::size_t number, const PointEstimator& point,
                                                 const PointEstimator& first, WarningList& warnings) {
  std::vector<std::vector<Difference>> all;
  for (const OutputInfo& info : plan.outputs) {
    auto& of_output = all.emplace_back();
    bool few = false;
    for (std::size_t element = 0; element < info.size(); ++element) {
      Series series = point.series(info, element);
      const Series base = first.series(info, element);
      for (std::size_t batch = 0; batch < base.deviations.size(); ++batch)
        series.deviations[batch] -= base.deviations[batch];
      series.mean -= base.mean;
      of_output.push_back({series.mean, point.attempts().error(series)});
      few = few || few_differ(series, std::abs(base.mean) + first.attempts().error(base), point.attempts());
    }
    if (number == 0 || info.kind == Output::Kind::tally) continue;
    if (point.attempts().degrees() < 1) {
      warnings.add(info.name, number, one_stream);
    } else if (few) {
      warnings.add(info.name, number,
                   "few samples or none differ from the first point, so the difference's error bar may be too small");
    }
  }
  return all;
}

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

Result result_of(const Run& run, std::size_t point, PointEstimator& estimator, WarningList& warnings) {
  const Plan& plan = run.plan;
  Result result;
  for (const OutputInfo& info : plan.outputs) result.outputs.push_back(estimator.output(info, true));
  if (plan.options.covariance) result.covariance = estimator.covariance();
  result.samples = static_cast<u64>(estimator.batches().total());
  result.skipped = static_cast<u64>(estimator.attempts().total()) - result.samples;
  result.stop_reason = run.stop_reason;
  result.backend = run.backend;
  result.seconds = run.seconds;

  for (const Doubt& doubt : estimator.doubts()) warnings.add(doubt.output, point, doubt.reason);
  const Counters& counters = estimator.partial().counters;
  const auto count = [&](u64 number, const std::string& what) {
    if (number > 0)
      warnings.add("", point, plan.points.size() > 1 ? "some " + what : fmt::format("{} {}", number, what));
  };
  count(result.skipped, std::string("samples gave NaN or infinity and were skipped; the result is that of the others") +
                            (plan.tally_bins > 0 ? ", except that tallies are over all the samples" : ""));
  count(counters.capped_walks,
        fmt::format("walks were cut off at max_steps = {} and measured as they stood, which biases the result",
                    plan.options.max_steps));
  count(counters.tiny_weights,
        "tally scores had weights below 5e-32, which are kept only roughly or as 0; rescale the weights");
  return result;
}

}  // namespace

Report estimate(const Run& run) {
  const Plan& plan = run.plan;
  const Job outline = plan.outline();
  Report report;
  WarningList warnings(plan);
  std::optional<PointEstimator> first;
  if (plan.sweep.differences) first.emplace(run, outline, 0);
  for (std::size_t point = 0; point < plan.points.size(); ++point) {
    PointEstimator estimator(run, outline, point);
    report.points.push_back(result_of(run, point, estimator, warnings));
    if (first) report.differences.push_back(differences(plan, point, estimator, *first, warnings));
  }
  report.warnings = plan.warnings;
  report.warnings.insert(report.warnings.end(), run.warnings.begin(), run.warnings.end());
  if (xorwow_bias_may_show(run)) {
    report.warnings.emplace_back(
        "at this precision XORWOW's own flaw can bias a model that combines six or more draws by several errors; "
        "use generator = \"philox\", or raise rng.samples_per_stream");
  }
  warnings.append_to(report.warnings);
  if (run.goal_missed)
    report.warnings.push_back("the samples ran out before the precision goal: " + goal_obstacle(run));
  if (run.stop_reason == StopReason::precision && plan.chain() && plan.options.chains < least_batches_for_goal) {
    report.warnings.emplace_back(
        "with fewer than 32 chains a goal tends to stop when the error bar is too small by chance; raise chains");
  }
  return report;
}

u64 samples_of(const Run& run) {
  const auto total = [](const std::vector<Partial>& partials) {
    return partials.empty() ? 0 : std::accumulate(partials[0].attempts.begin(), partials[0].attempts.end(), u64{0});
  };
  return total(run.partials) + total(run.tails);
}

Estimate first_estimate(const Run& run) {
  const Job outline = run.plan.outline();
  return PointEstimator(run, outline, 0).output(run.plan.outputs.front(), false).elements.front();
}

std::vector<const OutputInfo*> followed_outputs(const Plan& plan) {
  std::vector<const OutputInfo*> followed;
  for (const OutputInfo& info : plan.outputs) {
    if (info.axes.empty()) followed.push_back(&info);
  }
  return followed;
}

Look look_at(const Run& run) {
  const Job outline = run.plan.outline();
  PointEstimator estimator(run, outline, 0);
  Look look{samples_of(run), {}, {}};
  for (const OutputInfo* info : followed_outputs(run.plan)) {
    const Estimate estimate = estimator.output(*info, false).elements.front();
    look.means.push_back(estimate.mean);
    look.errors.push_back(estimate.error);
  }
  return look;
}

}  // namespace mc::detail
