#include "point_sums.hpp"

#include <algorithm>
#include <cassert>

#include "blocking.hpp"

namespace mc::detail {
namespace {

/// Chains that share a number, as those of merged seeds do, share a batch.
bool has_blocks(const RunSums& all, const ChainRecords& chains) {
  if (chains.length() == 0) return false;
  std::vector<bool> filled(all.job.streams.batches);
  for (const Span& span : all.run.spans) {
    for (u64 chain = span.first; chain < std::min(span.end, span.first + filled.size()); ++chain)
      filled[chain % filled.size()] = true;
  }
  return wants_blocks(chains, std::count(filled.begin(), filled.end(), true));
}

std::optional<ChainRecords> chains_of(const RunSums& all, std::size_t point) {
  if (!all.run.plan.chain()) return {};
  return ChainRecords(all.run, all.job, point);
}

std::optional<Partial> combined_partial(const RunSums& all, std::size_t point,
                                        const std::optional<ChainRecords>& chains) {
  const Run& run = all.run;
  assert(run.partials.size() == run.plan.points.size());
  if (run.short_streams.empty() && !chains) return {};
  Partial combined(shape_of(all.job));
  combined.merge(run.partials[point]);
  if (!run.short_streams.empty()) combined.merge(run.short_streams[point].unpack(shape_of(all.job)));
  if (!chains) return combined;
  chains->fold_into(combined);
  if (has_blocks(all, *chains))
    use_blocks(*chains, all.block_length > 0 ? all.block_length : block_length(*chains), combined);
  return combined;
}

std::vector<double> offsets_of(const ColumnSums& columns, const Layout& layout,
                               const std::vector<double>& known_means) {
  assert(known_means.size() == layout.controls);
  std::vector<double> offsets(layout.controls);
  for (u32 i = 0; i < layout.controls; ++i) offsets[i] = columns.mean(layout.column(Role::control, i)) - known_means[i];
  return offsets;
}

}  // namespace

RunSums::RunSums(const Run& whole_run) : run(whole_run), job(run.plan.bare_job()) {
  if (!run.plan.chain() || !(pairs_points(run.plan.options) || has_legs(run.plan.options))) return;
  for (std::size_t point = 0; point < run.plan.points.size(); ++point) {
    const ChainRecords chains(run, job, point);
    if (has_blocks(*this, chains)) block_length = std::max(block_length, detail::block_length(chains));
  }
}

PointSums::PointSums(const RunSums& all, std::size_t sweep_point)
    : chains(chains_of(all, sweep_point)),
      combined_(combined_partial(all, sweep_point, chains)),
      all_(all),
      run(all.run),
      plan(run.plan),
      job(all.job),
      layout(job.rules.layout),
      point(sweep_point),
      partial(combined_ ? *combined_ : run.partials[point]),
      batches(partial.counts),
      attempts(partial.attempts),
      columns(partial, job.pairs, batches.total()),
      regression(layout.column(Role::control), layout.controls, [this](u32 a, u32 b) { return scatter(a, b); }),
      control_offsets(offsets_of(columns, layout, plan.points[point].control_means)) {}

const PointSums& PointSums::leg(std::size_t number) const {
  if (number == 0) return *this;
  std::unique_ptr<const PointSums>& sums = legs_[number];
  if (sums == nullptr) sums = std::make_unique<PointSums>(all_, number * plan.sweep.size() + point);
  return *sums;
}

double PointSums::scatter(u32 a, u32 b) const {
  return independent() ? columns.product(a, b) : batches.product(columns.series(a), columns.series(b));
}

}  // namespace mc::detail
