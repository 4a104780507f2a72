#include "weighting.hpp"

#include <algorithm>

#include "../../kernels/sampler/weighted.hpp"
#include "../importance/proposal_table.hpp"
#include "../importance/training.hpp"
#include "../pilot/pilot.hpp"
#include "weighted_axis.hpp"

namespace mc::detail {
namespace {

/// Later draws are left as they are.
constexpr u32 most_steered_draws = 2000;

ProposalView place_proposal(const Proposal& proposal, bool single, const Placer& place) {
  const std::vector<double> table = proposal_table(proposal);
  const void* placed = nullptr;
  if (single) {
    placed = place_all(place, std::vector<float>(table.begin(), table.end()));
  } else {
    placed = place_all(place, table);
  }
  return {placed, low_half(proposal.shares.size() + 1), proposal.dimensions, proposal.correlated};
}

/// Their bins follow each other from `first_bin` on.
const WeightedBins* place_histograms(const std::vector<WeightedAxis>& axes, u32 first_bin, const Placer& place) {
  std::vector<WeightedBins> histograms(axes.size());
  for (std::size_t value = 0; value < axes.size(); ++value) {
    if (axes[value].edges.empty()) continue;
    histograms[value] = {place_all(place, axes[value].all_edges()), first_bin};
    first_bin += WeightedBins::tally_bins;
  }
  return place_all(place, histograms);
}

/// The number of a scalar output's value.
u32 value_named(const Plan& plan, const std::string& name) {
  return std::ranges::find(plan.outputs, name, &OutputInfo::name)->first;
}

class Weighting final : public Method {
 public:
  /// The job has the model's own samplers.
  Weighting(const Plan& plan, const KernelTable& model, Job job)
      : steers_(steers_draws(plan.options)), model_(model), unwrapped_(std::move(job)) {}

  [[nodiscard]] u64 stages(const Plan& plan) const override {
    return steers_ || (keeps_histograms(plan.options) && plan.values > 0) ? plan.sweep.size() : 0;
  }

  void take_stage(Plan& plan, Executor& executor, const std::atomic<bool>& cancel) const override {
    const std::size_t point = plan.sweep.size() - plan.stages_left;
    PlanPoint found = plan.points[point];
    if (steers_) {
      std::optional<Training> training = train_point(plan, point, executor, cancel);
      if (!training) return;
      found.training = std::move(*training);
    }
    if (keeps_histograms(plan.options)) {
      const Job job = job_of(plan, point, found.training.proposal);
      executor.load(job);
      found.weighted_axes = choose_weighted_axes(plan, job, executor, cancel);
      found.training.evaluations += weighted_axis_samples;
      if (cancel) return;
    }
    plan.points[point] = std::move(found);
    --plan.stages_left;
  }

  void adopt(const Plan& plan, Job& job) const override {
    u32 dimensions = 0;
    for (std::size_t point = 0; point < job.points.size(); ++point) {
      // Legs share the proposal of their sweep point, and so its draws.
      const PlanPoint& found = plan.points[point % plan.sweep.size()];
      job.points[point].sampler = sampler_of(plan, point, found.training.proposal, found.weighted_axes);
      dimensions = std::max(dimensions, found.training.proposal.dimensions);
    }
    make_room(plan, dimensions, job);
  }

  /// The same as if no stage had been taken, whatever the plan has inherited.
  void wrap(const Plan& plan, Job& job) const {
    for (std::size_t point = 0; point < job.points.size(); ++point)
      job.points[point].sampler = sampler_of(plan, point, {}, {});
    make_room(plan, 0, job);
  }

 private:
  [[nodiscard]] std::function<SamplerBytes(const Placer&)> sampler_of(const Plan& plan, std::size_t point,
                                                                      Proposal proposal,
                                                                      const std::vector<WeightedAxis>& axes) const {
    proposal.dimensions = std::max(proposal.dimensions, model_.fixed_draws);
    WeightRules usual;
    usual.set_values = plan.values - plan.returned;
    usual.first_cell = plan.scratch_cells;
    usual.bridged = plan.quasi();
    return [usual, proposal = std::move(proposal), axes, single = plan.single, first_bin = plan.tally_bins,
            inner = unwrapped_.points[point].sampler](const Placer& place) {
      WeightRules rules = usual;
      rules.proposal = place_proposal(proposal, single, place);
      rules.histograms = place_histograms(axes, first_bin, place);
      return wrapped_bytes(rules, inner(place));
    };
  }

  /// The normals go after the model's own scratch, in an even number of cells, which keeps that aligned.
  void make_room(const Plan& plan, u32 dimensions, Job& job) const {
    const u32 held = model_.fixed_draws > 0 ? 0 : dimensions;
    job.scratch_cells = plan.scratch_cells + 2 * divide_up(held, plan.single ? 4U : 2U);
    // A steered path is bridged in scratch on the GPU too.
    job.gpu_needs_scratch = unwrapped_.gpu_needs_scratch || (steers_ && job.scratch_cells > 0);
  }

  /// One point with this proposal, for inspections.
  [[nodiscard]] Job job_of(const Plan& plan, std::size_t point, const Proposal& proposal) const {
    Job job = trial_job(plan, unwrapped_.kernels, unwrapped_.points[point]);
    job.points.front().sampler = sampler_of(plan, point, proposal, {});
    make_room(plan, proposal.dimensions, job);
    return job;
  }

  std::optional<Training> train_point(const Plan& plan, std::size_t point, Executor& executor,
                                      const std::atomic<bool>& cancel) const {
    constexpr u32 counted_samples = 128;
    Job job = job_of(plan, point, {});
    executor.load(job);
    Work work{.streams = counted_samples, .last_samples = 1};
    work.probe.shows = Probe::Shows::draws;
    const RawSamples raw = executor.inspect(0, pilot_streams(job, 1), work, {}, cancel);
    if (cancel) return {};
    double fewest = infinity, most = 0;
    for (const double draws : raw.column(0)) {
      fewest = std::min(fewest, draws);
      most = std::max(most, draws);
    }
    if (most == 0) {
      throw InputError("importance",
                       "the model takes no draw that can be steered; s.word() and s.integer() of over "
                       "1024 values cannot be");
    }
    // Where samples differ in length, those that matter may well be the longest.
    const auto dimensions = static_cast<u32>(std::min<double>(fewest < most ? 2 * most : most, most_steered_draws));

    job = job_of(plan, point, {.dimensions = dimensions});
    executor.load(job);
    const Importance& asked = plan.options.importance;
    std::optional<Training> training =
        train({.job = job,
               .executor = executor,
               .cancel = cancel,
               .dimensions = dimensions,
               .values = plan.values,
               .output = value_named(plan, asked.output),
               .score = asked.score.empty() ? std::nullopt : std::optional(value_named(plan, asked.score)),
               .budget = asked.pilot > 0 ? asked.pilot - counted_samples : 0,
               .seed = plan.options.seed,
               .where = plan.sweep.at(point)});
    if (training) training->evaluations += counted_samples;
    return training;
  }

  bool steers_;
  const KernelTable& model_;
  Job unwrapped_;
};

}  // namespace

std::shared_ptr<const Method> weigh_job(const Plan& plan, const KernelTable& model, Job& job) {
  const auto method = std::make_shared<Weighting>(plan, model, job);
  method->wrap(plan, job);
  return method;
}

}  // namespace mc::detail
