// Doubts that every result of a run, or of one of its points, shares.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "rules.hpp"

namespace mc::detail {
namespace {

/// Each XORWOW word is tied to the first and fifth before it, and only a counter hides that. The counter turns once in
/// 11,850 words and is the same in every subsequence, so short streams share one bias. docs/seeding.md measures it.
bool xorwow_bias_may_show(const Run& run) {
  const Plan& plan = run.plan;
  if (plan.options.generator != Generator::xorwow || plan.options.seeding != Seeding::subsequence || plan.words < 6)
    return false;
  const double words = plan.words * static_cast<double>(plan.chain() ? run.steps : plan.options.samples_per_stream);
  const double bias_in_sds = std::min(2e-3, 7 / words);
  return bias_in_sds * std::sqrt(static_cast<double>(samples_of(run))) > 2;
}

}  // namespace

Doubts examine_generator(const Run& run) {
  if (std::ranges::count(run.plan.warnings, codes::unsound_seeding, &Warning::code) > 0)
    return {{codes::unsound_seeding, ""}};
  if (!xorwow_bias_may_show(run)) return {};
  return {{codes::xorwow_bias,
           "at this precision XORWOW's own flaw can bias a model that combines six or more draws by "
           "several errors; use generator = \"philox\", or raise rng.samples_per_stream"}};
}

std::string counted(const Plan& plan, u64 count) { return plan.sweep.size() > 1 ? "some" : std::to_string(count); }

Doubts examine_events(const PointSums& sums, Output::Kind kind) {
  const Counters& counters = sums.partial.counters;
  Doubts doubts;
  note(doubts, failed_proposal(sums));
  note(doubts, broken_ladder(sums));
  note(doubts, untuned_posterior(sums));
  note(doubts, posterior_near_bound(sums));
  if (counters.capped_walks > 0) {
    doubts.push_back(
        {codes::capped_walks,
         fmt::format("{} walks were cut off at max_steps = {} and measured as they stood, which biases the result",
                     counted(sums.plan, counters.capped_walks), sums.plan.options.max_steps)});
  }
  if (counters.overflows > 0) {
    doubts.push_back({codes::lost_items,
                      "the model pushed to a stack of secondaries, a heap or a queue that was full, or took from one "
                      "that was empty, which biases the result; give it more room"});
  }
  // A proposal gives such weights to the few samples that it sends far out, so there each bin is judged.
  if (counters.tiny_weights > 0 && kind == Output::Kind::tally && !is_steered(sums)) {
    doubts.push_back(
        {codes::tiny_weights,
         counted(sums.plan, counters.tiny_weights) +
             " tally scores had weights below 5e-32, which are kept only roughly or as 0; rescale the weights"});
  }
  return doubts;
}

}  // namespace mc::detail
