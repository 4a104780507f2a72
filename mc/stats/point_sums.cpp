#include "point_sums.hpp"

#include <cassert>

#include "chains.hpp"

namespace mc::detail {
namespace {

std::optional<Partial> combined_partial(const Run& run, const Job& job, std::size_t point) {
  assert(run.partials.size() == run.plan.points.size());
  if (run.tails.empty() && !run.plan.chain()) return {};
  Partial all(shape_of(job));
  all.merge(run.partials[point]);
  if (!run.tails.empty()) all.merge(run.tails[point]);
  if (run.plan.chain()) fold_chains(run, job, point, all);
  return all;
}

std::vector<double> offsets_of(const ColumnSums& columns, const Layout& layout,
                               const std::vector<double>& known_means) {
  assert(known_means.size() == layout.controls);
  std::vector<double> offsets(layout.controls);
  for (u32 i = 0; i < layout.controls; ++i) offsets[i] = columns.mean(layout.column(Role::control, i)) - known_means[i];
  return offsets;
}

}  // namespace

PointSums::PointSums(const Run& whole_run, const Job& bare_job, std::size_t sweep_point)
    : combined_(combined_partial(whole_run, bare_job, sweep_point)),
      run(whole_run),
      plan(run.plan),
      job(bare_job),
      layout(job.rules.layout),
      point(sweep_point),
      partial(combined_ ? *combined_ : run.partials[point]),
      batches(partial.counts),
      attempts(partial.attempts),
      columns(partial, job.pairs, batches.total()),
      regression(layout.column(Role::control), layout.controls, [this](u32 a, u32 b) { return scatter(a, b); }),
      control_offsets(offsets_of(columns, layout, plan.points[point].control_means)) {}

double PointSums::scatter(u32 a, u32 b) const {
  return independent() ? columns.product(a, b) : batches.product(columns.series(a), columns.series(b));
}

double PointSums::bound(double degrees) const {
  if (degrees != last_degrees_) {
    last_degrees_ = degrees;
    last_bound_ = student_bound(degrees);
  }
  return last_bound_;
}

}  // namespace mc::detail
