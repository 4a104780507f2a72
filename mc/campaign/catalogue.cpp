#include "catalogue.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "../compile/model_compiler.hpp"
#include "../formula/network_translation.hpp"
#include "../formula/translation.hpp"
#include "../model/declarations.hpp"
#include "../settings/names.hpp"
#include "../system/text_file.hpp"

namespace mc::detail {
namespace {

/// Lays a translation's tables and numbers out as its generated sampler has them.
template <class Real>
void prepare_formula(const Translation& translation, Setup& setup, void* sampler) {
  auto* at = static_cast<char*>(sampler);
  const auto append = [&](const auto& member) {
    store_sampler(setup, member, at);
    at += sizeof member;
  };
  for (const auto& table : translation.tables) append(setup.array(std::vector<Real>(table->begin(), table->end())));
  for (const FormulaTally& tally : translation.tallies) {
    const Tally<1> bins = setup.tally(tally.name, tally.help, tally.axis);
    append(tally.density ? setup.per_size(bins) : bins);
  }
  for (const auto& [name, text] : translation.derived) setup.derived(name, text, text);
  for (const double number : translation.numbers) append(static_cast<Real>(number));
  for (const auto& [name, mean] : translation.controls) setup.control(name, mean);
  setup.draws_per_sample(translation.draws);
}

std::function<BoundModel(const Setting&)> formula_binder(const ModelCompiler& compiler, const Config& config) {
  struct Caches {
    InputCache inputs;
    std::map<std::string, const KernelTable*> kernels;
  };
  return [compiler, single = config.single, options = config.options,
          caches = std::make_shared<Caches>()](const Setting& parameters) {
    Translation translation = translate(parameters, single, caches->inputs);
    const KernelTable*& kernels = caches->kernels[translation.sampler.code];
    if (kernels == nullptr) {
      std::vector<std::string> returned;
      for (const auto& [name, text] : translation.outputs) returned.push_back(name);
      kernels = &compiler.load(translation.sampler, held_index_columns(options, translation.inputs, returned));
    }
    BoundModel bound{.instance = {.kernels = kernels, .describe = {}, .prepare = {}},
                     .parameters = parameters,
                     .summary = "",
                     .outputs = {},
                     .traits = translation.traits};
    bound.draw_names = translation.draw_names;
    bound.inputs = translation.inputs;
    for (const auto& [name, text] : translation.outputs) bound.outputs.push_back({name, text});
    translation.sampler = {};
    bound.instance.prepare = [single, own = std::make_shared<Translation>(std::move(translation))](Setup& setup,
                                                                                                   void* sampler) {
      const auto prepare = single ? prepare_formula<float> : prepare_formula<double>;
      prepare(*own, setup, sampler);
    };
    return bound;
  };
}

Network network_of(const BoundModel& model) {
  Declarations unused({}, false);
  Setup setup(unused);
  return model.instance.network(setup);
}

/// Puts a compiled sampler in the interpreter's place, or throws and leaves the planner as it was. The plan stays the
/// interpreter's, so results from the two resume and merge with each other.
void compile_networks(const std::vector<Network>& networks, Planner& planner) {
  Job& job = planner.job;
  const bool single = planner.plan.single;
  const Arithmetic arithmetic = planner.plan.options.arithmetic;
  const GeneratedSampler sampler = translate_network(networks.front(), single, arithmetic).sampler;
  std::vector<Point> points = job.points;
  for (std::size_t i = 0; i < points.size(); ++i) {
    NetworkTranslation translation = translate_network(networks[i], single, arithmetic);
    if (translation.sampler.code != sampler.code) throw Error("the sweep changes its equations or formulas");
    points[i].sampler = std::move(translation.bytes);
  }
  const ModelCompiler compiler(ModelCompiler::Source::generated, planner.plan.options, false);
  if (!compiler.why_cpu().empty()) throw Error(compiler.why_cpu());
  job.kernels = &compiler.load(sampler);
  job.points = std::move(points);
  job.gpu_needs_scratch = false;
  planner.substitute = [code = sampler.code, single, arithmetic](const BoundModel& model) {
    NetworkTranslation translation = translate_network(network_of(model), single, arithmetic);
    if (translation.sampler.code != code) throw InputError("the network then has other equations or formulas");
    return std::move(translation.bytes);
  };
}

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

FoundModel formula_model(const Config& config, bool traced) {
  const ModelCompiler compiler(ModelCompiler::Source::generated, config.options, traced);
  return {
      {.name = formula_model_name, .source = "", .bind = formula_binder(compiler, config)}, false, compiler.why_cpu()};
}

FoundModel model_file(const Config& config, bool traced) {
  const ModelCompiler compiler(ModelCompiler::Source::file, config.options, traced);
  const auto path = resolve_path(config.source.path.parent_path(), config.model, "model");
  const LoadedModel loaded = compiler.load_file(path, config.single);
  const auto bind = [make = loaded.make](const Setting& given) { return bind_model(make(), &given); };
  return FoundModel::compiled_at_run_time({.name = config.model, .source = loaded.source, .bind = bind},
                                          compiler.why_cpu());
}

/// Columns of one file look like rows that belong together, but each input is drawn by itself.
void warn_of_columns_apart(const Setting& written, Plan& plan) {
  const Setting* inputs = written.find("inputs");
  if (!is_formula(plan.model) || inputs == nullptr || written.find("correlations") != nullptr) return;
  std::map<std::filesystem::path, std::vector<std::string>> inputs_by_file;
  for (const Setting& input : inputs->items) {
    const Setting* values = input.find("values");
    const Setting* file = values != nullptr ? values->find("file") : nullptr;
    if (file != nullptr && input.find("row") == nullptr)
      inputs_by_file[std::filesystem::path(file->text).lexically_normal()].push_back(input.key);
  }
  for (const auto& [file, names] : inputs_by_file) {
    if (names.size() < 2) continue;
    plan.warnings.push_back(
        {codes::columns_apart,
         fmt::format("the inputs {} are columns of {}, and are drawn apart, each from a row of its own; any "
                     "tie between them is lost unless they share a `row`, or [correlations] gives it",
                     fmt::join(names, ", "), file.string())});
  }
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
