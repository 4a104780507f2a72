// The config's tables for importance sampling, derivatives, sensitivity indices, extrapolation and tempering.
#include <algorithm>
#include <cmath>

#include "../settings/names.hpp"
#include "ladder.hpp"
#include "option_fields.hpp"
#include "sweep_table.hpp"

namespace mc::detail {
namespace {

void describe_importance(Options& options, Fields& fields) {
  Importance& importance = options.importance;
  Description d(fields);
  d.parameter("output", importance.output, "the output to train a proposal for");
  d.parameter("score", importance.score, "for a rare event: an output that falls to 0 or less where that one counts");
  d.parameter("pilot", importance.pilot, "the most evaluations for training; 0 for automatic", between(0, 1e9));
  if (importance.pilot > 0 && importance.pilot < 10'000)
    throw InputError(fields.path_of("pilot"), "must be at least 10000, or 0 for the usual number");
  if (importance.output.empty() && (!importance.score.empty() || importance.pilot > 0))
    throw InputError(fields.path_of("output"), "is missing; name the output to train for");
}

/// A list that has no name twice.
void describe_names(const std::string& key, std::vector<std::string>& names, const std::string& help, Fields& fields) {
  describe_list(key, names, help, fields, read_text);
  for (const std::string& name : names) {
    if (std::ranges::count(names, name) > 1) throw InputError(fields.path_of(key), "has " + in_quotes(name) + " twice");
  }
}

void describe_derivatives(Options& options, Fields& fields) {
  Derivatives& derivatives = options.derivatives;
  describe_names("parameters", derivatives.parameters, "for first derivatives", fields);
  describe_names("second", derivatives.second, "for second derivatives", fields);
  describe_names("outputs", derivatives.outputs, "those to differentiate; empty for all", fields);
  if (!differentiates(options) && !derivatives.outputs.empty())
    throw InputError(fields.path_of("parameters"), "is missing; name the parameters to differentiate by");
}

std::vector<Sensitivity::Group> read_groups(const Setting& table, const std::string& key) {
  std::vector<Sensitivity::Group> groups;
  for (const Setting& group : read_table(table, key).items) {
    groups.push_back({group.key, {}});
    for (const Setting& member : group.type == Setting::Type::list ? group.items : std::vector{group}) {
      const bool number = member.type == Setting::Type::integer;
      groups.back().members.push_back(number ? member.to_string() : read_text(member, key + "." + group.key));
    }
  }
  return groups;
}

void describe_sensitivity(Options& options, Fields& fields) {
  Sensitivity& sensitivity = options.sensitivity;
  describe_names("outputs", sensitivity.outputs, "those whose variance is to be split", fields);
  const std::string key = fields.path_of("groups");
  if (const Setting* given = fields.take("groups")) sensitivity.groups = read_groups(*given, key);
  Setting table;
  for (const auto& [name, members] : sensitivity.groups) {
    require_identifier(name, key);
    if (table.find(name) != nullptr) throw InputError(key, "has " + name + " twice");
    if (members.empty()) throw InputError(key + "." + name, "is empty");
    table.set(name, Setting::of(members));
  }
  fields.record("groups", table, "of inputs, or of a sample's draws");
  Description(fields).parameter("replicates", sensitivity.replicates, "of a Sobol sequence", between(8, 1024));
  if (!finds_indices(options) && (!sensitivity.groups.empty() || sensitivity.replicates != Sensitivity().replicates))
    throw InputError(fields.path_of("outputs"), "is missing; name the outputs whose variance is to be split");
}

void describe_extrapolate(Options& options, Fields& fields) {
  Extrapolate& extrapolate = options.extrapolate;
  Description d(fields);
  d.parameter("parameter", extrapolate.parameter, "the number of steps, which is doubled");
  d.parameter("order", extrapolate.order, "of the bias", between(0.25, 8));
  d.parameter("levels", extrapolate.levels, "how many numbers of steps to run", between(3, Legs::most_levels));
  const Extrapolate usual;
  if (!extrapolates(options) && (extrapolate.order != usual.order || extrapolate.levels != usual.levels))
    throw InputError(fields.path_of("parameter"), "is missing; name the number of steps");
}

/// The table's one key is the user's, and is written as a sweep's would be.
void describe_tempering(Options& options, Fields& fields) {
  Tempering& tempering = options.tempering;
  if (const Setting* given = fields.take_all()) {
    Sweep ladder;
    read_sweep(*given, ladder, "tempering");
    if (ladder.keys.size() != 1 || !ladder.grid)
      throw InputError("tempering", "must name one parameter, as beta = [1, 0.5, 0.25]");
    tempering = {ladder.keys[0], read_reals(Setting::of(ladder.values[0]), fields.path_of(ladder.keys[0]))};
  }
  if (!tempers(options) && tempering.values.empty()) return;
  if (!tempers(options)) throw InputError("tempering", "has values, but names no parameter");
  const std::string key = fields.path_of(tempering.parameter);
  if (tempering.values.size() < 2 || tempering.values.size() > most_rungs)
    throw InputError(key, "must have from 2 to " + std::to_string(most_rungs) + " values");
  for (const double value : tempering.values) {
    if (!std::isfinite(value)) throw InputError(key, "must have finite values");
    if (std::ranges::count(tempering.values, value) > 1)
      throw InputError(key, "has " + Setting::of(value).brief() + " twice");
  }
  fields.record(tempering.parameter, Setting::of(tempering.values), "its value on each rung");
}

}  // namespace

std::span<const MethodTable> method_tables() {
  static constexpr MethodTable tables[] = {
      {"importance", "output", "the name of the output to train for", describe_importance, steers_draws},
      {"derivatives", "parameters", "the parameters to differentiate by", describe_derivatives, differentiates},
      {"sensitivity", "outputs", "the outputs whose variance is to be split", describe_sensitivity, finds_indices},
      {"extrapolate", "parameter", "the name of the number of steps", describe_extrapolate, extrapolates},
      {"tempering", "PARAMETER", "a parameter's values, as beta = [1, 0.5, 0.25]", describe_tempering, tempers}};
  return tables;
}

}  // namespace mc::detail
