// The summary that a terminal shows.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "../file/output_fields.hpp"
#include "text_output.hpp"

namespace mc::detail {
namespace {

constexpr std::size_t most_rows = 60, plot_height = 5;

/// Bars of eighth blocks, with the range under them. Over 64 bins, neighbours are added together.
std::string plot(const std::vector<double>& bins, double low, double high) {
  const auto merged = divide_up<std::size_t>(bins.size(), 64);
  const auto repeats = std::clamp<std::size_t>(64 / bins.size(), 1, 3);
  std::vector<double> heights(divide_up(bins.size(), merged) * repeats);
  for (std::size_t i = 0; i < bins.size() * repeats; ++i) heights[i / merged] += bins[i / repeats];
  const double bottom = std::min(0.0, std::ranges::min(heights)), top = std::ranges::max(heights);
  std::string text;
  for (std::size_t row = plot_height; row-- > 0;) {
    text += "      │";
    for (const double height : heights) {
      const double eighths = top > bottom ? std::ceil((height - bottom) / (top - bottom) * 8 * plot_height) : 0;
      static constexpr const char* blocks[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
      text += blocks[static_cast<int>(std::clamp(eighths - 8.0 * static_cast<double>(row), 0.0, 8.0))];
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += row + 1 == plot_height ? fmt::format("  (top {:.3g})\n", top) : "\n";
  }
  const int digits = 3 + static_cast<int>(portable::log10(std::max(std::abs(low), std::abs(high)) / (high - low)) + 1);
  const std::string left = fmt::format("{:.{}g}", low, digits);
  return text + fmt::format("       {} {:>{}}\n", left, fmt::format("{:.{}g}", high, digits),
                            std::max<std::size_t>(heights.size(), left.size() + 2) - left.size() - 1);
}

std::vector<std::string> estimate_row(const std::string& name, const Estimate& estimate) {
  std::vector<std::string> row{name, with_error(estimate.mean, estimate.error), "", ""};
  if (estimate.high > estimate.low) row[2] = "95% for the mean: " + mean_interval_text(estimate);
  if (estimate.variance > 0) row[3] = fmt::format("sd {:.4g}", std::sqrt(estimate.variance));
  row.push_back(gain_text(estimate));
  row.push_back(estimate.doubts.empty() ? "" : "doubts: " + doubts_text(estimate.doubts));
  return row;
}

std::string tally_text(const Output& tally) {
  std::vector<double> means;
  means.reserve(tally.elements.size());
  for (const Estimate& bin : tally.elements) means.push_back(bin.mean);
  std::vector<std::string> axes, sizes;
  for (const Axis& axis : tally.axes) {
    axes.push_back(axis.name);
    sizes.push_back(std::to_string(axis.values.size() - 1));
  }
  std::string text =
      fmt::format("\n  {}: {} bins over {}", tally.name, fmt::join(sizes, " × "), fmt::join(axes, " and "));
  if (tally.kind == Output::Kind::tally) {
    text += fmt::format(" hold {:.4g} a sample, and {:.4g} fell outside{}", weight_in_bins(tally),
                        total_of(tally.outside), tally.bin_sizes.empty() ? "" : "; each is divided by its size");
  }
  text += "\n";
  if (const std::string doubted = doubted_bins_text(tally); !doubted.empty()) text += "    doubts: " + doubted + "\n";
  const auto finite = [](double mean) { return std::isfinite(mean); };
  const bool drawable = axes.size() == 1 && std::ranges::any_of(means, finite);
  std::ranges::replace_if(means, std::not_fn(finite), 0);
  return text + (drawable ? plot(means, tally.axes[0].values.front(), tally.axes[0].values.back()) : "");
}

std::string distribution_text(const std::string& name, const Estimate& estimate) {
  TextRows rows;
  for (const Quantile& q : estimate.quantiles) {
    const double error = error_of_interval(q.low, q.high);
    rows.push_back(
        {fmt::format("    {} quantile", q.p), rounded(q.value, error), "95%: " + interval_text(q.low, q.high, error)});
  }
  for (const auto& [p, value, error] : estimate.expected_shortfall)
    rows.push_back({fmt::format("    {} expected shortfall", p), with_error(value, error), ""});
  if (const auto& shortest = estimate.shortest_interval; shortest.p > 0)
    rows.push_back({fmt::format("    shortest {} interval", shortest.p), shortest_text(estimate), ""});
  const Histogram histogram = without_empty_end(estimate.histogram);
  if (rows.empty() && histogram.counts.empty()) return "";
  std::string text = fmt::format("\n  the spread of {}{}\n{}", name,
                                 is_logarithmic(histogram) ? ", on a logarithmic axis" : "", table_text(rows));
  if (histogram.counts.empty()) return text;
  return text + plot(heights_of(histogram), histogram.edges.front(), histogram.edges.back());
}

std::string limited(TextRows rows, const SummaryAdvice& advice) {
  const std::size_t count = rows.size();
  rows.resize(std::min(count, most_rows));
  return table_text(rows) +
         (count > most_rows ? fmt::format("  ... and {} more rows; {}\n", count - most_rows, advice.for_rows) : "");
}

std::string titled_text(const TitledRows& table, const SummaryAdvice& advice) {
  return table.rows.empty()
             ? ""
             : "\n" + (table.title.empty() ? "" : "  " + table.title + "\n") + limited(table.rows, advice);
}

std::string point_text(const Result& result, const SummaryAdvice& advice) {
  TextRows rows;
  std::vector<std::string> names;
  std::string details;
  for (const Output& output : result.outputs) {
    if (binned(output)) details += tally_text(output);
    if (rows.size() < most_rows) details += titled_text(array_spread_table(output), advice);
    for (std::size_t i = 0; !binned(output) && i < output.elements.size(); ++i) {
      const std::string name = element_name(output, i);
      rows.push_back(estimate_row(name, output.elements[i]));
      if (output.kind == Output::Kind::value) names.push_back(name);
      if (i == shown_element(output) && rows.size() <= most_rows)
        details += distribution_text(name, output.elements[i]);
    }
  }
  if (!result.covariance.empty() && names.size() <= 8) {
    TextRows matrix{{"covariance"}};
    for (std::size_t i = 0; i < result.covariance.size(); ++i) {
      if (i < names.size()) matrix[0].push_back(names[i]);
      if (i % names.size() == 0) matrix.push_back({names[i / names.size()]});
      matrix.back().push_back(fmt::format("{:.4g}", result.covariance[i]));
    }
    details += "\n" + table_text(matrix);
  }
  return limited(rows, advice) + details;
}

std::string training_text(const Plan& plan) {
  u64 evaluations = 0;
  for (const PlanPoint& point : plan.points) evaluations += point.training.evaluations;
  return steers_draws(plan.options) ? fmt::format(", after a pilot of {},", with_commas(evaluations)) : "";
}

const char* ending_text(StopReason reason) {
  switch (reason) {
    case StopReason::samples:
      break;
    case StopReason::precision:
      return "; it reached its precision goal";
    case StopReason::time_limit:
      return "; it stopped at its time limit";
    case StopReason::interrupted:
      return "; it is not finished";
  }
  return "";
}

}  // namespace

std::string headline(const Run& run) {
  const Plan& plan = run.plan;
  return fmt::format(
      "{}: {} {}{}{}{} in {} on {}{}{}{}", plan.model.substr(plan.model.rfind('/') + 1), with_commas(samples_of(run)),
      plan.options.antithetic ? "antithetic pairs" : "samples",
      plan.chain() ? fmt::format(" over {} chains", run.partials[0].chains.size() / plan.bare_job().chain_cells().size)
                   : "",
      plan.sweep.keys.empty() ? "" : fmt::format(" at each of {} points", with_commas(plan.sweep.size())),
      training_text(plan), duration_text(run.seconds), run.facts.empty() ? run.backend : run.facts.front().second,
      plan.portable() ? ", in portable arithmetic" : "",
      run.shard.count > 1 ? fmt::format(", as shard {} of {}", run.shard.index, run.shard.count) : "",
      ending_text(run.stop_reason));
}

std::string summary_text(const Run& run, const Report& report, const SummaryAdvice& advice) {
  std::string text = headline(run) + "\n";
  if (const auto fact = std::ranges::find(run.facts, advice_fact, &Facts::value_type::first); fact != run.facts.end())
    text += "  " + fact->second + "\n";
  if (samples_of(run) == 0) return text;
  if (run.plan.sweep.keys.empty()) {
    text += "\n" + point_text(tempers(run.plan.options) ? split_by_rung(report.points[0]) : report.points[0], advice);
    text += titled_text(ladder_table(run.plan, report.points[0]), advice);
    for (const TitledRows& table : dependence_tables(run.plan, report.points[0])) text += titled_text(table, advice);
    return text + titled_text(driver_table(run.plan, report.points[0]), advice);
  }
  for (const TitledRows& table : sweep_tables(run.plan, report)) text += titled_text(table, advice);
  return text + (run.plan.tally_bins > 0 ? fmt::format("  {}\n", advice.for_bins) : "");
}

}  // namespace mc::detail
