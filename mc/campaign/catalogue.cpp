#include "catalogue.hpp"

#include "../compile/model_compiler.hpp"
#include "../settings/names.hpp"
#include "../system/text_file.hpp"
#include "formula_model.hpp"
#include "network_model.hpp"

namespace mc::detail {
namespace {

FoundModel embedded_model(const EmbeddedModel& model, const Config& config) {
  if (config.single != model.make().kernels->single)
    throw InputError("run.precision", "is fixed when an embedded model is compiled; choose it by the model's Real");
  FoundModel found = FoundModel::compiled_beforehand(source_of(model));
  found.name = config.model;
  return found;
}

FoundModel listed_model(const NamedModel& model, bool single) {
  const auto bind = [make = model.factory, single](const Setting& given) { return bind_model(make(single), &given); };
  return FoundModel::compiled_beforehand({.name = model.name, .source = "", .bind = bind});
}

FoundModel model_file(const Config& config, bool traced) {
  const ModelCompiler compiler(ModelCompiler::Source::file, config.options, traced);
  const auto path = resolve_path(config.source.path.parent_path(), config.model, "model");
  const LoadedModel loaded = compiler.load_file(path, config.single);
  const auto bind = [make = loaded.make](const Setting& given) { return bind_model(make(), &given); };
  return FoundModel::compiled_at_run_time({.name = config.model, .source = loaded.source, .bind = bind},
                                          compiler.why_cpu());
}

}  // namespace

FoundModel find_model(const Catalogue& catalogue, const Config& config, ModelUse use) {
  if (catalogue.embedded) return embedded_model(*catalogue.embedded, config);
  if (catalogue.translated) return catalogue.translated(config, use);
  std::vector<std::string> names;
  for (const NamedModel& model : catalogue.named) {
    if (lower_case(model.name) == lower_case(config.model)) return listed_model(model, config.single);
    names.push_back(model.name);
  }
  if (is_formula(lower_case(config.model))) return formula_model(config, use == ModelUse::trace);
  if (config.model.find_first_of("./\\") != std::string::npos) return model_file(config, use == ModelUse::trace);
  names.emplace_back(formula_model_name);
  throw InputError("model", unknown_name("model", config.model, names) +
                                (catalogue.named.empty() ? ". No list of models was given" : ""));
}

PlannedConfig plan_config(const Catalogue& catalogue, const Config& config, ModelUse use) {
  const FoundModel model = find_model(catalogue, config, use);
  std::vector<Network> networks;
  const auto collect_network = [&](const BoundModel& bound) {
    if (!bound.instance.network || !model.precompiled || use != ModelUse::run || steers_draws(config.options)) return;
    networks.push_back(network_of(bound));
  };
  PlannedConfig planned{plan_points(model, config, collect_network), model.why_cpu, ""};
  warn_of_columns_apart(config.source.written, planned.planner.plan);
  for (const std::string& text : config.data_warnings)
    planned.planner.plan.warnings.push_back({codes::spaced_numbers, text});
  try {
    if (!networks.empty()) compile_networks(networks, planned.planner);
  } catch (const std::runtime_error& obstacle) {
    planned.why_interpreted = obstacle.what();
  }
  return planned;
}

}  // namespace mc::detail
