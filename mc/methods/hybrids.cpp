#include "hybrids.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "../../kernels/sampler/pick_freeze.hpp"
#include "../pilot/pilot.hpp"
#include "../stats/batches.hpp"

namespace mc::detail {
namespace {

/// Both are round in binary, so that back ends whose samples differ by rounding agree on them.
Centring centring_of(const std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  const double mean = mean_of(values);
  double squares = 0;
  for (const double x : values) squares += (x - mean) * (x - mean) / count;
  if (!std::isfinite(squares)) return {};
  if (std::ranges::count(values, values.front()) == std::ssize(values)) return {values.front(), 1};
  const double unit = portable::exp2(std::round(portable::log2(squares) / 2));
  return {std::round(mean / unit * 64) * unit / 64, 1 / unit};
}

class Hybrids final : public Method {
 public:
  /// The job has the model's own samplers.
  Hybrids(std::vector<u32> group_of_draw, Job job)
      : group_of_draw_(std::move(group_of_draw)), unwrapped_(std::move(job)) {}

  [[nodiscard]] u64 stages(const Plan& plan) const override { return plan.points.size(); }

  void take_stage(Plan& plan, Executor& executor, const std::atomic<bool>& cancel) const override {
    const std::size_t point = plan.points.size() - plan.stages_left;
    Job job = trial_job(plan, unwrapped_.kernels, unwrapped_.points[point]);
    job.rules.layout.returned = job.kernels->outputs;
    job.points.front().sampler = sampler_of(plan, point, {});
    executor.load(job);
    Work work{.streams = pilot_sizes::centring_samples, .last_samples = 1};
    work.probe.shows = Probe::Shows::draws;
    const RawSamples raw = executor.inspect(0, pilot_streams(job, 1), work, {}, cancel);
    if (cancel) return;

    if (plan.draw_names.empty()) check_draws(raw.column(plan.values), plan);
    for (const u32 value : plan.indexed_values())
      plan.points[point].centrings.push_back(centring_of(raw.column(value)));
    --plan.stages_left;
  }

  void adopt(const Plan& plan, Job& job) const override {
    for (std::size_t point = 0; point < job.points.size(); ++point)
      job.points[point].sampler = sampler_of(plan, point, plan.points[point].centrings);
  }

  /// The same as if no stage had been taken, whatever the plan has inherited.
  void wrap(const Plan& plan, Job& job) const {
    for (std::size_t point = 0; point < job.points.size(); ++point)
      job.points[point].sampler = sampler_of(plan, point, {});
  }

 private:
  [[nodiscard]] std::function<SamplerBytes(const Placer&)> sampler_of(const Plan& plan, std::size_t point,
                                                                      std::vector<Centring> centrings) const {
    const std::vector<u32> values = plan.indexed_values();
    centrings.resize(values.size());
    std::vector<ChosenValue> chosen(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) chosen[i] = {values[i], centrings[i].centre, centrings[i].scale};
    return [chosen, draws = group_of_draw_, groups = low_half(plan.groups.size()), set = plan.values - plan.returned,
            inner = unwrapped_.points[point].sampler](const Placer& place) {
      const HybridRules rules{place_array(place, draws), place_array(place, chosen), groups, set};
      return wrapped_bytes(rules, inner(place));
    };
  }

  /// Of groups that are given by the numbers of their draws. `counts` are the draws that some samples took.
  void check_draws(const std::vector<double>& counts, Plan& plan) const {
    const auto [fewest, most] = std::ranges::minmax(counts);
    if (fewest < most) {
      if (std::ranges::count(plan.warnings, codes::uneven_draws, &Warning::code) > 0) return;
      plan.warnings.push_back(
          {codes::uneven_draws,
           "samples take different numbers of draws, so a draw's number may not always mean the same "
           "thing; the indices are those of the numbered draws"});
      return;
    }
    // Another point of a sweep may take more.
    for (u32 group = 0; plan.sweep.keys.empty() && group < plan.groups.size(); ++group) {
      const auto first = std::ranges::find(group_of_draw_, group) - group_of_draw_.begin();
      if (static_cast<double>(first) < most) continue;
      throw InputError("sensitivity.groups." + plan.groups[group],
                       fmt::format("starts at draw {}, but a sample takes only {}, counted from 0", first, most));
    }
  }

  std::vector<u32> group_of_draw_;
  Job unwrapped_;
};

}  // namespace

std::shared_ptr<const Method> add_hybrids(const Plan& plan, const std::vector<u32>& group_of_draw, Job& job) {
  const auto method = std::make_shared<Hybrids>(group_of_draw, job);
  method->wrap(plan, job);
  return method;
}

}  // namespace mc::detail
