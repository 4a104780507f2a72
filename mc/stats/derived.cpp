#include "derived.hpp"

namespace mc::detail {

ParsedFormula parse_derived(const Plan& plan, std::size_t point, const OutputInfo& output) {
  std::vector<std::string> names;
  for (const OutputInfo& other : plan.outputs) {
    names.push_back(other.kind == Output::Kind::value && other.axes.empty() ? other.name : "(" + other.name + ")");
  }
  NamedNumbers constants;
  for (const Setting& parameter : plan.parameters_at(point).items) {
    if (parameter.is_number()) constants.emplace_back(parameter.key, parameter.number());
  }
  return parse_formula(output.formula, "derived." + output.name, names, constants);
}

// Leaving out batch b moves each mean m to m - w (m_b - m), where w = n_b / (n - n_b). The formula's deviation in that
// batch is then (f(all) - f(without b)) / w, which for a linear formula is just its own m_b - m.
Series jackknife(const ParsedFormula& formula, const std::vector<const Series*>& inputs, const Batches& batches) {
  const auto without = [&](std::size_t batch, double weight) {
    std::vector<double> means;
    means.reserve(inputs.size());
    for (const Series* input : inputs)
      means.push_back(input != nullptr ? input->mean - weight * input->deviations[batch] : 0);
    return formula.evaluate(means);
  };
  Series series{without(0, 0), std::vector<double>(batches.size())};
  if (batches.degrees() < 1) return series;
  double centre = 0;
  for (std::size_t batch = 0; batch < batches.size(); ++batch) {
    if (batches.count(batch) == 0) continue;
    const double weight = batches.count(batch) / (batches.total() - batches.count(batch));
    series.deviations[batch] = (series.mean - without(batch, weight)) / weight;
    centre += batches.count(batch) / batches.total() * series.deviations[batch];
  }
  for (std::size_t batch = 0; batch < batches.size(); ++batch)
    series.deviations[batch] -= batches.count(batch) > 0 ? centre : 0;
  return series;
}

}  // namespace mc::detail
