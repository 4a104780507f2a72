#include <fmt/format.h>

#include "model_text.hpp"
#include "text_output.hpp"

namespace mc::detail {

Facts forecast(Simulation& simulation) {
  const Plan& plan = simulation.plan();
  const std::string points = plan.points.size() > 1 ? fmt::format(" at each of {} points", plan.points.size()) : "";
  Facts facts{{"model", plan.model + (plan.single ? ", single precision" : ", double precision")},
              {"samples", with_commas(plan.options.samples) + points}};
  if (plan.chain()) {
    facts.emplace_back("chains", with_commas(plan.streams()));
  } else {
    facts.emplace_back("streams",
                       fmt::format("{} of {} samples", with_commas(plan.streams()), plan.options.samples_per_stream));
  }
  facts.emplace_back("backend", simulation.run().backend);
  std::ranges::copy(simulation.record_facts(), std::back_inserter(facts));

  const double bytes = state_bytes(simulation.job());
  facts.emplace_back("time", (plan.has_goal() ? "at most " : "about ") + duration_text(simulation.seconds_to_finish()));
  // The sums, a slice of them, and their words and the file's bytes while a checkpoint is written.
  facts.emplace_back("host memory", "about " + bytes_text(4 * bytes) + " for sums and chains");
  facts.emplace_back("checkpoint", "at most about " + bytes_text(bytes + 40e3));
  return facts;
}

}  // namespace mc::detail
