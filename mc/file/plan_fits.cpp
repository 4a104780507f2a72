#include "plan_fits.hpp"

#include <algorithm>

#include "../../kernels/sampler/tempered.hpp"
#include "../derived/derived_formula.hpp"

namespace mc::detail {
namespace {

/// These only keep a damaged file from asking for vast arrays. The planner's own limits are far lower.
constexpr u32 most_stored_controls = 1000, most_stored_covariance_values = 1000, most_stored_dimensions = 10'000;

/// Whether an output's elements lie within the plan's values or tally bins.
bool output_fits(const Plan& plan, const OutputInfo& output) {
  if (output.tempered) return output_fits(plan, output.on_rung(output.rungs() - 1));
  const auto has_axes = [&](std::size_t most, std::size_t least_values) {
    return output.axes.size() <= most &&
           std::ranges::all_of(output.axes, [&](const Axis& axis) { return axis.values.size() >= least_values; });
  };
  switch (output.kind) {
    case Output::Kind::value:
      return has_axes(2, 1) && output.first + output.size() <= plan.values;
    case Output::Kind::tally:
      return has_axes(3, 2) && output.first + output.size() + TallyBins::outside(output.axes.size()) <= plan.tally_bins;
    case Output::Kind::derived:
      break;
  }
  return output.axes == parse_derived(on_rung(plan.outputs, 0), plan.parameters, output).axes;
}

bool ladder_fits(const Plan& plan) {
  const std::vector<double>& rungs = plan.options.tempering.values;
  const auto has_ladder = [&](const OutputInfo& output) {
    return output.tempered ? !rungs.empty() && !output.axes.empty() && output.axes[0].values == rungs : rungs.empty();
  };
  return std::ranges::all_of(plan.outputs, has_ladder) &&
         (rungs.empty() || (plan.state_bytes >= sizeof(RoundTrips) && plan.scratch_cells >= 2 * rungs.size()));
}

bool sizes_fit(const Plan& plan, const std::vector<std::vector<double>>& bin_sizes) {
  for (std::size_t i = 0; i < bin_sizes.size(); ++i) {
    if (i >= plan.outputs.size() || (!bin_sizes[i].empty() && bin_sizes[i].size() != plan.outputs[i].size()))
      return false;
  }
  return true;
}

bool weighting_fits(const Plan& plan, const PlanPoint& point) {
  const Proposal& proposal = point.training.proposal;
  const std::size_t components = proposal.shares.size();
  const auto axis_fits = [](const WeightedAxis& axis) {
    return axis.edges.size() < WeightedBins::bins && std::ranges::is_sorted(axis.edges);
  };
  return proposal.dimensions <= most_stored_dimensions && proposal.means.size() == components * proposal.dimensions &&
         proposal.factors.size() == components * proposal.layout().triangle() && proposal.plain_share() > 0 &&
         (point.weighted_axes.empty() || point.weighted_axes.size() == plan.values) &&
         std::ranges::all_of(point.weighted_axes, axis_fits);
}

bool indices_fit(const Plan& plan, const PlanPoint& point) {
  return plan.groups.empty() != finds_indices(plan.options) && plan.groups.size() <= most_draw_groups &&
         point.input_sds.size() == plan.groups.size() &&
         (point.centrings.empty() || point.centrings.size() == plan.indexed_values().size());
}

}  // namespace

void check_fit(const Run& run) {
  const Plan& plan = run.plan;
  const bool within_limits = plan.values <= most_output_values && plan.tally_bins <= 2 * most_tally_bins &&
                             plan.controls.size() <= most_stored_controls &&
                             (!plan.options.covariance || plan.values <= most_stored_covariance_values) &&
                             (plan.chain_blocks == 0 || (plan.chain_blocks >= 2 && plan.chain_blocks <= 1024));
  const bool complete = plan.legs.fit(plan.options, plan.sweep.size(), plan.values) &&
                        plan.points.size() == plan.sweep.size() * plan.legs.size() && !plan.outputs.empty() &&
                        plan.options.samples_per_stream > 0 && run.shard.index < run.shard.count &&
                        plan.stages_left <= plan.sweep.size() &&
                        (plan.dimensions == 0 || plan.state_bytes >= sizeof(PosteriorTrack)) &&
                        (plan.weighted || !steers_draws(plan.options));
  const auto point_fits = [&](const PlanPoint& point) {
    const auto none_or_all = [&](const auto& items) { return items.empty() || items.size() == plan.values; };
    return sizes_fit(plan, point.bin_sizes) && point.control_means.size() == plan.controls.size() &&
           none_or_all(point.supports) && none_or_all(point.sobol_looks) &&
           point.slopes.size() == plan.controls.size() * plan.summed_values() &&
           point.histogram_cores.size() == (plan.counts_values() ? plan.values : 0) && weighting_fits(plan, point) &&
           indices_fit(plan, point) && point.tuning.fits(plan.dimensions);
  };
  if (!within_limits || !complete || !ladder_fits(plan) || !std::ranges::all_of(plan.points, point_fits) ||
      !std::ranges::all_of(plan.outputs, [&](const OutputInfo& output) { return output_fits(plan, output); })) {
    throw InputError("the stored plan does not fit together");
  }
}

}  // namespace mc::detail
