#include "run_text.hpp"

#include <algorithm>

#include "../config/config.hpp"
#include "../config/toml.hpp"
#include "../plan/option_fields.hpp"
#include "archive.hpp"
#include "plan_fits.hpp"

namespace mc::detail {
namespace {

/// Release 1.0 stored warnings as sentences alone. These are all that it could store, by how they begin.
const char* released_code(const std::string& text) {
  constexpr std::pair<const char*, const char*> beginnings[] = {
      {"XORWOW seeded by", codes::unsound_seeding},    {"MRG32k3a seeded by", codes::unsound_seeding},
      {"samples was rounded", codes::samples_rounded}, {"there are gaps", codes::gaps},
      {"the parts came from", codes::mixed_builds},    {"this run began on", codes::mixed_builds}};
  for (const auto& [beginning, code] : beginnings) {
    if (text.starts_with(beginning)) return code;
  }
  return codes::unknown;
}

/// The sentences and the codes are two lists.
template <class Archive>
void warning_members(Archive& archive, std::vector<Warning>& warnings) {
  std::vector<std::string> texts = texts_of(warnings), stored_codes;
  stored_codes.reserve(warnings.size());
  for (const Warning& warning : warnings) stored_codes.push_back(warning.code);
  archive.required("warnings", texts);
  archive("warning_codes", stored_codes);
  if constexpr (Archive::loads) {
    for (std::size_t i = 0; i < texts.size(); ++i)
      warnings.push_back({i < stored_codes.size() ? stored_codes[i] : released_code(texts[i]), texts[i]});
  }
}

/// A core is stored as two numbers, its edge and its width. The width is negated if the core is logarithmic.
template <class Archive>
void core_members(Archive& archive, std::vector<HistogramCore>& cores) {
  std::vector<double> numbers;
  for (const HistogramCore& core : cores)
    numbers.insert(numbers.end(), {core.low, core.logarithmic ? -core.width : core.width});
  archive.required("histogram_cores", numbers);
  if constexpr (Archive::loads) {
    for (std::size_t i = 0; i + 1 < numbers.size(); i += 2)
      cores.push_back({.low = numbers[i], .width = std::abs(numbers[i + 1]), .logarithmic = numbers[i + 1] < 0});
  }
}

/// The atoms are four lists, which is far shorter than a table for each.
template <class Archive>
void atom_members(Archive& archive, std::vector<Atom>& atoms) {
  const auto list = [&]<class T>(const char* name, T Atom::*member) {
    std::vector<T> items;
    items.reserve(atoms.size());
    for (const Atom& atom : atoms) items.push_back(atom.*member);
    archive.required(name, items);
    if constexpr (Archive::loads) {
      atoms.resize(items.size());
      for (std::size_t i = 0; i < items.size(); ++i) atoms[i].*member = items[i];
    }
  };
  list("atoms", &Atom::value);
  list("counts", &Atom::count);
  list("below", &Atom::below);
  list("above", &Atom::above);
}

}  // namespace

// What is required is what format version 1 began with. A new member is never required, and its default must mean what
// a run did before there was such a member.

void members(auto& archive, Axis& axis) {
  archive.required("name", axis.name);
  archive.required("values", axis.values);
}

void members(auto& archive, OutputInfo& output) {
  archive.required("name", output.name);
  archive.required("help", output.help);
  archive.required("kind", output.kind);
  archive.required("axes", output.axes);
  archive.required("first", output.first);
  archive.required("formula", output.formula);
  archive("per_size", output.per_size);
  archive("tempered", output.tempered);
}

void members(auto& archive, Support& support) {
  archive.required("samples", support.samples);
  archive.required("step", support.step);
  atom_members(archive, support.atoms);
}

void members(auto& archive, SobolLook& look) {
  archive.required("leap", look.leap);
  archive.required("range", look.range);
}

void members(auto& archive, ValueTraits& traits) {
  archive("indicator", traits.indicator);
  archive("continuous", traits.continuous);
  archive("fine", traits.fine);
}

void members(auto& archive, Proposal& proposal) {
  archive.required("dimensions", proposal.dimensions);
  archive.required("correlated", proposal.correlated);
  archive.required("shares", proposal.shares);
  archive.required("means", proposal.means);
  archive.required("factors", proposal.factors);
}

void members(auto& archive, Influence& influence) {
  archive.required("draw", influence.draw);
  archive.required("share", influence.share);
  archive.required("shift", influence.shift);
}

void members(auto& archive, Training& training) {
  archive.required("proposal", training.proposal);
  archive.required("evaluations", training.evaluations);
  archive.required("doubted", training.doubted);
  archive.required("influences", training.influences);
  archive.required("highest_shift", training.highest_shift);
  archive.required("served", training.served);
  archive.required("rising", training.rising);
  archive.required("falling", training.falling);
}

void members(auto& archive, WeightedAxis& axis) {
  archive.required("edges", axis.edges);
  archive.required("low", axis.low);
  archive.required("width", axis.width);
}

void members(auto& archive, Centring& centring) {
  archive.required("centre", centring.centre);
  archive.required("scale", centring.scale);
}

void members(auto& archive, PosteriorTuning& tuning) {
  archive.required("mean", tuning.mean);
  archive.required("factor", tuning.factor);
  archive.required("starts", tuning.starts);
  archive.required("walk_size", tuning.walk_size);
  archive.required("leap_share", tuning.independent_share);
  archive.required("evaluations", tuning.evaluations);
  archive.required("settled", tuning.settled);
}

void members(auto& archive, Bump& bump) {
  archive.required("value", bump.value);
  archive.required("scale", bump.scale);
  archive.required("halvings", bump.halvings);
  archive.required("side", bump.side);
  archive.required("jumping", bump.jumping);
  archive.required("bending", bump.bending);
}

void members(auto& archive, Varied& varied) {
  archive.required("key", varied.key);
  archive.required("narrow", varied.narrow);
  archive.required("wide", varied.wide);
}

void members(auto& archive, Legs& legs) {
  archive.required("varied", legs.varied);
  archive.required("bumps", legs.bumps);
  archive.required("ranges", legs.ranges);
  archive.required("levels", legs.levels);
  archive.required("coarsest", legs.coarsest);
  archive.required("spent", legs.spent);
}

void members(auto& archive, PlanPoint& point) {
  archive.required("control_means", point.control_means);
  archive.required("slopes", point.slopes);
  core_members(archive, point.histogram_cores);
  archive("supports", point.supports);
  archive("sobol_looks", point.sobol_looks);
  archive("heavy_bins", point.heavy_bins);
  archive("bin_sizes", point.bin_sizes);
  // A sweep may have very many points, and most runs have no tuning, indices or weights.
  if (archive.loads || !point.tuning.mean.empty()) archive("tuning", point.tuning);
  if (archive.loads || !point.input_sds.empty()) {
    archive("input_sds", point.input_sds);
    archive("centrings", point.centrings);
  }
  if (!archive.loads && point.training.evaluations == 0) return;
  archive("training", point.training);
  archive("weighted_axes", point.weighted_axes);
}

void members(auto& archive, Span& span) {
  archive.required("seed", span.seed);
  archive.required("first", span.first);
  archive.required("end", span.end);
  archive.required("short_last", span.short_last);
}

void members(auto& archive, HistoryEntry& entry) {
  archive.required("samples", entry.samples);
  archive.required("means", entry.means);
  archive.required("errors", entry.errors);
}

void members(auto& archive, Shard& shard) {
  archive.required("index", shard.index);
  archive.required("count", shard.count);
}

void members(auto& archive, Facts::value_type& fact) {
  archive.required("name", fact.first);
  archive.required("value", fact.second);
}

void members(auto& archive, Plan& plan) {
  archive.required("model", plan.model);
  archive.required("kind", plan.kind);
  archive.required("parameters", plan.parameters);
  archive.required("points", plan.points);
  archive.required("outputs", plan.outputs);
  archive.required("controls", plan.controls);
  archive.required("returned", plan.returned);
  archive.required("values", plan.values);
  archive.required("tally_bins", plan.tally_bins);
  archive.required("state_bytes", plan.state_bytes);
  archive.required("scratch_cells", plan.scratch_cells);
  archive.required("words", plan.words);
  warning_members(archive, plan.warnings);
  archive("fingerprint", plan.fingerprint);
  archive("chain_blocks", plan.chain_blocks);
  archive("traits", plan.traits);
  archive("pilot_points_left", plan.pilot.points_left);
  archive("pilot_units", plan.pilot.units);
  archive("faults", plan.faults);
  archive("weighted", plan.weighted);
  archive("stages_left", plan.stages_left);
  archive("draw_names", plan.draw_names);
  archive("legs", plan.legs);
  archive("groups", plan.groups);
  archive("dimensions", plan.dimensions);
  archive("prepared_digest", plan.prepared_digest);
  archive("hidden_bytes", plan.hidden_bytes);
}

void members(auto& archive, Run& run) {
  archive.required("shard", run.shard);
  archive.required("spans", run.spans);
  archive.required("steps", run.steps);
  archive.required("history", run.history);
  archive.required("stop_reason", run.stop_reason);
  archive.required("goal_missed", run.goal_missed);
  archive.required("seconds", run.seconds);
  archive.required("backend", run.backend);
  archive.required("facts", run.facts);
  warning_members(archive, run.warnings);
  archive("waiting_since", run.waiting_since);
}

std::string write_run(const Run& run) {
  Setting root;
  for (const Setting& table : resolved_config(run.plan, true).items) {
    constexpr std::string_view stored[] = {"run", "rng", "output", "sweep"};
    const bool of_method = std::ranges::count(method_tables(), table.key, &MethodTable::name) > 0;
    if (of_method || std::ranges::count(stored, table.key) > 0) root.set(table.key, table);
  }
  root.set("plan", Storer::store(run.plan));
  root.set("state", Storer::store(run));
  return write_toml(root);
}

Run read_run(const std::string& text) {
  const Setting root = parse_toml(text, "the stored plan");
  Run run;
  Loader loader(root);
  loader.required("plan", run.plan);
  loader.required("state", run);
  Config config;
  read_tables(root, config);
  run.plan.single = config.single;
  run.plan.options = config.options;
  run.plan.sweep = config.sweep;
  check_fit(run);
  return run;
}

}  // namespace mc::detail
