#include "simulation.hpp"

#include <algorithm>
#include <cassert>

#include "slice_sizer.hpp"

namespace mc::detail {

Simulation::Simulation(Planner planner, Hardware& hardware, Run start)
    : run_(std::move(start)), executor_(hardware.executor_for(planner.plan.options, *planner.job.kernels)) {
  planner.finish(*executor_);
  run_.plan = std::move(planner.plan);
  run_.backend = hardware.backend();
  run_.version = program_version();
  job_ = std::move(planner.job);
  schedule_ = schedule_for(run_.plan, run_.shard);
  executor_->load(job_);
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
  keep_samples(supervision.cancel());
  begin_or_reopen();
  take_slices(run_, *schedule_, job_, *executor_, supervision, deadline);
}

/// The run's first samples are drawn apart from its sums, so that no kernel has to keep them.
void Simulation::keep_samples(const std::atomic<bool>& cancel) {
  const Layout& layout = job_.rules.layout;
  const u64 wanted = std::min(run_.plan.options.keep_samples, schedule_->most_kept());
  if (!run_.kept.empty() && run_.kept.front().size() == wanted * layout.outputs) return;
  run_.kept.clear();
  if (wanted == 0 || layout.outputs == 0) return;

  std::vector<std::vector<double>> kept(job_.points.size());
  for (std::size_t point = 0; point < kept.size(); ++point) {
    const RawSamples raw = executor_->inspect(point, job_.streams_of(point), schedule_->first_samples(wanted), cancel);
    if (cancel) return;
    for (auto row = raw.values.begin(); row != raw.values.end(); row += layout.sampled())
      kept[point].insert(kept[point].end(), row, row + layout.outputs);
  }
  run_.kept = std::move(kept);
}

const Facts& Simulation::record_facts() {
  run_.facts = executor_->facts();
  run_.facts.emplace_back("compiler", job_.kernels->compiler);
  return run_.facts;
}

double Simulation::seconds_to_finish() {
  begin_or_reopen();
  const u64 done = schedule_->done(run_), rest = schedule_->units() - std::min(schedule_->units(), done);
  const SliceSizer sizer(*schedule_, job_, run_.plan.words, *executor_);
  // Ever larger slices, until one is long enough to time.
  for (u64 size = std::min(sizer.size(), rest); size > 0; size = std::min(4 * size, rest)) {
    std::vector<Partial> scrap = split_off(job_, run_.partials, schedule_->whole(), schedule_->whole());
    const double before = seconds_now();
    executor_->run(schedule_->work(done, done + size), scrap, never);
    const double took = seconds_now() - before;
    if (size == rest || took > sizer.shortest()) return took * static_cast<double>(rest) / static_cast<double>(size);
  }
  return 0;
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

ReplayedSample Simulation::replay(std::size_t point, u64 sample, const DrawListener& listener) const {
  assert(point < job_.points.size() && sample < run_.plan.options.samples && job_.kernels->traced != nullptr);
  const SamplePlace place = schedule_->place_of(sample);
  // The sample's draws are those that its stream takes beyond the samples before it.
  u64 earlier_draws = 0, draws = 0;
  if (place.before > 0)
    trace(job_, point, place.up_to, [&](bool /*normal*/, u64 /*bits*/, double /*value*/) { ++earlier_draws; });
  const RawSamples raw = trace(job_, point, place.through, [&](bool normal, u64 bits, double value) {
    ++draws;
    if (draws > earlier_draws) listener(normal, bits, value);
  });
  return {place, {raw.values.end() - job_.rules.layout.sampled(), raw.values.end()}};
}

void Simulation::add_helpers(std::vector<std::shared_ptr<Executor>> helpers) {
  // A team asks its first member for what only one can do.
  helpers.insert(helpers.begin(), executor_);
  executor_ = make_team(std::move(helpers));
  executor_->load(job_);
}

}  // namespace mc::detail
