#include "model_source.hpp"

#include <algorithm>

#include "../formula/sections.hpp"
#include "../plan/prepared_digest.hpp"
#include "../plan/sweep_table.hpp"
#include "../settings/names.hpp"

namespace mc::detail {
namespace {

/// The type's own name in a signature, without its scopes and template arguments, which compilers spell differently.
/// Empty for a lambda.
std::string type_name(const std::string& signature) {
  const std::string_view lead = "Model = ";
  std::string name;
  int depth = 0;
  for (const char c : signature.substr(signature.find(lead) + lead.size())) {
    if (c == '<' || c == '(') ++depth;
    if (depth == 0 && c == ':') name.clear();
    if (depth == 0 && is_identifier(std::string{'_', c})) name += c;
    if (c == '>' || c == ')') --depth;
  }
  return name;
}

std::string snake_case(const std::string& name) {
  std::string words;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const bool starts_word = i > 0 && name[i] >= 'A' && name[i] <= 'Z' && name[i - 1] >= 'a' && name[i - 1] <= 'z';
    if (starts_word) words += '_';
    words += name[i];
  }
  return lower_case(words);
}

void mark_as_default(Setting& setting) {
  setting.from_default = true;
  for (Setting& item : setting.items) mark_as_default(item);
}

/// The parameters that were given. One that a path leads into, and that was left out, starts from its default.
Setting starting_parameters(const ModelSource& model, const Request& request) {
  Setting parameters = request.parameters;
  const auto start_from_default = [&](const std::string& key) {
    const std::string head = key.substr(0, key.find_first_of(".["));
    if (head == key || parameters.find(head) != nullptr || is_formula(model.name)) return;
    const Setting defaults = model.bind({}).parameters;
    if (const Setting* usual = defaults.find(head)) mark_as_default(parameters.set(head, *usual));
  };
  std::ranges::for_each(request.sweep.keys, start_from_default);
  std::ranges::for_each(moved_keys(request.options), start_from_default);
  for (const auto& [key, value] : request.into_defaults) {
    start_from_default(key);
    parameters.set_path(key, value);
  }
  return parameters;
}

void move_to_point(const Sweep& sweep, std::size_t point, Setting& parameters) {
  for (std::size_t key = 0; key < sweep.keys.size(); ++key) {
    try {
      parameters.set_path(sweep.keys[key], sweep.value(key, point));
    } catch (const InputError& error) {
      throw InputError("sweep." + sweep.keys[key], error.what());
    }
  }
}

/// The sweep, with each logarithmic range rounded if the model reads that parameter as a whole number.
Sweep fitted_to_model(Sweep sweep, const ModelSource& model, Setting parameters) {
  if (sweep.logarithmic.empty()) return sweep;
  move_to_point(sweep, 0, parameters);
  const Setting as_read = model.bind(parameters).parameters;
  for (std::size_t key = 0; key < sweep.keys.size(); ++key) {
    bool found = false;
    const bool whole = as_read.follow(sweep.keys[key], found).type == Setting::Type::integer && found;
    std::vector<Setting>& values = sweep.values[key];
    const bool fractions = std::ranges::any_of(values, [](const Setting& x) { return x.real != std::round(x.real); });
    if (whole && fractions && std::ranges::count(sweep.logarithmic, sweep.keys[key]) > 0)
      values = rounded_to_whole(values);
  }
  return sweep;
}

BoundModel bind_ladder(const ModelSource& model, Setting parameters, const Tempering& tempering) {
  const std::string key = "tempering." + tempering.parameter;
  std::vector<BoundModel> rungs;
  try {
    for (const double value : tempering.values) {
      parameters.set_path(tempering.parameter, Setting::of(value));
      rungs.push_back(model.bind(parameters));
    }
  } catch (const InputError& error) {
    const std::string own = "parameters." + tempering.parameter;
    if (error.key() != own) throw;
    throw InputError(key, std::string(error.what()).substr(own.size() + 2));
  }
  BoundModel ladder = rungs.front();
  ladder.rungs = std::move(rungs);
  return ladder;
}

}  // namespace

ModelSource source_of(const EmbeddedModel& model) {
  const std::string name = snake_case(type_name(model.signature));
  // "formula" would be taken for a config's formulas.
  return {.name = name.empty() || is_formula(name) ? "model" : name,
          .source = "",
          .bind = [make = model.make](const Setting& given) { return bind_model(make(), &given); },
          .embedded = true};
}

Planner plan_points(const ModelSource& model, const Request& request,
                    const std::function<void(const BoundModel&)>& each) {
  Setting parameters = starting_parameters(model, request);
  const Sweep sweep = fitted_to_model(request.sweep, model, parameters);
  Planner planner(request.options, sweep);
  planner.plan.model = model.name;
  planner.plan.source = model.source;
  planner.wants_fingerprint = model.embedded || planner.plan.portable();
  PreparedDigest digest;
  for (std::size_t point = 0; point < sweep.size(); ++point) {
    move_to_point(sweep, point, parameters);
    const BoundModel bound =
        tempers(request.options) ? bind_ladder(model, parameters, request.options.tempering) : model.bind(parameters);
    planner.add(bound);
    if (planner.plan.portable()) digest.add(bound, planner.plan.quasi());
    if (each) each(bound);
  }
  planner.plan.prepared_digest = digest.value();
  planner.plan.hidden_bytes = digest.hidden_bytes();
  if (!has_legs(request.options)) return planner;
  planner.bind_again = [bind = model.bind, sweep, parameters](std::size_t point, const std::optional<Move>& move) {
    Setting moved = parameters;
    move_to_point(sweep, point, moved);
    if (move) moved.set_path(move->key, move->value);
    return bind(moved);
  };
  return planner;
}

}  // namespace mc::detail
