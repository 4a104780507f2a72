#include "ladder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "../../kernels/sampler/tempered.hpp"
#include "../settings/names.hpp"

namespace mc::detail {
namespace {

/// A path such as layers[0].g gives the axis layers_0__g.
Axis ladder_axis(const Tempering& tempering) {
  Axis axis{tempering.parameter, tempering.values};
  std::ranges::replace_if(
      axis.name,
      [](char c) {
        return !is_identifier(std::string{'_', c});
      },
      '_');
  return axis;
}

/// Gives the first rung's outputs the ladder as an axis.
void stack_outputs(const std::vector<PreparedModel>& rungs, const Axis& axis, Declarations& all) {
  const u32 count = low_half(rungs.size());
  all.values *= count;
  all.tally_bins *= count;
  if (all.values > most_output_values || all.tally_bins > most_tally_bins) {
    throw InputError("tempering", fmt::format("the rungs may have {} output values in all, and {} tally bins",
                                              most_output_values, most_tally_bins));
  }
  for (OutputInfo& output : all.outputs) {
    if (std::ranges::count(output.axes, axis.name, &Axis::name) > 0)
      throw InputError("tempering", fmt::format("{} has an axis named {} already", output.name, axis.name));
    output.axes.insert(output.axes.begin(), axis);
    output.first *= count;
    output.tempered = true;
  }
  for (std::size_t output = 0; output < all.bin_sizes.size(); ++output) {
    for (u32 rung = 1; rung < count; ++rung)
      std::ranges::copy(rungs[rung].declared.bin_sizes.at(output), std::back_inserter(all.bin_sizes[output]));
  }
}

/// Gives each replica the first rung's scratch.
Ladder stack_scratch(u32 count, u32 state_bytes, Declarations& all) {
  const u32 unit = all.aligned_scratch ? 2 : 1;
  const u32 state_cells = unit * divide_up(state_bytes, 8 * unit);
  const Ladder ladder{nullptr, count, state_cells, state_cells + unit * divide_up(all.scratch_cells, unit)};
  if (sizeof(u64) * ladder.replica_cells > most_scratch_bytes / count) {
    throw InputError("tempering",
                     fmt::format("the replicas of one chain would take more than {} MiB", most_scratch_bytes >> 20));
  }
  std::vector<StructRun> runs;
  for (u32 replica = 0; replica < count; ++replica) {
    for (const StructRun& run : all.struct_runs)
      runs.emplace_back(run).first_cell += ladder.replica_cell(replica) + state_cells;
  }
  all.struct_runs = std::move(runs);
  all.scratch_cells = ladder.replica_cell(count);
  return ladder;
}

bool same_scratch(const Declarations& a, const Declarations& b) {
  return a.scratch_cells == b.scratch_cells &&
         std::ranges::equal(a.struct_runs, b.struct_runs, {}, &StructRun::end_cell, &StructRun::end_cell);
}

}  // namespace

PreparedModel join_rungs(std::vector<PreparedModel> rungs, const SamplerFacts& model, const Tempering& tempering) {
  PreparedModel joined{{}, rungs.front().declared};
  Declarations& all = joined.declared;
  std::vector<decltype(Point::sampler)> samplers;
  for (PreparedModel& rung : rungs) {
    if (rung.declared.outputs != all.outputs || !same_scratch(rung.declared, all)) {
      throw InputError("tempering." + tempering.parameter,
                       "changes the model's outputs or its scratch, so the rungs could not exchange their replicas");
    }
    std::ranges::copy(rung.declared.warnings, std::back_inserter(all.warnings));
    samplers.push_back(std::move(rung.point.sampler));
  }
  stack_outputs(rungs, ladder_axis(tempering), all);
  const Ladder ladder = stack_scratch(low_half(rungs.size()), model.state_bytes, all);
  all.gpu_needs_scratch = true;
  all.controls.clear();
  all.draws_per_sample *= ladder.rungs;
  joined.point.struct_runs = all.struct_runs;
  joined.point.sampler = [ladder, samplers, each = model.sampler_bytes](const Placer& place) {
    std::string bytes;
    for (const auto& sampler : samplers) bytes.append(reinterpret_cast<const char*>(sampler(place).data()), each);
    Ladder placed = ladder;
    placed.samplers = place(bytes.data(), bytes.size());
    SamplerBytes own(divide_up(sizeof placed, sizeof(std::max_align_t)));
    std::memcpy(static_cast<void*>(own.data()), &placed, sizeof placed);
    return own;
  };
  return joined;
}

}  // namespace mc::detail
