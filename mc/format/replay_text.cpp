#include <fmt/format.h>

#include "../../kernels/sampler/weighted.hpp"
#include "model_text.hpp"
#include "text_output.hpp"

namespace mc::detail {
namespace {

constexpr u64 most_draws_shown = 100'000;

/// `values` are those of one evaluation.
std::string outputs_text(const Plan& plan, const Layout& layout, const double* values) {
  Facts rows;
  for (const OutputInfo& info : plan.outputs) {
    for (std::size_t i = 0; info.kind == Output::Kind::value && i < info.size(); ++i) {
      rows.emplace_back(info.indexed_name(i), fmt::format("{}", values[info.first + i]));
    }
  }
  for (u32 i = 0; i < plan.controls.size(); ++i)
    rows.emplace_back(plan.controls[i], fmt::format("{}", values[layout.column(Role::control, i)]));
  if (plan.weighted) rows.emplace_back("(weight)", fmt::format("{}", values[WeightedColumns{plan.values}.weight()]));
  return facts_text(rows);
}

}  // namespace

std::string replay_text(const Simulation& simulation, std::size_t point, u64 sample) {
  const Plan& plan = simulation.plan();
  std::string draws;
  u64 count = 0;
  const ReplayedSample replayed = simulation.replay(point, sample, [&](Heard what, u64 bits, double value) {
    ++count;
    if (count > most_draws_shown) return;
    draws += what == Heard::normal ? fmt::format("  normal   {}\n", value)
                                   : fmt::format("  uniform  {:<24} bits {:0{}x}\n", value, bits, plan.single ? 8 : 16);
  });
  if (count > most_draws_shown) draws += fmt::format("  ... and {} more\n", count - most_draws_shown);

  const Layout& layout = simulation.job().rules.layout;
  std::string text = fmt::format("sample {}: {} {}, {} {}\n\ndraws:\n{}", sample, plan.chain() ? "chain" : "stream",
                                 replayed.place.stream, plan.chain() ? "step" : "place", replayed.place.before, draws);
  text += "\noutputs:\n" + outputs_text(plan, layout, replayed.values.data());
  if (layout.antithetic)
    text +=
        "\noutputs of the mirror image:\n" + outputs_text(plan, layout, replayed.values.data() + layout.mirror_of(0));
  return text;
}

}  // namespace mc::detail
