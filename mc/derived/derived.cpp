#include "derived.hpp"

#include <algorithm>

#include "../stats/means.hpp"
#include "../stats/replicates.hpp"
#include "tally_measures.hpp"

namespace mc::detail {

// Leaving out batch b moves each mean m to m - w (m_b - m), where w = n_b / (n - n_b). The formula's deviation in that
// batch is then (f(all) - f(without b)) / w, which for a linear formula is just its own m_b - m.
Series jackknife(const std::function<double(const std::vector<double>&)>& formula, const std::vector<Series>& inputs,
                 const Batches& batches) {
  const auto without = [&](std::size_t batch, double weight) {
    std::vector<double> means;
    means.reserve(inputs.size());
    for (const Series& input : inputs)
      means.push_back(input.mean - (weight > 0 ? weight * input.deviations[batch] : 0));
    return formula(means);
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

DerivedOutput::DerivedOutput(const PointSums& sums, const OutputInfo& info)
    : outputs(on_rung(sums.plan.outputs, info.rung)),
      formula(parse_derived(outputs, sums.plan.parameters_on_rung(sums.point, info.rung), info)),
      batches(formula.uses_tallies() ? sums.attempts : sums.batches),
      sums_(sums) {
  using enum DerivedFormula::Input::Kind;
  for (const auto& [kind, number, p] : formula.inputs) {
    const OutputInfo& output = outputs[number];
    Series& input = inputs.emplace_back();
    if (kind == value) input = value_series(sums, output.first);
    if (kind == sum) input = tally_sum(sums, output);
    if (kind == quantile) input = tally_quantile(sums, output, p).value;
    sizes_.push_back(kind == bin ? sums.plan.bin_sizes(sums.point, output) : std::vector<double>());
    double& leap = leaps_.emplace_back();
    if (kind == value && covers_jumps(sums)) leap = value_leap(sums, output.first);
    if ((kind == bin || kind == sum) && covers_jumps(sums)) leap = 2 * std::abs(tally_sum(sums, output).mean);
    // A shard may have so few chains that its values are in blocks, which do not pair with the tallies' batches.
    if (kind == value && sums.chains && formula.uses_tallies() && sums.partial.counts != sums.partial.attempts)
      input.deviations.assign(batches.size(), not_a_number);
  }
  move_to(0);
}

void DerivedOutput::move_to(std::size_t element) {
  element_ = element;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (formula.inputs[i].kind != DerivedFormula::Input::Kind::bin) continue;
    const u32 first = outputs[formula.inputs[i].output].first;
    inputs[i] = tally_series(sums_.partial, batches, sums_.job, low_half(first + element));
    if (!sizes_[i].empty()) inputs[i].divide(sizes_[i][element]);
  }
}

double DerivedOutput::moved(const std::function<double(std::size_t)>& shift) const {
  std::vector<double> means(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) means[i] = inputs[i].mean + shift(i);
  return formula.program.evaluate(means);
}

double DerivedOutput::spread_by(const std::function<double(std::size_t)>& shift) const {
  double squares = 0;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const double own = shift(i);
    if (own == 0) continue;
    const auto at = [&](double offset) { return moved([&](std::size_t other) { return other == i ? offset : 0; }); };
    squares += portable::pow(at(own) - at(0), 2);
  }
  return std::sqrt(squares);
}

Series DerivedOutput::series() const {
  Series series =
      jackknife([&](const std::vector<double>& means) { return formula.program.evaluate(means); }, inputs, batches);
  series.unseen = spread_by([&](std::size_t i) { return inputs[i].unseen; });
  return series;
}

/// What an input's error is raised by, in squares, to cover a jump that Sobol points may hide.
double DerivedOutput::jump_allowance(std::size_t input) const {
  const double leap = leaps_[input] / (sizes_[input].empty() ? 1 : sizes_[input][element_]);
  const double plain = batches.error(inputs[input]), raised = covering_error(sums_, inputs[input], plain, leap);
  return std::sqrt(raised * raised - plain * plain);
}

Estimate DerivedOutput::estimate() const {
  const Series own = series();
  double error = batches.full_error(own);
  if (covers_jumps(sums_)) error = portable::hypot(error, spread_by([&](std::size_t i) { return jump_allowance(i); }));
  Estimate estimate;
  set_interval(estimate, own.mean, error, student_bound(batches.degrees()));
  return estimate;
}

}  // namespace mc::detail
