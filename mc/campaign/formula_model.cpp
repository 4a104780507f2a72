#include "formula_model.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "../compile/model_compiler.hpp"
#include "../formula/translation.hpp"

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

}  // namespace

FoundModel formula_model(const Config& config, bool traced) {
  const ModelCompiler compiler(ModelCompiler::Source::generated, config.options, traced);
  return {
      {.name = formula_model_name, .source = "", .bind = formula_binder(compiler, config)}, false, compiler.why_cpu()};
}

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

}  // namespace mc::detail
