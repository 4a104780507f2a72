#include "slice_sizer.hpp"

#include <algorithm>

namespace mc::detail {
namespace {

/// A slice takes about so long, unless its fixed costs would then be over a tenth of it.
constexpr double usual_slice_seconds = 0.1, fixed_costs_in_a_slice = 10;

/// What a slice costs for each point, whatever its size.
constexpr double seconds_a_point = 1e-4;

/// An executor hands in all of its tally bins for every slice, at about a gigabyte a second.
double seconds_for_tallies(const Job& job) {
  const double bins = 1.0 * job.tally_bins * job.streams.batches * static_cast<double>(job.points.size());
  return bins * TallyBins::limbs * sizeof(u32) / 1e9;
}

/// And it takes up every chain, and puts it down again.
double seconds_for_chains(const Job& job, const Schedule& schedule) {
  if (!job.rules.layout.chain) return 0;
  const auto chains = static_cast<double>(schedule.samples_a_unit() * job.points.size());
  return chains * (1e-7 + 1.0 * job.chain_cells().size * sizeof(u64) / 4e9);
}

}  // namespace

SliceSizer::SliceSizer(const Schedule& schedule, const Job& job, double words, Executor& executor)
    : shortest_(std::max(usual_slice_seconds,
                         fixed_costs_in_a_slice * (seconds_for_tallies(job) + seconds_for_chains(job, schedule)))) {
  const u64 width = executor.width(), points = job.points.size();
  const double words_a_unit = words * static_cast<double>(std::max<u64>(schedule.samples_a_unit(), 1));
  const double units_a_second = executor.nominal_speed() / words_a_unit;
  const u64 share = divide_up<u64>(width, std::min<u64>(points, points_at_once(job)));
  filling_ = schedule.least_slice(divide_up(share, executor.lanes()) * executor.lanes());
  least_ = divide_up(std::max(filling_, schedule.least_slice(static_cast<u64>(seconds_a_point * units_a_second))),
                     filling_) *
           filling_;
  fixed_seconds_ = seconds_a_point * static_cast<double>(points);
  const double speed =
      schedule.busy_share(width) * std::min(units_a_second / static_cast<double>(points), executor.nominal_speed());
  size_ = std::max(least_, static_cast<u64>(0.2 * shortest_ * speed));
}

void SliceSizer::learn(double took, double in_executor, double left) {
  // Copying and merging a large state costs the same for any slice.
  const double wanted = std::min(std::max(shortest_, fixed_costs_in_a_slice * (took - in_executor)), left);
  const auto scaled = static_cast<u64>(static_cast<double>(size_) * std::clamp(wanted / took, 0.0, 16.0));
  // A model that proves far slower than was guessed outweighs the points' costs with fewer units.
  const double enough = static_cast<double>(size_) * fixed_costs_in_a_slice * fixed_seconds_ / in_executor;
  const u64 least = enough < static_cast<double>(least_) ? static_cast<u64>(enough) : least_;
  size_ = std::max({filling_, least / filling_ * filling_, scaled / filling_ * filling_});
}

}  // namespace mc::detail
