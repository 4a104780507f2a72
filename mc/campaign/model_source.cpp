#include "model_source.hpp"

#include <algorithm>
#include <cstring>

#include "../compile/model_compiler.hpp"
#include "../formula/translation.hpp"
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
    Translation translation = translate(parameters, caches->inputs);
    const KernelTable*& kernels = caches->kernels[translation.code];
    if (kernels == nullptr) kernels = compiler.load(translation.code).make().kernels;
    BoundModel bound{{kernels, {}, {}}, parameters, "", {}};
    for (const auto& [name, text] : translation.outputs) bound.outputs.push_back({name, text});
    translation.code = {};
    bound.instance.prepare = [single, own = std::make_shared<Translation>(std::move(translation))](Setup& setup,
                                                                                                   void* sampler) {
      single ? prepare_formula<float>(*own, setup, sampler) : prepare_formula<double>(*own, setup, sampler);
    };
    return bound;
  };
}

}  // namespace

ModelSource find_model(const Program& program, const Config& config, bool traced) {
  const bool single = config.single;
  std::vector<std::string> names;
  for (const NamedModel& model : program.models) {
    if (lower_case(model.name) == lower_case(config.model)) {
      return {model.name, "",
              [make = model.factory, single](const Setting& given) { return bind_model(make(single), &given); }, ""};
    }
    names.push_back(model.name);
  }
  names.emplace_back("formula");
  const bool formula = lower_case(config.model) == "formula";
  if (!formula && config.model.find_first_of("./\\") == std::string::npos)
    throw InputError("model", unknown_name("model", config.model, names));

  const ModelCompiler compiler(program.headers, config.options, single, traced);
  if (formula) return {"formula", "", formula_binder(compiler, single), compiler.why_cpu()};
  const auto path = resolve_path(config.path.parent_path(), config.model, "model");
  const LoadedModel loaded = compiler.load_file(path);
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
  for (std::size_t point = 0; point < sweep.size(); ++point) {
    for (std::size_t key = 0; key < sweep.keys.size(); ++key) {
      try {
        parameters.set_path(sweep.keys[key], sweep.value(key, point));
      } catch (const InputError& error) {
        throw InputError("sweep." + sweep.keys[key], error.what());
      }
    }
    planner.add(model.bind(parameters));
  }
  return planner;
}

}  // namespace mc::detail
