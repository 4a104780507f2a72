#include <fmt/format.h>

#include "model_text.hpp"
#include "text_output.hpp"

namespace mc::detail {

Facts forecast(Simulation& simulation) {
  const Plan& plan = simulation.plan();
  const std::string points = plan.sweep.size() > 1 ? fmt::format(" at each of {} points", plan.sweep.size()) : "";
  Facts facts{{"model", plan.model + (plan.single ? ", single precision" : ", double precision") +
                            (plan.portable() ? ", portable arithmetic" : "")},
              {"samples", with_commas(plan.options.samples) + points}};
  if (has_legs(plan.options) || finds_indices(plan.options))
    facts.emplace_back("evaluations", fmt::format("{} for each sample", plan.evaluations_a_sample()));
  if (plan.chain()) {
    facts.emplace_back("chains", with_commas(plan.streams()));
  } else {
    facts.emplace_back("streams",
                       fmt::format("{} of {} samples", with_commas(plan.streams()), plan.options.samples_per_stream));
  }
  facts.emplace_back("backend", simulation.run().backend);
  std::ranges::copy(simulation.record_facts(), std::back_inserter(facts));

  const double bytes = point_bytes(simulation.job()) * static_cast<double>(plan.points.size());
  facts.emplace_back(
      "time",
      (plan.has_goal() ? "at most " : "about ") + duration_text(simulation.seconds_to_finish()) +
          (plan.has_goal() && extrapolates(plan.options) ? ", and twice that for each level that the goal adds" : ""));
  // The sums; at most as much again for a slice of them, or for the file's bytes; and the estimates.
  const auto elements = static_cast<double>(plan.points.size() * (plan.values + plan.tally_bins));
  facts.emplace_back("host memory", "up to about " + bytes_text(2 * bytes + elements * sizeof(Estimate)) +
                                        " for sums, chains and estimates");
  facts.emplace_back("checkpoint", "at most about " + bytes_text(bytes + 40e3));
  return facts;
}

}  // namespace mc::detail
