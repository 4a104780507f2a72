#include "input_tables.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "inputs.hpp"

namespace mc::detail {
namespace {

/// The standard deviation of values that have these weights.
double sd_of(const std::vector<double>& values, const std::vector<double>& weights) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  double mean = 0, variance = 0;
  for (std::size_t i = 0; i < values.size(); ++i) mean += weights[i] / total * values[i];
  for (std::size_t i = 0; i < values.size(); ++i)
    variance += weights[i] / total * ((values[i] - mean) * (values[i] - mean));
  return std::sqrt(variance);
}

/// The standard normal's tails and density at each knot of a table.
struct NormalKnots {
  NormalKnots() {
    for (int knot = 0; knot < table_knots; ++knot) {
      const double z = static_cast<double>(knot) / knots_a_unit - table_reach;
      tails.push_back(normal_tails(z));
      densities.push_back(normal_density(z));
    }
  }

  std::vector<Tails> tails;
  std::vector<double> densities;
};

}  // namespace

InputDistribution with_sd(double sd, InputDistribution input) {
  input.sd = sd;
  return input;
}

InputDistribution tabulated_input(double offset, double scale, const std::function<double(Tails)>& quantile,
                                  const std::function<double(double)>& density) {
  InputDistribution input{InputDistribution::Draw::normal, "{a} + {b} * interpolate({t}, {x})", {offset, scale}};
  static const NormalKnots knots;
  std::vector<double> values;
  for (int knot = 0; knot < table_knots; ++knot) {
    // Values and slopes must fit in a float. dx/dz is the normal's density over the input's, here for one knot's step.
    const double x = std::clamp(quantile(knots.tails[knot]), -1e36, 1e36);
    const double slope = knots.densities[knot] / density(x) / knots_a_unit;
    input.table.insert(input.table.end(), {x, slope < 1e36 ? slope : 0});
    values.push_back(x);
  }
  return with_sd(scale * sd_of(values, knots.densities), std::move(input));
}

InputDistribution stepped_input(const std::vector<double>& values, const std::vector<double>& weights) {
  std::vector<std::size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return values[i]; });
  // The weight of each value and all above it is summed from the top, so that the upper tail keeps its digits.
  std::vector<double> above(values.size() + 1);
  for (std::size_t i = values.size(); i-- > 0;) above[i] = above[i + 1] + weights[order[i]];
  InputDistribution input{InputDistribution::Draw::normal, "look_up({t}, {x})"};
  double below = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (below < above[0] / 2) input.usual_count = values[order[i]];
    below += weights[order[i]];
    input.table.insert(input.table.end(), {values[order[i]], normal_at({below / above[0], above[i + 1] / above[0]})});
  }
  return with_sd(sd_of(values, weights), std::move(input));
}

InputDistribution equal_rows(const std::vector<double>& values) {
  return with_sd(sd_of(values, std::vector<double>(values.size(), 1)),
                 {.draw = InputDistribution::Draw::row, .code = "at_row({t}, {x})", .table = values});
}

}  // namespace mc::detail
