#include <utility>

#include "../format/text_output.hpp"
#include "charts.hpp"

namespace mc::detail {
namespace {

constexpr std::size_t most_bars = 12;

/// Of many inputs, those with the greatest totals.
Chart index_bars(const std::string& name, std::vector<Estimate::Indices> indices) {
  Chart chart{.style = Chart::Style::boxes,
              .title = "sensitivity indices of " + name,
              .x_label = "",
              .y_label = "share of the variance",
              .curves = {{"first order", {}}, {"total", {}}}};
  if (indices.size() > most_bars) {
    indices = by_total(std::move(indices));
    indices.resize(most_bars);
    chart.title += ", for the inputs that matter most";
  }
  constexpr double width = 0.4;
  for (const Estimate::Indices& each : indices) {
    const auto middle = static_cast<double>(chart.ticks.size());
    const auto add_bar = [&](Curve& curve, double left, const Estimate::Value& index) {
      curve.rows.push_back(row_at(left + width / 2, index));
      curve.rows.back().insert(curve.rows.back().end(), {left, left + width});
    };
    add_bar(chart.curves[0], middle - width, each.first);
    add_bar(chart.curves[1], middle, each.total);
    chart.ticks.push_back(each.input);
  }
  return chart;
}

Chart level_chart(const Plan& plan, const std::string& name, const Estimate& e) {
  Chart chart{.style = Chart::Style::band,
              .title = name + " by level",
              .x_label = plan.options.extrapolate.parameter,
              .y_label = name,
              .curves = {{"at each level", {}}, {"the limit", {}}},
              .log_x = true};
  for (const Estimate::Level& level : e.levels) {
    const auto steps = static_cast<double>(level.steps);
    chart.curves[0].rows.push_back(row_at(steps, level.value));
    chart.curves[1].rows.push_back(row_at(steps, {e.mean, e.error}));
  }
  return chart;
}

Chart derivative_along_axis(const Output& output, const std::string& key) {
  const std::vector<double> xs = binned(output) ? output.axes[0].centres().values : output.axes[0].values;
  Curve curve;
  for (std::size_t i = 0; i < xs.size(); ++i)
    curve.rows.push_back(row_at(xs[i], output.elements[i].derivatives.at(key)));
  return {Chart::Style::band, output.name + " by " + key, output.axes[0].name, "derivative", {curve}};
}

}  // namespace

std::vector<Chart> dependence_charts(const Plan& plan, const Result& result) {
  std::vector<Chart> charts;
  for (const Output& output : result.outputs) {
    const Estimate& last = output.elements.back();
    if (output.axes.size() == 1) {
      for (const auto& [key, value] : last.derivatives) charts.push_back(derivative_along_axis(output, key));
    }
    if (binned(output)) continue;
    const std::string name = element_name(output, output.elements.size() - 1);
    if (!last.sensitivity.empty()) charts.push_back(index_bars(name, last.sensitivity));
    if (!last.levels.empty()) charts.push_back(level_chart(plan, name, last));
  }
  return charts;
}

}  // namespace mc::detail
