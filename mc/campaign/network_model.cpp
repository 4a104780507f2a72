#include "network_model.hpp"

#include "../compile/model_compiler.hpp"
#include "../formula/network_translation.hpp"
#include "../model/declarations.hpp"

namespace mc::detail {

Network network_of(const BoundModel& model) {
  Declarations unused({}, false);
  Setup setup(unused);
  return model.instance.network(setup);
}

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

}  // namespace mc::detail
