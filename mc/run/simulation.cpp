#include "simulation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cassert>
#include <cmath>

#include "../../kernels/sampler/weighted.hpp"
#include "../pilot/pilot.hpp"
#include "../pilot/point_pilot.hpp"
#include "../pilot/second_looks.hpp"
#include "../stats/means.hpp"
#include "../stats/replicates.hpp"
#include "rehearsal.hpp"

namespace mc::detail {
namespace {

/// Whether one of the first so many values was 0 all through some part of the run, or 1.
bool some_value_stuck(const Run& run, const Job& job, std::size_t point, u32 values) {
  const auto stuck = [](double low, double high) { return low == high && (low == 0 || low == 1); };
  const auto stuck_in = [&](const Partial& partial, u32 column) {
    return stuck(partial.low[column], partial.high[column]);
  };
  std::optional<Partial> short_stream;
  if (!run.short_streams.empty()) short_stream = run.short_streams[point].unpack(shape_of(job));
  std::optional<ChainRecords> chains;
  if (run.plan.chain() && job.rules.pace.measured_by(run.steps) > 0) chains.emplace(run, job, point);
  for (u32 column = 0; column < values; ++column) {
    if (chains && stuck(chains->moment(0, column, Layout::low), chains->moment(0, column, Layout::high))) return true;
    if (stuck_in(run.partials[point], column) || (short_stream && stuck_in(*short_stream, column))) return true;
  }
  return false;
}

/// The same work, with each sample's values apart from any weight.
Work unweighted(Work work) {
  work.probe.shows = Probe::Shows::values;
  return work;
}

}  // namespace

Simulation::Simulation(Planner planner, Hardware& hardware, Run start)
    : run_(std::move(start)),
      own_executor_(hardware.executor_for(planner.plan.options, *planner.job.kernels)),
      executor_(own_executor_) {
  run_.backend = hardware.backend();
  run_.version = program_version();
  if (has_legs(planner.plan.options)) unfinished_ = planner;
  adopt(std::move(planner));
}

void Simulation::adopt(Planner planner) {
  planner.finish(*own_executor_, run_.backend == "cuda");
  run_.plan = std::move(planner.plan);
  follows_secondaries_ = planner.follows_secondaries;
  job_ = std::move(planner.job);
  method_ = std::move(planner.method);
  schedule_ = schedule_for(run_.plan, run_.shard);
  executor_->load(job_);
}

void Simulation::start_again(const Plan& other) {
  if (!unfinished_) throw std::logic_error("only a run with legs starts again");
  Planner planner = *unfinished_;
  planner.inherit(other);
  adopt(std::move(planner));
  run_.spans.clear();
  run_.short_streams.clear();
  run_.kept.clear();
  run_.history.clear();
  run_.waiting_since = 0;
}

void Simulation::begin_or_reopen() {
  if (run_.spans.empty()) {
    schedule_->reset(run_, job_);
  } else {
    schedule_->reopen(run_);
  }
  assert(run_.spans.size() == 1 && run_.partials.size() == job_.points.size());
}

void Simulation::advance(const Supervision& supervision) {
  const double limit = run_.plan.options.time_limit;
  const double deadline = limit > 0 ? seconds_now() + limit - supervision.seconds_spent : infinity;
  while (std::optional<Legs> legs = sample(supervision, deadline)) {
    const Report dropped = estimates();
    for (std::size_t point = 0; point < legs->spent.size(); ++point)
      legs->spent[point] = dropped.points[point].evaluations;
    Plan refined = run_.plan;
    refined.legs = std::move(*legs);
    refined.points.clear();
    start_again(refined);
  }
}

/// Returns other legs, if it stopped because the goal needs those.
std::optional<Legs> Simulation::sample(const Supervision& supervision, double deadline) {
  begin_or_reopen();
  if (!finish_stages(supervision, deadline) || !finish_pilot(supervision, deadline)) {
    run_.stop_reason = supervision.cancel() ? StopReason::interrupted : StopReason::time_limit;
    return {};
  }
  if (supervision.before_sampling) supervision.before_sampling();
  const double before = seconds_now();
  keep_samples(supervision.cancel());
  // Widened errors need the look on the way, and a shard's sums are judged only with the others'.
  const bool judged_later = run_.plan.widens_sobol_errors() || run_.shard.count > 1;
  if (judged_later) look_at_sobol_points(true);
  run_.seconds += seconds_now() - before;
  std::optional<Legs> refined;
  const auto is_futile = [&] {
    if (const Variation* variation = variation_for(run_.plan.options)) refined = variation->refined(run_);
    return refined.has_value();
  };
  try {
    take_slices(run_, *schedule_, job_, *executor_, supervision, deadline, is_futile);
  } catch (const NonfiniteSample& error) {
    throw NonfiniteSample(error.what() + nonfinite_values(error) + run_.plan.because_of(error.fault), error.sample,
                          error.point, error.fault);
  }
  if (supervision.cancel()) return {};
  if (refined) return refined;
  look_at_sobol_points(false);
  find_indicators();
  return {};
}

void Simulation::take_stages() { finish_stages({}, infinity); }

/// Returns false if it was stopped first. A stage is never cut short by the deadline, so resuming always gets
/// somewhere.
bool Simulation::finish_stages(const Supervision& supervision, double deadline) {
  Plan& plan = run_.plan;
  if (plan.stages_left == 0) return true;
  const auto stages = static_cast<double>(method_->stages(plan));
  do {
    const double before = seconds_now();
    method_->take_stage(plan, *executor_, supervision.cancel());
    run_.seconds += seconds_now() - before;
    if (plan.stages_left > 0 && supervision.piloting)
      supervision.piloting(1 - static_cast<double>(plan.stages_left) / stages);
  } while (plan.stages_left > 0 && !supervision.cancel() && seconds_now() < deadline);
  method_->adopt(plan, job_);
  executor_->load(job_);
  return plan.stages_left == 0;
}

/// Returns false if it was stopped first. It goes on for a moment whatever the deadline, so that resuming always gets
/// somewhere, and a quick model never ends without samples.
bool Simulation::finish_pilot(const Supervision& supervision, double deadline) {
  Plan& plan = run_.plan;
  if (plan.pilot.points_left == 0) return true;
  constexpr double least_seconds = 0.5;
  const double started = seconds_now(), earlier_seconds = run_.seconds;
  const double end = std::max(deadline, started + least_seconds);
  PointPilot pilot(plan, job_, plan.points, plan.pilot, *executor_, has_begun(run_));
  const bool watched = deadline < infinity || supervision.interrupt != nullptr || supervision.piloting;
  pace_pilot(pilot, watched, supervision.cancel(), [&] {
    run_.seconds = earlier_seconds + (seconds_now() - started);
    if (plan.pilot.points_left == 0) return false;
    if (supervision.piloting) supervision.piloting(pilot_share_done(plan, plan.pilot, plan.points.size()));
    return seconds_now() < end;
  });
  if (plan.pilot.points_left > 0) return false;
  adopt_findings(plan.points, job_);
  executor_->load(job_);
  return true;
}

/// Without that look a leap is taken to be the whole range, so it is spared where even that would raise no doubt.
void Simulation::look_at_sobol_points(bool all) {
  if (!run_.plan.quasi()) return;
  const RunSums run_sums(run_);
  const auto needs_look = [&](std::size_t point) {
    const PointSums sums(run_sums, point);
    for (u32 column = 0; column < run_.plan.values; ++column) {
      if (below_one_leap(sums, estimate_value(sums, column).error, value_leap(sums, column))) return true;
    }
    return false;
  };
  for (std::size_t point = 0; point < run_.plan.sweep.size(); ++point) {
    std::vector<SobolLook>& looks = run_.plan.points[point].sobol_looks;
    if (!looks.empty() || (!all && !needs_look(point))) continue;
    looks = look_at_sobol(job_, point, *executor_);
    looks.resize(run_.plan.values);
  }
}

/// Whether a value is a bool matters only if it never changed, so the model is asked only then.
void Simulation::find_indicators() {
  Plan& plan = run_.plan;
  // A sum over secondaries is no truth, though the few histories that are asked may have none.
  const u32 known = follows_secondaries_ || plan.weighted ? 0 : std::min(plan.returned, 32U);
  for (std::size_t point = 0; point < plan.points.size(); ++point) {
    if (!some_value_stuck(run_, job_, point, known)) continue;
    const u32 truths = pilot_truths(job_, point, *executor_);
    plan.traits.resize(std::max<std::size_t>(plan.traits.size(), known));
    for (u32 i = 0; i < known; ++i) plan.traits[i].indicator = plan.traits[i].indicator || (truths >> i & 1) != 0;
    return;
  }
}

/// As " in a and b", for an error's message; empty if the sample lies too far into its stream to draw again.
std::string Simulation::nonfinite_values(const NonfiniteSample& error) {
  const Layout& layout = job_.rules.layout;
  const SamplePlace place = schedule_->place_of(error.sample);
  if (place.before > 10'000'000 / layout.sampled()) return "";
  const RawSamples raw =
      executor_->inspect(error.point, job_.streams_of(error.point), unweighted(place.through), {}, never);
  const auto row = std::span(raw.values).last(layout.sampled());
  std::vector<std::string> names;
  for (u32 column = 0; column < layout.evaluated() && names.size() < 8; ++column) {
    if (std::isfinite(row[column]) && (!layout.antithetic || std::isfinite(row[layout.mirror_of(column)]))) continue;
    const Plan& plan = run_.plan;
    if (column < plan.values) names.push_back(plan.value_name(column));
    if (column >= layout.outputs) names.push_back("the control " + plan.controls[column - layout.outputs]);
    if (!plan.groups.empty() && column >= plan.values && names.empty()) names.emplace_back("one of its hybrids");
    if (plan.weighted && column == WeightedColumns{plan.values}.weight())
      names.emplace_back("its weight, which must be finite, not negative, and first set before any score");
  }
  return names.empty() ? "" : fmt::format(" in {}", fmt::join(names, ", "));
}

/// The run's first samples are drawn apart from its sums, so that no kernel has to keep them.
void Simulation::keep_samples(const std::atomic<bool>& cancel) {
  const u64 wanted = std::min(run_.plan.options.keep_samples, schedule_->most_kept());
  const Plan& plan = run_.plan;
  if (!run_.kept.empty() && run_.kept.front().size() == wanted * plan.kept_chains() * plan.kept_values()) return;
  run_.kept.clear();
  if (wanted == 0 || plan.values == 0) return;

  std::vector<std::vector<double>> kept(plan.sweep.size());
  for (std::size_t point = 0; point < kept.size(); ++point) {
    const RawSamples raw =
        executor_->inspect(point, job_.streams_of(point), unweighted(schedule_->first_samples(wanted)), {}, cancel);
    if (cancel) return;
    for (std::size_t sample = 0; sample < raw.rows(); ++sample) {
      const std::span<const double> row = raw.row(sample);
      std::ranges::copy(row.first(plan.values), std::back_inserter(kept[point]));
      if (plan.weighted) kept[point].push_back(row[WeightedColumns{plan.values}.weight()]);
    }
  }
  run_.kept = std::move(kept);
}

void Simulation::add_warning(Warning warning) {
  if (std::ranges::count(run_.warnings, warning.text, &Warning::text) == 0) run_.warnings.push_back(std::move(warning));
}

/// Empty unless the run has too few chains for its GPU. The points of a sweep take their turns, and so do not help.
std::string Simulation::advice_on_chains() {
  if (!run_.plan.chain()) return "";
  const u64 chains = schedule_->whole().streams, enough = executor_->enough_chains();
  if (2 * chains > enough) return "";
  const bool may_have_team = !job_.kernels->team && run_.plan.dimensions == 0;
  return fmt::format(
      R"(too few chains for this GPU, which takes {} about as quickly as these {}. Raise run.chains and run.samples; {}or try run.backend = "cpu")",
      fmt::group_digits(enough), fmt::group_digits(chains),
      may_have_team ? "give the model a team, if a step has many items; " : "");
}

const Facts& Simulation::record_facts() {
  run_.facts = executor_->facts();
  if (std::string advice = advice_on_chains(); !advice.empty()) run_.facts.emplace_back(advice_fact, std::move(advice));
  run_.facts.emplace_back("compiler", job_.kernels->compiler);
  if (!run_.plan.portable()) run_.facts.emplace_back(mathematics_fact, mathematics_digest());
  return run_.facts;
}

double Simulation::seconds_to_finish() {
  const double seconds = rehearse(run_, *schedule_, job_, *executor_);
  executor_->load(job_);
  return seconds;
}

void Simulation::restart_with(std::vector<State> states) {
  assert(states.size() == run_.plan.streams());
  given_states_ = std::move(states);
  job_.streams.given = given_states_.data();
  executor_->load(job_);
  Run fresh;
  fresh.plan = std::move(run_.plan);
  fresh.shard = run_.shard;
  fresh.backend = std::move(run_.backend);
  run_ = std::move(fresh);
}

ReplayedSample Simulation::replay(std::size_t point, u64 sample, const DrawListener& listener, bool from_start) const {
  assert(run_.plan.stages_left == 0);
  if (finds_indices(run_.plan.options))
    throw InputError("sensitivity", "makes each sample of many evaluations, which cannot be replayed; leave it out");
  assert(point < job_.points.size() && sample < run_.plan.options.samples && job_.kernels->traced != nullptr);
  const SamplePlace place = schedule_->place_of(sample);
  // The sample's draws are those that its stream takes beyond the samples before it.
  u64 earlier_draws = 0, draws = 0;
  if (place.before > 0 && !from_start)
    trace(job_, point, place.up_to, [&](Heard /*what*/, u64 /*bits*/, double /*value*/) { ++earlier_draws; });
  const RawSamples raw = trace(job_, point, unweighted(place.through), [&](Heard what, u64 bits, double value) {
    ++draws;
    if (draws > earlier_draws) listener(what, bits, value);
  });
  return {place, {raw.values.end() - job_.rules.layout.sampled(), raw.values.end()}};
}

void Simulation::add_helpers(std::vector<std::shared_ptr<Executor>> helpers) {
  // A pool asks its first member for what only one can do.
  helpers.insert(helpers.begin(), own_executor_);
  executor_ = make_pool(std::move(helpers));
  executor_->load(job_);
}

}  // namespace mc::detail
