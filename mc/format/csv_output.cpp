// Results as CSV: a row for each element of each output at each point.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "../file/output_fields.hpp"
#include "text_output.hpp"

namespace mc::detail {
namespace {

/// Quoted, and where a spreadsheet would take it for a formula, led by an apostrophe.
std::string text_cell(const std::string& text) {
  const std::size_t first = text.find_first_not_of(' ');
  const bool formula = first != std::string::npos && text.find_first_of("=+-@\t\r\n") == first;
  if (!formula && text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  std::string cell = formula ? "\"'" : "\"";
  for (const char c : text) cell += std::string(c == '"' ? 2 : 1, c);
  return cell + '"';
}

std::string number_cell(double value) { return std::isnan(value) ? "" : fmt::format("{}", value); }

constexpr std::array coordinate_headings{"x", "y", "z", "w"};

/// The columns x and y; and z and w only if some output has a third axis, and a fourth.
std::size_t coordinate_columns(const Plan& plan) {
  std::size_t columns = 2;
  for (const OutputInfo& output : plan.outputs) columns = std::max(columns, output.axes.size());
  return columns;
}

/// Each is an array's coordinate, or the centre of a bin.
std::string coordinates(const Output& output, std::size_t element, std::size_t columns) {
  std::vector<std::string> cells(columns);
  for (std::size_t axis = output.axes.size(); axis-- > 0;) {
    const std::vector<double>& values = output.axes[axis].values;
    const std::size_t step = has_edges(output, axis) ? 1 : 0, size = values.size() - step;
    cells[axis] = number_cell((values[element % size] + values[element % size + step]) / 2);
    element /= size;
  }
  return fmt::format("{}", fmt::join(cells, ","));
}

/// What fell outside a tally's axes, as outputs named like "absorption.depth_over".
std::string outside_rows(const std::string& swept, const OutputInfo& info, const Result& result, const Output& tally,
                         std::size_t axes, std::size_t empty_cells) {
  const std::vector<std::string> names = outside_names(info);
  std::string text;
  for (std::size_t i = 0; i < tally.outside.size(); ++i) {
    const Estimate& e = tally.outside[i];
    const std::string rung = info.tempered ? number_cell(info.axes[0].values[i / names.size()]) : "";
    text += fmt::format("{}{},{}{},{},{},{},{},,{}{}\n", swept, text_cell(info.name + "." + names[i % names.size()]),
                        rung, std::string(axes - 1, ','), number_cell(e.mean), number_cell(e.error), number_cell(e.low),
                        number_cell(e.high), result.samples, std::string(empty_cells, ','));
  }
  return text;
}

/// A column that only some runs have. Its cell is empty where it does not apply.
struct Column {
  std::string heading;
  std::function<std::string(const Estimate&)> cell;
};

void add_dependence_columns(const Plan& plan, std::vector<Column>& columns) {
  using E = const Estimate&;
  const auto add = [&](const std::string& heading, const std::function<Estimate::Value(E)>& get) {
    columns.push_back({heading, [get](E e) { return number_cell(get(e).mean); }});
    columns.push_back({heading + "_stderr", [get](E e) { return number_cell(get(e).error); }});
  };
  for (const std::string& key : plan.options.derivatives.parameters)
    add("derivative_" + key, [key](E e) { return e.derivatives.empty() ? Estimate::Value() : e.derivatives.at(key); });
  for (const std::string& key : plan.options.derivatives.second) {
    add("second_derivative_" + key,
        [key](E e) { return e.second_derivatives.empty() ? Estimate::Value() : e.second_derivatives.at(key); });
  }
  for (std::size_t i = 0; i < plan.groups.size(); ++i) {
    add("first_order_" + plan.groups[i],
        [i](E e) { return e.sensitivity.empty() ? Estimate::Value() : e.sensitivity[i].first; });
    add("total_order_" + plan.groups[i],
        [i](E e) { return e.sensitivity.empty() ? Estimate::Value() : e.sensitivity[i].total; });
  }
  if (extrapolates(plan.options)) columns.push_back({"bias", [](E e) { return number_cell(e.bias); }});
}

/// Those after `samples`. A new one goes at the end.
std::vector<Column> further_columns(const Plan& plan) {
  using E = const Estimate&;
  const Options& options = plan.options;
  std::vector<Column> columns;
  const auto add = [&](std::string heading, const auto& get) {
    columns.push_back({std::move(heading), [get](E e) { return number_cell(get(e)); }});
  };
  for (std::size_t i = 0; i < options.quantiles.size(); ++i)
    add(fmt::format("quantile_{}", options.quantiles[i]),
        [i](E e) { return e.quantiles.empty() ? not_a_number : e.quantiles[i].value; });
  if (options.differences) {
    add("difference", [](E e) { return e.difference.mean; });
    add("difference_stderr", [](E e) { return e.difference.error; });
  }
  if (plan.chain()) add("r_hat", [](E e) { return e.r_hat; });
  for (std::size_t i = 0; i < options.expected_shortfall.size(); ++i) {
    const std::string name = fmt::format("expected_shortfall_{}", options.expected_shortfall[i]);
    add(name, [i](E e) { return e.expected_shortfall.empty() ? not_a_number : e.expected_shortfall[i].value; });
    add(name + "_stderr",
        [i](E e) { return e.expected_shortfall.empty() ? not_a_number : e.expected_shortfall[i].error; });
  }
  if (options.shortest_interval > 0) {
    add("shortest_interval_low", [](E e) { return e.shortest_interval.low; });
    add("shortest_interval_high", [](E e) { return e.shortest_interval.high; });
  }
  columns.push_back({"doubts", [](E e) { return doubts_text(e.doubts); }});
  if (!ranked_output(options).empty()) {
    add("behind_best", [](E e) { return e.standing.behind.mean; });
    add("behind_best_stderr", [](E e) { return e.standing.behind.error; });
    add("may_be_best", [](E e) {
      return std::isnan(e.standing.behind.mean) ? not_a_number : static_cast<double>(e.standing.may_be_best);
    });
  }
  if (plan.weighted) add("effective_samples", [](E e) { return e.effective_samples; });
  add_dependence_columns(plan, columns);
  return columns;
}

}  // namespace

std::string csv_text(const Run& run, const Report& report) {
  const Sweep& sweep = run.plan.sweep;
  const std::vector<Column> further = further_columns(run.plan);
  std::string text;
  for (const std::string& key : sweep.keys) text += text_cell(key) + ",";
  const std::size_t axes = coordinate_columns(run.plan);
  text += "output,";
  for (std::size_t axis = 0; axis < axes; ++axis) text += fmt::format("{},", coordinate_headings.at(axis));
  text += "mean,stderr,mean_ci95_low,mean_ci95_high,sd,samples";
  for (const Column& column : further) text += "," + text_cell(column.heading);
  text += "\n";

  for (std::size_t point = 0; point < report.points.size(); ++point) {
    std::string swept;
    for (std::size_t key = 0; key < sweep.keys.size(); ++key) {
      const Setting& value = sweep.value(key, point);
      swept += (value.is_number() ? value.to_string()
                                  : text_cell(value.type == Setting::Type::text ? value.text : value.to_string())) +
               ",";
    }
    const Result& result = report.points[point];
    for (std::size_t i = 0; i < result.outputs.size(); ++i) {
      for (std::size_t element = 0; element < result.outputs[i].elements.size(); ++element) {
        const Estimate& e = result.outputs[i].elements[element];
        text += swept + text_cell(result.outputs[i].name) + "," + coordinates(result.outputs[i], element, axes);
        for (const double value : {e.mean, e.error, e.low, e.high, std::sqrt(e.variance)})
          text += "," + number_cell(value);
        text += "," + std::to_string(result.samples);
        for (const Column& column : further) text += "," + column.cell(e);
        text += "\n";
      }
      text += outside_rows(swept, run.plan.outputs[i], result, result.outputs[i], axes, further.size());
    }
  }
  return text;
}

}  // namespace mc::detail
