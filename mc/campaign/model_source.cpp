#include "model_source.hpp"

#include <algorithm>
#include <cstring>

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
    std::memcpy(at, &member, sizeof member);
    at += sizeof member;
  };
  for (const auto& input : translation.tables)
    append(setup.array(std::vector<Real>(input->table.begin(), input->table.end())));
  for (const double number : translation.numbers) append(static_cast<Real>(number));
  for (const auto& [name, mean] : translation.controls) setup.control(name, mean);
  setup.draws_per_sample(static_cast<double>(translation.draws));
}

std::function<BoundModel(const Setting&)> formula_binder(const ModelCompiler& compiler, bool single) {
  struct Caches {
    InputCache inputs;
    std::map<std::string, const KernelTable*> kernels;
  };
  return [compiler, single, caches = std::make_shared<Caches>()](const Setting& parameters) {
    Translation translation = translate(parameters, single, caches->inputs);
    const KernelTable*& kernels = caches->kernels[translation.sampler.code];
    if (kernels == nullptr) kernels = &compiler.load(translation.sampler);
    BoundModel bound{{kernels, {}, {}}, parameters, "", {}};
    for (const auto& [name, text] : translation.outputs) bound.outputs.push_back({name, text});
    translation.sampler = {};
    bound.instance.prepare = [single, own = std::make_shared<Translation>(std::move(translation))](Setup& setup,
                                                                                                   void* sampler) {
      single ? prepare_formula<float>(*own, setup, sampler) : prepare_formula<double>(*own, setup, sampler);
    };
    return bound;
  };
}

/// Puts a compiled sampler in the interpreter's place, if it can. The plan stays the interpreter's, so results from the
/// two resume and merge with each other.
void compile_networks(const std::vector<Network>& networks, const std::filesystem::path& headers, Planner& planner) {
  Job& job = planner.job;
  try {
    const GeneratedSampler sampler = translate_network(networks.front(), planner.plan.single).sampler;
    std::vector<Point> points = job.points;
    for (std::size_t i = 0; i < points.size(); ++i) {
      NetworkTranslation translation = translate_network(networks[i], planner.plan.single);
      if (translation.sampler.code != sampler.code) throw Error("the sweep changes its equations or formulas");
      points[i].sampler = std::move(translation.bytes);
    }
    const ModelCompiler compiler(ModelCompiler::Source::generated, headers, planner.plan.options, false);
    if (!compiler.why_cpu().empty()) throw Error(compiler.why_cpu());
    job.kernels = &compiler.load(sampler);
    job.points = std::move(points);
    job.gpu_needs_scratch = false;
  } catch (const std::runtime_error& obstacle) {
    planner.why_interpreted = obstacle.what();
  }
}

}  // namespace

ModelSource find_model(const Program& program, const Config& config, bool traced) {
  const bool single = config.single;
  std::vector<std::string> names;
  for (const NamedModel& model : program.models) {
    if (lower_case(model.name) == lower_case(config.model)) {
      return {model.name, "",
              [make = model.factory, single](const Setting& given) { return bind_model(make(single), &given); }, "",
              traced ? "" : program.headers};
    }
    names.push_back(model.name);
  }
  names.emplace_back("formula");
  const bool formula = lower_case(config.model) == "formula";
  if (!formula && config.model.find_first_of("./\\") == std::string::npos)
    throw InputError("model", unknown_name("model", config.model, names));

  using Source = ModelCompiler::Source;
  const ModelCompiler compiler(formula ? Source::generated : Source::file, program.headers, config.options, traced);
  if (formula) return {"formula", "", formula_binder(compiler, single), compiler.why_cpu()};
  const auto path = resolve_path(config.path.parent_path(), config.model, "model");
  const LoadedModel loaded = compiler.load_file(path, single);
  return {std::filesystem::canonical(path), loaded.source,
          [make = loaded.make](const Setting& given) { return bind_model(make(), &given); }, compiler.why_cpu()};
}

Planner plan_points(const ModelSource& model, const Config& config) {
  const Sweep& sweep = config.sweep;
  Setting parameters = config.parameters;
  // A path into a parameter that the config leaves out starts from its default.
  const auto start_from_default = [&](const std::string& key) {
    const std::string head = key.substr(0, key.find_first_of(".["));
    if (head == key || parameters.find(head) != nullptr || model.name == "formula") return;
    const Setting defaults = model.bind({}).parameters;
    if (const Setting* usual = defaults.find(head)) parameters.set(head, *usual);
  };
  std::ranges::for_each(sweep.keys, start_from_default);
  for (const auto& [key, value] : config.into_defaults) {
    start_from_default(key);
    parameters.set_path(key, value);
  }
  Planner planner(config.options, sweep);
  planner.plan.model = model.name;
  planner.plan.source = model.source;
  std::vector<Network> networks;
  for (std::size_t point = 0; point < sweep.size(); ++point) {
    for (std::size_t key = 0; key < sweep.keys.size(); ++key) {
      try {
        parameters.set_path(sweep.keys[key], sweep.value(key, point));
      } catch (const InputError& error) {
        throw InputError("sweep." + sweep.keys[key], error.what());
      }
    }
    const BoundModel bound = model.bind(parameters);
    planner.add(bound);
    if (!bound.instance.network || model.network_headers.empty()) continue;
    Declarations unused{};
    Setup setup(unused);
    networks.push_back(bound.instance.network(setup));
  }
  if (!networks.empty()) compile_networks(networks, model.network_headers, planner);
  return planner;
}

}  // namespace mc::detail
