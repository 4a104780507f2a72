#include "pilot_progress.hpp"

#include "plan.hpp"

namespace mc::detail {

u64 pilot_sizes::usual_units(const Plan& plan) {
  return plan.chain() ? plan.pace().steps_for(pilot_measurements) : usual_streams;
}

double pilot_share_done(const Plan& plan, const PilotProgress& progress, std::size_t points) {
  using namespace pilot_sizes;
  const u64 units = progress.units < usual_units(plan) ? usual_units(plan) : longer_streams;
  const double of_point = static_cast<double>(progress.units) / static_cast<double>(units);
  return (static_cast<double>(points - progress.points_left) + of_point) / static_cast<double>(points);
}

bool pilot_progress_fits(const Plan& plan) {
  using namespace pilot_sizes;
  const PilotProgress& progress = plan.pilot;
  if (progress.points_left > plan.points.size()) return false;
  if (progress.units == 0) return progress.values.empty() && progress.chains.empty();
  const Job job = plan.bare_job();
  const u64 samples = plan.chain() ? u64{pilot_chains} * pilot_measurements : progress.units * stream_length;
  return progress.units < (plan.chain() ? usual_units(plan) : longer_streams) &&
         progress.values.size() == samples * job.rules.layout.sampled() &&
         progress.chains.size() == (plan.chain() ? pilot_chains * job.chain_cells().size : 0);
}

}  // namespace mc::detail
