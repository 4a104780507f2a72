#include "rehearsal.hpp"

#include <algorithm>

#include "run_loop.hpp"
#include "slice_sizer.hpp"

namespace mc::detail {
namespace {

/// The run's job and plan at a few points, each from the middle of an equal share of the sweep.
struct Excerpt {
  Excerpt(const Run& run, const Job& whole) : job(whole) {
    const std::size_t all = whole.points.size(), count = std::min({all, points_at_once(whole), std::size_t{256}});
    job.points.clear();
    for (std::size_t i = 0; i < count; ++i) {
      chosen.push_back((2 * i + 1) * all / (2 * count));
      job.points.push_back(whole.points[chosen.back()]);
      points.push_back(run.plan.points[chosen.back()]);
    }
  }

  Job job;
  std::vector<PlanPoint> points;
  /// Their numbers in the run.
  std::vector<std::size_t> chosen;
};

/// For all of the excerpt's points. It leaves the job with what the pilot found in the time that it had.
double pilot_seconds(const Plan& plan, Excerpt& excerpt, Executor& executor) {
  constexpr double most_seconds = 0.5;
  PilotProgress progress{.points_left = excerpt.points.size()};
  executor.load(excerpt.job);
  PointPilot pilot(plan, excerpt.job, excerpt.points, progress, executor, false);
  const double started = seconds_now();
  pace_pilot(pilot, true, never, [&] { return progress.points_left > 0 && seconds_now() < started + most_seconds; });
  const double took = seconds_now() - started;
  adopt_findings(excerpt.points, excerpt.job);
  return took / pilot_share_done(plan, progress, excerpt.points.size());
}

/// Times ever larger slices, until one is long enough.
double sampling_seconds(const Run& run, const Schedule& schedule, const Excerpt& excerpt, Executor& executor) {
  const u64 done = run.spans.empty() ? 0 : schedule.done(run);
  const u64 rest = schedule.units() - std::min(schedule.units(), done);
  executor.load(excerpt.job);
  SliceSizer sizer(schedule, excerpt.job, run.plan.words, executor);
  sizer.start_small();
  for (u64 size = std::min(sizer.size(), rest); size > 0; size = std::min(4 * size, rest)) {
    std::vector<Partial> scrap = fresh_partials(excerpt.job, excerpt.chosen.size(), schedule.whole());
    for (std::size_t i = 0; done > 0 && i < scrap.size(); ++i) scrap[i].chains = run.partials[excerpt.chosen[i]].chains;
    const double before = seconds_now();
    executor.run(schedule.work(done, done + size), scrap, never);
    const double took = seconds_now() - before;
    if (size == rest || took > sizer.shortest()) return took * static_cast<double>(rest) / static_cast<double>(size);
  }
  return 0;
}

}  // namespace

double rehearse(const Run& run, const Schedule& schedule, const Job& job, Executor& executor) {
  Excerpt excerpt(run, job);
  const auto scale = [&](std::size_t points) {
    return static_cast<double>(points) / static_cast<double>(excerpt.chosen.size());
  };
  const u64 unpiloted = run.plan.pilot.points_left;
  const double pilot = unpiloted > 0 ? pilot_seconds(run.plan, excerpt, executor) * scale(unpiloted) : 0;
  return pilot + sampling_seconds(run, schedule, excerpt, executor) * scale(job.points.size());
}

}  // namespace mc::detail
