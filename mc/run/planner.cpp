#include "planner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "../derived/derived_formula.hpp"
#include "../pilot/fingerprint.hpp"
#include "../pilot/pilot.hpp"
#include "../pilot/point_pilot.hpp"
#include "../pilot/second_looks.hpp"
#include "../pilot/team_pilot.hpp"
#include "../plan/ladder.hpp"
#include "plan_checks.hpp"

namespace mc::detail {
namespace {

/// Without those that are unused, unless a derived output may need them.
Setting stored_parameters(Setting parameters, const std::vector<OutputInfo>& outputs) {
  for (Setting& parameter : parameters.items) {
    const auto names_it = [&](const OutputInfo& output) {
      return output.formula.find(parameter.key) != std::string::npos;
    };
    if (parameter.unused && std::ranges::any_of(outputs, names_it)) parameter.unused = false;
  }
  return without_unused(std::move(parameters));
}

/// How many times longer than Philox's a stream should be. A state that takes a jump to reach is dearer, and longer
/// streams lessen XORWOW's bias on walks.
double length_factor(Generator generator, Kind kind) {
  switch (generator) {
    case Generator::xorwow:
      return kind == Kind::walk ? 16 : 4;
    case Generator::mrg32k3a:
      return 4;
    case Generator::philox:
    case Generator::sobol:
      break;
  }
  return 1;
}

/// Long enough that starting and summing a stream costs about 1%, and no longer, so that small runs fill a GPU. This
/// decides which draws each sample gets, so it must never change for a released model.
u64 usual_stream_length(const Plan& plan, u32 group) {
  if (plan.chain()) return 1;
  const double words_a_draw = plan.single ? 1 : 2;
  const double most_samples = plan.quasi() ? 32 : 1024;
  const double length = std::min({4096 * words_a_draw / plan.words, most_samples, 16384.0 / std::max(plan.values, 1U)});
  return std::bit_floor(
      static_cast<u64>(std::max<double>(length * length_factor(plan.options.generator, plan.kind), group)));
}

}  // namespace

Planner::Planner(const Options& options, Sweep sweep) {
  check_methods(options);
  plan.options = options;
  plan.options.progress = nullptr;  // a plan is plain data, and may outlive what this refers to
  plan.sweep = std::move(sweep);
  if (std::ranges::count(plan.sweep.keys, options.tempering.parameter) > 0)
    throw InputError("tempering." + options.tempering.parameter, "is swept too; leave it out of the [sweep]");
}

PreparedModel Planner::prepare(const BoundModel& model, const Coupling& coupling, Rung rung) const {
  PreparedModel prepared = prepare_model(model, plan.quasi(), coupling, rung);
  Declarations& declared = prepared.declared;
  for (OutputInfo& output : declared.outputs) {
    if (output.kind == Output::Kind::derived)
      output.axes = parse_derived(declared.outputs, model.parameters, output).axes;
  }
  if (!plan.options.control) declared.control_means.clear();
  if (!std::ranges::all_of(declared.control_means, [](double mean) { return std::isfinite(mean); })) {
    throw InputError("run.control", "a control's known mean is not finite at these parameters");
  }
  return prepared;
}

PreparedModel Planner::prepare_ladder(const BoundModel& model) const {
  const KernelTable& kernels = *model.instance.kernels;
  kernels_for(plan.options, kernels);  // it says first if the model cannot be tempered at all
  std::vector<PreparedModel> rungs;
  for (const BoundModel& rung : model.rungs) {
    if (rung.instance.kernels != &kernels) throw InputError("tempering", "the model is another one on some rung");
    rungs.push_back(prepare(rung, {}, {low_half(rungs.size()), low_half(model.rungs.size())}));
  }
  return join_rungs(std::move(rungs), kernels, plan.options.tempering);
}

void Planner::add(const BoundModel& model) {
  PreparedModel prepared = tempers(plan.options) ? prepare_ladder(model) : prepare(model, {});
  if (plan.points.empty()) {
    start_plan(model, prepared.declared);
  } else if (prepared.declared.outputs != plan.outputs) {
    throw InputError("sweep",
                     "every point must have the same outputs, with the same axes; run these points separately");
  } else if (model.instance.kernels != model_ || prepared.declared.dimensions != plan.dimensions) {
    throw InputError("sweep",
                     "every point must have the same sampler, in as many dimensions; run these points separately");
  }
  plan.traits.resize(std::min(plan.traits.size(), model.traits.size()));
  for (std::size_t i = 0; i < plan.traits.size(); ++i) plan.traits[i] = plan.traits[i].shared_with(model.traits[i]);
  add_warnings(prepared.declared.warnings);
  add_point(std::move(prepared));
  if (finds_indices(plan.options))
    plan.points.back().input_sds = group_draws(plan.options.sensitivity, model.inputs).sds;
  if (plan.points.size() == 1) check_memory(plan, plan.bare_job());
}

void Planner::add_point(PreparedModel prepared) {
  Declarations& declared = prepared.declared;
  add_scratch(declared);
  prepared.point.stream_offset = plan.options.common ? 0 : point_spacing * (plan.points.size() % plan.sweep.size());
  job.points.push_back(std::move(prepared.point));
  plan.points.push_back({std::move(declared.control_means)});
  if (declared.bin_sizes != plan.points.front().bin_sizes) plan.points.back().bin_sizes = std::move(declared.bin_sizes);
}

/// Takes from the first point what all the points share.
void Planner::start_plan(const BoundModel& model, const Declarations& declared) {
  const KernelTable& kernels = *model.instance.kernels;
  model_ = &kernels;
  job.kernels = &kernels_for(plan.options, kernels);
  plan.weighted = kernels.weighs || steers_draws(plan.options);
  if (steers_draws(plan.options)) plan.draw_names = model.draw_names;
  if (finds_indices(plan.options)) {
    groups_ = group_draws(plan.options.sensitivity, model.inputs);
    plan.groups = groups_.names;
    for (const DrawnInput& input : model.inputs) plan.draw_names.push_back(input.name);
  }
  job.gpu_needs_scratch = false;
  job.contiguous_scratch = kernels.contiguous_scratch;
  plan.kind = kernels.kind;
  plan.single = kernels.single;
  plan.parameters = stored_parameters(model.parameters, declared.outputs);
  plan.faults = declared.faults;
  plan.faults_stop = model.faults_stop;
  plan.outputs = declared.outputs;
  const SamplerFacts& stepping = tempers(plan.options) ? *job.kernels : kernels;
  plan.returned = stepping.outputs;
  plan.values = declared.values;
  plan.tally_bins = declared.tally_bins;
  plan.state_bytes = stepping.state_bytes;
  plan.dimensions = declared.dimensions;
  if (!tempers(plan.options)) plan.traits = model.traits;
  // An indicator times a weight is none.
  for (ValueTraits& traits : plan.traits) traits.indicator = traits.indicator && !plan.weighted;
  // From eight chains on, the sums that every record keeps are blocks enough.
  if (plan.chain() && plan.options.chains < 8) plan.chain_blocks = low_half(1024 / std::bit_ceil(plan.options.chains));
  draws_per_sample_ = declared.draws_per_sample;
  if (plan.options.control) plan.controls = declared.controls;
  check_combination(plan, *job.kernels, declared.controls.size());
}

/// Every point gets as much scratch as the one that needs the most.
void Planner::add_scratch(const Declarations& declared) {
  if (declared.secondary_bytes > 0) {
    if (plan.weighted) {
      const std::string reason =
          "a history with secondaries cannot have one weight; carry a weight in each particle's state";
      if (steers_draws(plan.options)) throw InputError("importance", reason);
      throw InputError("the model has the hint `weighted`, but " + reason);
    }
    if (plan.kind != Kind::walk || declared.secondary_bytes != job.kernels->state_bytes)
      throw InputError("secondaries are for a walk, and must have the type that its start() returns");
    follows_secondaries = true;
  }
  plan.scratch_cells = std::max(plan.scratch_cells, declared.scratch_cells);
  job.gpu_needs_scratch = job.gpu_needs_scratch || (declared.gpu_needs_scratch && !substitute);
  if (!declared.aligned_scratch) return;
  // Each thread's scratch, and each chain's, must then start at an even cell.
  plan.scratch_cells += plan.scratch_cells % 2;
  if ((ChainCells::state + divide_up(plan.state_bytes, 8U)) % 2 != 0) plan.state_bytes += 8;
}

/// Each is said once, at the first point that has it.
void Planner::add_warnings(const std::vector<std::string>& sentences) {
  for (const std::string& sentence : sentences) {
    const auto same = [&](const Warning& known) { return known.text.starts_with(sentence); };
    if (std::ranges::any_of(plan.warnings, same)) continue;
    const std::string where = plan.sweep.keys.empty() ? "" : " (first" + plan.sweep.at(plan.points.size()) + ")";
    plan.warnings.push_back({codes::odd_parameter, sentence + where});
  }
}

void Planner::inherit(const Plan& earlier) {
  plan.chain_blocks = earlier.chain_blocks;
  if (plan.traits.empty()) plan.traits = earlier.traits;
  plan.legs = earlier.legs;
  plan.options.samples_per_stream = earlier.options.samples_per_stream;
  earlier_points_ = earlier.points;
  plan.words = earlier.words;
  plan.stages_left = earlier.stages_left;
  plan.pilot = earlier.pilot;
  for (const Warning& warning : earlier.warnings) {
    if (warning.code == codes::uneven_draws) plan.warnings.push_back(warning);
  }
}

/// Makes the job agree with the plan as it now stands.
void Planner::update_job() {
  Job updated = plan.bare_job();
  updated.kernels = job.kernels;
  if (finds_indices(plan.options)) updated.rules.layout.returned = job.kernels->outputs;
  updated.couples_paths = job.couples_paths;
  updated.gpu_needs_scratch = job.gpu_needs_scratch;
  updated.contiguous_scratch = job.contiguous_scratch;
  updated.team_threads = job.team_threads;
  updated.team_reason = job.team_reason;
  updated.points = std::move(job.points);
  job = std::move(updated);
}

/// Interleaved scratch is quicker, so it is kept unless the model can tell the difference.
void Planner::choose_scratch_layout(Executor& executor) {
  if (!job.gpu_needs_scratch || plan.scratch_cells < 2 || job.contiguous_scratch) return;
  update_job();
  job.contiguous_scratch = needs_contiguous_scratch(job, executor);
}

void Planner::size_teams(Executor& executor) {
  update_job();
  if (fit_team(job, executor)) return;
  plan.warnings.push_back(
      {codes::racing_items,
       "a team of threads gives other values than one thread, so each chain got only one, which is slow; an item of "
       "for_each() or sum() must draw from its own `s`, and may change only scratch that no other item uses"});
}

void Planner::find_words(Executor& executor) {
  // cuRAND's own states do not say how far they have gone.
  if (job.kernels->owns_generator && draws_per_sample_ <= 0) draws_per_sample_ = 8;
  if (draws_per_sample_ > 0) {
    // Each evaluation for sensitivity indices goes through two sets of draws.
    const double sets = plan.groups.empty() ? 1 : 2 * static_cast<double>(plan.groups.size() + 2);
    plan.words = draws_per_sample_ * sets * (plan.single ? 1 : 2);
    return;
  }
  update_job();
  executor.load(job);
  const double evaluations = plan.groups.empty() ? 1 : static_cast<double>(plan.groups.size() + 2);
  plan.words = std::max(1.0, pilot_words(job, executor) * evaluations);
}

/// The samples of a stream follow each other in its words, so legs that take different numbers of those would fall out
/// of step. Each sample, or each of the fewest that a kernel takes together, then gets a stream of its own.
u64 Planner::stream_length(Executor& executor) {
  const u32 group = job.kernels->group;
  const bool shares_draws = differentiates(plan.options) || job.couples_paths;
  if (shares_draws && !plan.quasi() && !plan.chain()) {
    update_job();
    executor.load(job);
    const bool unknown = plan.kind == Kind::walk || job.kernels->owns_generator;
    if (unknown || legs_differ_in_words(job, plan.sweep.size(), executor)) return group;
  }
  return usual_stream_length(plan, group);
}

void Planner::round_samples() {
  Options& options = plan.options;
  const u64 asked = options.samples;
  if (plan.chain()) {
    options.samples = divide_up(asked, options.chains) * options.chains;
  } else if (plan.quasi()) {
    const u64 points = std::max(std::bit_ceil(divide_up<u64>(asked, plan.replicates())), options.samples_per_stream);
    options.samples = points * plan.replicates();
    if (options.samples != asked) {
      plan.warnings.push_back({codes::samples_rounded,
                               fmt::format("samples was rounded up from {} to {}: {} replicates of 2^{} Sobol points",
                                           asked, options.samples, plan.replicates(), std::countr_zero(points))});
    }
  }
}

/// The samples of a stream follow each other in its words, so two points share their draws only until one takes more.
void Planner::warn_if_out_of_step(Executor& executor) {
  const Options& options = plan.options;
  if (!pairs_points(options) || !options.common || options.samples_per_stream == 1 || plan.quasi()) return;
  executor.load(job);
  if (!points_differ_in_words(job, plan.sweep.size(), executor)) return;
  plan.warnings.push_back({codes::points_out_of_step,
                           "the points take different numbers of draws, so their samples fall out of step and the "
                           "differences are noisier than they need be; rng.samples_per_stream = 1 keeps them paired"});
}

void Planner::finish(Executor& executor, bool on_gpu) {
  if (const Variation* variation = variation_for(plan.options)) lay_out_legs(*variation, executor);
  const bool inherited = !earlier_points_.empty();
  if (inherited) plan.points = std::move(earlier_points_);
  // The brief pilots see the samplers as they are before any stage, so a resumed run finds the same.
  method = wrap_job(plan, *model_, groups_, job);
  if (!inherited) plan.stages_left = method->stages(plan);
  if (on_gpu) choose_scratch_layout(executor);
  if (on_gpu && job.kernels->team) size_teams(executor);
  if (!inherited) find_words(executor);
  if (plan.options.samples_per_stream == 0) plan.options.samples_per_stream = stream_length(executor);
  round_samples();
  update_job();
  check_sizes(plan, job);
  if (wants_fingerprint) plan.fingerprint = take_fingerprint(job, plan.words, executor);
  schedule_point_pilot(plan);
  adopt_findings(plan.points, job);
  warn_if_out_of_step(executor);
  look_at_tallies(job, executor, plan);
  method->adopt(plan, job);
}

}  // namespace mc::detail
