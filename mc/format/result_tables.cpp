// The tables that the summary and the web page share.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "../file/output_fields.hpp"
#include "text_output.hpp"

namespace mc::detail {
namespace {

constexpr std::size_t most_columns = 8, most_spread_tables = 8;

/// As "price: few_hits; delta: sobol_ties rounding".
std::string point_doubts_text(const Result& result) {
  std::vector<std::string> parts;
  for (const Output& output : result.outputs) {
    const std::vector<std::string> doubts = doubts_of(output);
    if (!doubts.empty()) parts.push_back(output.name + ": " + doubts_text(doubts));
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

/// Adds an estimate's quantiles, and what follows from them, to a row. The first row adds the headings too.
void add_spread(const Estimate& e, TextRows& rows, std::size_t row) {
  const auto add = [&](const std::string& heading, const std::string& cell) {
    if (row == 1) rows[0].push_back(heading);
    rows[row].push_back(cell);
  };
  for (const Quantile& q : e.quantiles)
    add(fmt::format("{} quantile", q.p), rounded(q.value, error_of_interval(q.low, q.high)));
  for (const auto& [p, value, error] : e.expected_shortfall)
    add(fmt::format("{} expected shortfall", p), with_error(value, error));
  if (e.shortest_interval.p > 0) add(fmt::format("shortest {} interval", e.shortest_interval.p), shortest_text(e));
}

bool has_spread(const Estimate& e) {
  return !e.quantiles.empty() || !e.expected_shortfall.empty() || e.shortest_interval.p > 0;
}

TextRows mean_rows(const Plan& plan, const Report& report) {
  const Sweep& sweep = plan.sweep;
  TextRows rows = key_rows(sweep);
  for (std::size_t point = 0; point < report.points.size(); ++point) {
    auto& row = rows[point + 1];
    const auto add = [&](const std::string& heading, double mean, double error) {
      if (point == 0) rows[0].push_back(heading);
      row.push_back(with_error(mean, error));
    };
    const std::vector<Output>& outputs = report.points[point].outputs;
    for (std::size_t i = 0; i < outputs.size() && row.size() < sweep.keys.size() + most_columns; ++i) {
      if (binned(outputs[i])) continue;
      const std::size_t last = shown_element(outputs[i]);
      const Estimate& estimate = outputs[i].elements[last];
      add(element_name(outputs[i], last), estimate.mean, estimate.error);
      if (plan.options.differences) add("less the first", estimate.difference.mean, estimate.difference.error);
    }
  }
  std::vector<std::string> doubts(report.points.size());
  std::ranges::transform(report.points, doubts.begin(), point_doubts_text);
  if (std::ranges::all_of(doubts, &std::string::empty)) return rows;
  rows[0].emplace_back("doubts");
  for (std::size_t point = 0; point < doubts.size(); ++point) rows[point + 1].push_back(doubts[point]);
  return rows;
}

/// The first few of each point.
TitledRows drivers_by_point(const Plan& plan, const Report& report) {
  TextRows rows = key_rows(plan.sweep);
  rows[0].emplace_back("inputs, and their shares");
  for (std::size_t point = 0; point < report.points.size(); ++point) {
    std::vector<std::string> parts;
    for (const Result::Driver& driver : report.points[point].drivers) {
      if (parts.size() < 3) parts.push_back(fmt::format("{} {:.0f}%", driver.input, 100 * driver.share));
    }
    rows[point + 1].push_back(fmt::format("{}", fmt::join(parts, ", ")));
  }
  return {"what drives " + plan.options.importance.output, rows};
}

std::string percent_text(double share) { return std::isnan(share) ? "n/a" : fmt::format("{:.1f}%", 100 * share); }

TitledRows ladders_by_point(const Plan& plan, const Report& report) {
  TextRows rows = key_rows(plan.sweep);
  rows[0].insert(rows[0].end(), {"least swap rate", "round trips"});
  for (std::size_t point = 0; point < report.points.size(); ++point) {
    const Result& result = report.points[point];
    rows[point + 1].push_back(percent_text(std::ranges::min(result.swap_rates)));
    rows[point + 1].push_back(with_commas(result.round_trips));
  }
  return {"the ladder of " + plan.options.tempering.parameter, rows};
}

/// The points that may be the best, and the nearest few that are not.
TitledRows ranking_table(const Plan& plan, const Report& report, const Ranking& ranking) {
  const std::string& name = ranked_output(plan.options);
  const auto estimate = [&](std::size_t point) -> const Estimate& { return report.points[point][name]; };
  std::vector<std::size_t> order(report.points.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t point) {
    const Estimate::Standing& standing = estimate(point).standing;
    return std::pair(!standing.may_be_best, std::isnan(standing.behind.mean) ? infinity : standing.behind.mean);
  });
  order.resize(std::min(order.size(), ranking.contenders.size() + 3));
  const TextRows keys = key_rows(plan.sweep);
  TextRows rows{keys[0]};
  rows[0].insert(rows[0].end(), {name, "behind the best", ""});
  for (const std::size_t point : order) {
    const Estimate& e = estimate(point);
    const char* verdict = e.standing.may_be_best ? "may be the best" : "ruled out";
    auto& row = rows.emplace_back(keys[point + 1]);
    row.insert(row.end(), {with_error(e.mean, e.error),
                           e.standing.best ? "" : with_error(e.standing.behind.mean, e.standing.behind.error),
                           e.standing.best ? "the best mean" : verdict});
  }
  const std::size_t rivals = ranking.contenders.size() - 1;
  return {fmt::format("{} is {} at {}; at 95% confidence {}", name,
                      plan.options.minimize.empty() ? "greatest" : "least", plan.sweep.label(ranking.best),
                      rivals == 0 ? "every other point is ruled out" : fmt::format("{} more may be the best", rivals)),
          rows};
}

}  // namespace

std::size_t shown_element(const Output& output) {
  return output.elements.size() / (output.tempered ? output.axes[0].values.size() : 1) - 1;
}

Result split_by_rung(Result result) {
  for (Output& whole : std::exchange(result.outputs, {})) {
    if (!whole.tempered || whole.axes.size() == 1) {
      result.outputs.push_back(std::move(whole));
      continue;
    }
    const Axis& ladder = whole.axes.front();
    for (std::size_t rung = 0; rung < ladder.values.size(); ++rung) {
      const auto part = [&]<class T>(const std::vector<T>& all) {
        const std::size_t each = all.size() / ladder.values.size();
        return std::vector<T>(all.data() + rung * each, all.data() + (rung + 1) * each);
      };
      result.outputs.push_back({fmt::format("{} at {} = {:g}", whole.name, ladder.name, ladder.values[rung]),
                                whole.help,
                                whole.kind,
                                {whole.axes.begin() + 1, whole.axes.end()},
                                part(whole.elements),
                                part(whole.outside),
                                part(whole.bin_sizes)});
    }
  }
  return result;
}

TitledRows ladder_table(const Plan& plan, const Result& result) {
  if (result.swap_rates.empty()) return {};
  const auto& [parameter, values] = plan.options.tempering;
  TextRows rows{{"from " + parameter, "to", "swaps accepted"}};
  for (std::size_t i = 0; i < result.swap_rates.size(); ++i)
    rows.push_back(
        {fmt::format("{:g}", values[i]), fmt::format("{:g}", values[i + 1]), percent_text(result.swap_rates[i])});
  return {fmt::format("the ladder, with {} round trips", with_commas(result.round_trips)), rows};
}

TextRows key_rows(const Sweep& sweep) {
  TextRows rows{sweep.keys};
  for (std::size_t point = 0; point < sweep.size(); ++point) {
    auto& row = rows.emplace_back();
    for (std::size_t key = 0; key < sweep.keys.size(); ++key) row.push_back(sweep.value(key, point).brief());
  }
  return rows;
}

std::optional<Ranking> ranking_of(const Plan& plan, const Report& report) {
  const std::string& name = ranked_output(plan.options);
  Ranking ranking;
  for (std::size_t point = 0; !name.empty() && point < report.points.size(); ++point) {
    const Estimate::Standing& standing = report.points[point][name].standing;
    if (standing.best) ranking.best = point;
    if (standing.may_be_best) ranking.contenders.push_back(point);
  }
  return ranking.contenders.empty() ? std::nullopt : std::optional(ranking);
}

double weight_in_bins(const Output& tally) {
  double weight = 0;
  for (std::size_t bin = 0; bin < tally.elements.size(); ++bin)
    weight += tally.elements[bin].mean * (tally.bin_sizes.empty() ? 1 : tally.bin_sizes[bin]);
  return weight;
}

double total_of(const std::vector<Estimate>& bins) {
  return std::accumulate(bins.begin(), bins.end(), 0.0, [](double sum, const Estimate& bin) { return sum + bin.mean; });
}

TitledRows array_spread_table(const Output& output) {
  if (output.axes.empty() || !has_spread(output.elements.front())) return {};
  const bool flat = output.axes.size() == 1;
  TextRows rows{{flat ? output.axes[0].name : ""}};
  for (std::size_t i = 0; i < output.elements.size(); ++i) {
    rows.push_back({flat ? fmt::format("{:g}", output.axes[0].values[i]) : element_name(output, i)});
    add_spread(output.elements[i], rows, i + 1);
  }
  return {"the spread of " + output.name, rows};
}

TitledRows driver_table(const Plan& plan, const Result& result) {
  if (result.drivers.empty()) return {};
  TextRows rows{{"input", "share", "shift in standard deviations"}};
  double rest = 1;
  for (const auto& [input, share, shift] : result.drivers) {
    if (rows.size() > most_columns || (share < 0.005 && rows.size() > 1)) break;
    rows.push_back({input, fmt::format("{:.1f}%", 100 * share), fmt::format("{:+.2f}", shift)});
    rest -= share;
  }
  if (rest >= 0.005) rows.push_back({"the others", fmt::format("{:.1f}%", 100 * rest), ""});
  return {"what drives " + plan.options.importance.output, rows};
}

std::vector<TitledRows> sweep_tables(const Plan& plan, const Report& report) {
  std::vector<TitledRows> tables{{"", mean_rows(plan, report)}};
  if (const std::optional<Ranking> ranking = ranking_of(plan, report))
    tables.push_back(ranking_table(plan, report, *ranking));
  const TextRows keys = key_rows(plan.sweep);
  TextRows tallies = keys;
  for (std::size_t i = 0; i < plan.outputs.size(); ++i) {
    const Output& first = report.points[0].outputs[i];
    if (first.kind == Output::Kind::tally && tallies[0].size() < plan.sweep.keys.size() + most_columns) {
      tallies[0].insert(tallies[0].end(), {first.name, "outside"});
      for (std::size_t point = 0; point < report.points.size(); ++point) {
        const Output& tally = report.points[point].outputs[i];
        for (const double weight : {weight_in_bins(tally), total_of(tally.outside)})
          tallies[point + 1].push_back(fmt::format("{:.4g}", weight));
      }
    }
    const std::size_t shown = shown_element(first);
    if (!has_spread(first.elements[shown]) || tables.size() > most_spread_tables) continue;
    TextRows rows = keys;
    for (std::size_t point = 0; point < report.points.size(); ++point)
      add_spread(report.points[point].outputs[i].elements[shown], rows, point + 1);
    tables.push_back({"the spread of " + element_name(first, shown), rows});
  }
  std::ranges::copy(swept_dependence_tables(plan, report), std::back_inserter(tables));
  if (steers_draws(plan.options)) tables.push_back(drivers_by_point(plan, report));
  if (tempers(plan.options)) tables.push_back(ladders_by_point(plan, report));
  if (plan.tally_bins > 0) tables.push_back({"the weight a sample in each tally's bins, and outside them", tallies});
  return tables;
}

}  // namespace mc::detail
