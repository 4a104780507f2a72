// The tables of derivatives, sensitivity indices and levels. An array shows its last element, and a tally is left out.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "text_output.hpp"

namespace mc::detail {
namespace {

constexpr std::size_t most_outputs_shown = 8, most_inputs_in_a_row = 4;

struct Shown {
  std::string name;
  const Estimate* estimate;
};

std::vector<Shown> shown_estimates(const Result& result) {
  std::vector<Shown> shown;
  for (const Output& output : result.outputs) {
    const Estimate& e = output.elements.back();
    const bool has_any =
        !e.derivatives.empty() || !e.second_derivatives.empty() || !e.sensitivity.empty() || !e.levels.empty();
    if (has_any && !binned(output)) shown.push_back({element_name(output, output.elements.size() - 1), &e});
  }
  return shown;
}

std::string value_text(const Estimate::Value& value) { return with_error(value.mean, value.error); }

/// No index is below 0, so an estimate that is so by chance reads as 0.
std::string index_text(const Estimate::Value& index) {
  const bool by_chance = index.mean <= 0 && index.mean >= -3 * index.error;
  const std::string text = with_error(by_chance ? 0 : 100 * index.mean, 100 * index.error);
  return (by_chance ? "0" + text.substr(text.find(' ')) : text) + " %";
}

std::vector<std::string> derivative_headings(const Plan& plan) {
  const auto& asked = plan.options.derivatives;
  std::vector<std::string> headings;
  headings.reserve(asked.parameters.size() + asked.second.size());
  for (const std::string& key : asked.parameters) headings.push_back("by " + key);
  for (const std::string& key : asked.second) headings.push_back("twice by " + key);
  return headings;
}

std::vector<std::string> derivative_cells(const Plan& plan, const Estimate& e) {
  const auto& asked = plan.options.derivatives;
  std::vector<std::string> cells;
  cells.reserve(asked.parameters.size() + asked.second.size());
  for (const std::string& key : asked.parameters) cells.push_back(value_text(e.derivatives.at(key)));
  for (const std::string& key : asked.second) cells.push_back(value_text(e.second_derivatives.at(key)));
  return cells;
}

TitledRows derivative_table(const Plan& plan, const std::vector<Shown>& shown) {
  TextRows rows{{"derivatives of"}};
  const std::vector<std::string> headings = derivative_headings(plan);
  for (const auto& [name, estimate] : shown) {
    const std::vector<std::string> cells = derivative_cells(plan, *estimate);
    for (std::size_t i = 0; i < cells.size(); ++i) rows.push_back({i == 0 ? name : "", headings[i], cells[i]});
  }
  rows[0].resize(3);
  return {"", rows};
}

/// With inputs it is an uncertainty budget. A contribution is the standard deviation that the input would cause alone.
TitledRows index_table(const Plan& plan, const Shown& shown) {
  const bool budget = !plan.draw_names.empty();
  const double sd = std::sqrt(shown.estimate->variance);
  const auto number = [](double x) { return std::isnan(x) ? "" : fmt::format("{:.4g}", x); };
  TextRows rows{{"draws", "share of the variance", "with its interactions"}};
  if (budget) rows = {{"input", "its sd", "contribution", "share of the variance", "with its interactions"}};
  for (const auto& [input, first, total, own_sd] : by_total(shown.estimate->sensitivity)) {
    auto& row = rows.emplace_back(1, input);
    if (budget)
      row.insert(row.end(), {number(own_sd), fmt::format("{:.3g}", sd * std::sqrt(std::max(first.mean, 0.0)))});
    row.insert(row.end(), {index_text(first), index_text(total)});
  }
  return {
      fmt::format("the {} of {}, whose sd is {:.4g}", budget ? "uncertainty budget" : "sensitivity", shown.name, sd),
      rows};
}

TitledRows level_table(const Plan& plan, const Shown& shown) {
  const Estimate& e = *shown.estimate;
  TextRows rows{{plan.options.extrapolate.parameter, "mean", "change"}};
  for (const auto& [steps, value, change] : e.levels)
    rows.push_back({with_commas(steps), value_text(value), std::isnan(change.mean) ? "" : value_text(change)});
  rows.push_back(
      {"the limit", with_error(e.mean, e.error), fmt::format("its error includes a bias of {:.2g}", e.bias)});
  return {fmt::format("{} by level, extrapolated at order {:g}", shown.name, plan.options.extrapolate.order), rows};
}

std::vector<std::string> swept_cells(const Plan& plan, const Estimate& e) {
  if (differentiates(plan.options)) return derivative_cells(plan, e);
  if (extrapolates(plan.options)) {
    return {fmt::format("{} to {}", e.levels.front().steps, e.levels.back().steps), value_text(e.levels.back().value),
            with_error(e.mean, e.error), fmt::format("{:.2g}", e.bias)};
  }
  std::vector<std::string> cells;
  for (const Estimate::Indices& each : by_total(e.sensitivity)) {
    if (cells.size() < most_inputs_in_a_row) cells.push_back(each.input + " " + index_text(each.total));
  }
  return cells;
}

}  // namespace

std::vector<Estimate::Indices> by_total(std::vector<Estimate::Indices> indices) {
  std::ranges::stable_sort(indices, {},
                           [](const auto& each) { return std::isnan(each.total.mean) ? 0 : -each.total.mean; });
  return indices;
}

std::vector<TitledRows> dependence_tables(const Plan& plan, const Result& result) {
  std::vector<Shown> shown = shown_estimates(result);
  if (shown.empty()) return {};
  if (differentiates(plan.options)) return {derivative_table(plan, shown)};
  shown.resize(std::min(shown.size(), most_outputs_shown));
  std::vector<TitledRows> tables;
  tables.reserve(shown.size());
  for (const Shown& each : shown)
    tables.push_back(extrapolates(plan.options) ? level_table(plan, each) : index_table(plan, each));
  return tables;
}

std::vector<TitledRows> swept_dependence_tables(const Plan& plan, const Report& report) {
  std::vector<std::string> headings{"the greatest totals"};
  const char* title = "the sensitivity of ";
  if (differentiates(plan.options)) {
    headings = derivative_headings(plan);
    title = "the derivatives of ";
  } else if (extrapolates(plan.options)) {
    headings = {"levels of " + plan.options.extrapolate.parameter, "at the finest", "the limit", "its bias"};
    title = "the limit of ";
  }
  std::vector<TitledRows> tables;
  for (std::size_t point = 0; point < report.points.size(); ++point) {
    const std::vector<Shown> shown = shown_estimates(report.points[point]);
    for (std::size_t i = 0; i < std::min(shown.size(), most_outputs_shown); ++i) {
      if (point == 0) {
        tables.push_back({title + shown[i].name, key_rows(plan.sweep)});
        std::ranges::copy(headings, std::back_inserter(tables[i].rows[0]));
      }
      std::ranges::copy(swept_cells(plan, *shown[i].estimate), std::back_inserter(tables[i].rows[point + 1]));
    }
  }
  return tables;
}

}  // namespace mc::detail
