#include "derivatives.hpp"

#include <algorithm>
#include <array>

#include "../doubts/doubts.hpp"
#include "../stats/replicates.hpp"

namespace mc::detail {
namespace {

double largest_weight(const Terms& terms) {
  double largest = 0;
  for (const Term& term : terms) largest = std::max(largest, std::abs(term.weight));
  return largest;
}

}  // namespace

// Lagrange's polynomial for offset x is the product of (t - y) / (x - y) over the others. Only its terms up to t^2
// count.
std::vector<double> difference_weights(const std::vector<int>& offsets, int order) {
  std::vector<double> weights;
  for (const int x : offsets) {
    std::array<double, 3> terms{1, 0, 0};
    for (const int y : offsets) {
      if (y == x) continue;
      terms = {-y * terms[0] / (x - y), (terms[0] - y * terms[1]) / (x - y), (terms[1] - y * terms[2]) / (x - y)};
    }
    weights.push_back(order == 1 ? terms[1] : 2 * terms[2]);
  }
  return weights;
}

std::vector<u32> values_behind(const Plan& plan, const OutputInfo& info, std::size_t element) {
  if (info.kind == Output::Kind::value) return {low_half(info.first + element)};
  std::vector<u32> values;
  if (info.kind == Output::Kind::tally) return values;
  for (const DerivedFormula::Input& input : parse_derived(plan.outputs, plan.parameters, info).inputs) {
    if (input.kind == DerivedFormula::Input::Kind::value) values.push_back(plan.outputs[input.output].first);
  }
  return values;
}

bool outgrew_pilot(const PointSums& sums, u32 value) {
  const std::vector<double>& ranges = sums.plan.legs.ranges;
  return !ranges.empty() && sums.columns.range(value) > 10 * ranges[sums.point * sums.plan.values + value];
}

Width width_for(const Plan& plan, const Bump& bump, const OutputInfo& info, std::size_t element) {
  const bool of_tallies =
      info.kind == Output::Kind::tally ||
      (info.kind == Output::Kind::derived && parse_derived(plan.outputs, plan.parameters, info).uses_tallies());
  const auto jumps = [&](u32 value) { return std::ranges::binary_search(bump.jumping, value); };
  return of_tallies || std::ranges::any_of(values_behind(plan, info, element), jumps) ? Width::wide : Width::narrow;
}

std::vector<int> orders_of(const Options& options, const std::string& key) {
  std::vector<int> orders;
  if (std::ranges::count(options.derivatives.parameters, key) > 0) orders.push_back(1);
  if (std::ranges::count(options.derivatives.second, key) > 0) orders.push_back(2);
  return orders;
}

Terms Differentiator::terms(std::size_t parameter, Width width, int order, int stretch) const {
  const Legs& legs = sums_.plan.legs;
  const Bump& bump = legs.bump(sums_.point, parameter);
  const std::vector<int> all = bump.offsets(width);
  std::vector<int> offsets{0};
  Terms formula{{0, 0}};
  const std::size_t count = width == Width::narrow ? 2 : 4;
  for (std::size_t i = 0; i < count; ++i) {
    offsets.push_back(stretch * all[i]);
    formula.push_back({legs.first_leg(parameter, width) + (std::ranges::find(all, offsets.back()) - all.begin()), 0});
  }
  const std::vector<double> weights = difference_weights(offsets, order);
  for (std::size_t i = 0; i < formula.size(); ++i)
    formula[i].weight = weights[i] / portable::pow(bump.step(width, sums_.plan.single), order);
  return formula;
}

/// Each leg rounds its parameter, and what it works out from that, in the same way for all its samples.
double Differentiator::rounding(std::size_t element, std::size_t parameter, const Terms& formula, double slope) {
  const double by_parameter = slope * sums_.plan.legs.bump(sums_.point, parameter).scale;
  const double size = std::abs(series_.at(element, 0).mean) + std::abs(by_parameter);
  return (sums_.plan.single ? 0x1p-22 : 0x1p-50) * size * largest_weight(formula);
}

// The formula's own error is at most about h^2 / 3 times the third derivative. That is taken as the larger of the
// second squared over the first, as for an exponential, and the first over the square of a length on which the mean is
// smooth.
Biased Differentiator::by_narrow_bump(std::size_t element, std::size_t parameter) {
  const Bump& bump = sums_.plan.legs.bump(sums_.point, parameter);
  const double step = bump.step(Width::narrow, sums_.plan.single);
  const Terms formula = terms(parameter, Width::narrow, 1);
  const Series series = series_.change(element, formula);
  const Batches& batches = series_.batches();
  const double slope = std::abs(series.mean);
  // A change may be lost in the rounding altogether.
  if (slope == 0 && batches.error(series) == 0) return {{0, rounding(element, parameter, formula, 0)}};

  const double bend = std::abs(step * series_.change(element, terms(parameter, Width::narrow, 2)).mean);
  const double length = 25 * bump.step(Width::wide, sums_.plan.single);
  const double truncation =
      std::max(bend < slope ? bend * bend / slope : bend, slope * portable::pow(step / length, 2)) / 3;
  const double bias = portable::hypot(truncation, rounding(element, parameter, formula, slope));
  // Where an output has a kink, its slope jumps.
  const double error = widened_error(sums_, batches, series, 2 * slope);
  return {
      {series.mean, portable::hypot(error, bias)}, bias, 0, examine_combination(sums_, batches, series, "derivative")};
}

// The same formula at twice the step has 16 times the bias if the mean is smooth, and twice if its slope has a kink. So
// most of the change between the two is taken for the bias, less what chance explains.
Biased Differentiator::by_wide_bump(std::size_t element, std::size_t parameter, int order) {
  constexpr double share_of_change = 0.6;
  const Terms formula = terms(parameter, Width::wide, order);
  const Series series = series_.change(element, formula);
  Series change = series_.change(element, terms(parameter, Width::wide, order, /*stretch=*/2));
  change.add(series, -1);
  const Batches& batches = series_.batches();
  const double noise = batches.error(change);
  const bool identical = series.mean == 0 && batches.error(series) == 0 && noise == 0;

  const bool is_value = info_.kind == Output::Kind::value;
  const u32 column = low_half(info_.first + element);
  const double weight = largest_weight(formula);
  const Bump& bump = sums_.plan.legs.bump(sums_.point, parameter);
  const bool jumps = is_value && width_for(sums_.plan, bump, info_, element) == Width::wide;
  double error = widened_error(sums_, batches, series, jumps ? weight * value_leap(sums_, column) : 0);
  // Where no sample has jumped yet, three could have.
  if (jumps && identical) error = std::max(error, 1.5 * weight * sums_.columns.range(column) / batches.total());

  const double slope = order == 1 ? series.mean : series_.change(element, terms(parameter, Width::wide, 1)).mean;
  const double truncation = share_of_change * std::sqrt(std::max(0.0, change.mean * change.mean - noise * noise));
  const double bias = portable::hypot(truncation, rounding(element, parameter, formula, slope));
  return {{series.mean, portable::hypot(error, bias)},
          bias,
          share_of_change * (std::abs(change.mean) - 3 * noise),
          identical ? Doubts() : examine_combination(sums_, batches, series, "derivative")};
}

Biased Differentiator::derivative(std::size_t element, std::size_t parameter, int order) {
  const Legs& legs = sums_.plan.legs;
  const bool narrow = order == 1 && legs.varied[parameter].narrow &&
                      width_for(sums_.plan, legs.bump(sums_.point, parameter), info_, element) == Width::narrow;
  Biased found = narrow || !legs.varied[parameter].wide ? by_narrow_bump(element, parameter)
                                                        : by_wide_bump(element, parameter, order);
  for (const u32 value : values_behind(sums_.plan, info_, element)) {
    if (narrow && outgrew_pilot(sums_, value)) found.doubts = {unseen_jump()};
    if (std::ranges::binary_search(legs.bump(sums_.point, parameter).bending, value)) found.doubts = {no_slope()};
  }
  return found;
}

}  // namespace mc::detail
