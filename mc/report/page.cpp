#include "page.hpp"

#include <fmt/format.h>

#include "../file/output_fields.hpp"
#include "../format/text_output.hpp"
#include "../system/process.hpp"

#include "charts.hpp"

namespace mc::detail {
namespace {

constexpr std::size_t most_charts = 24, most_rows = 300;
/// A sweep's points are shown until there are so many, or they take so much of the page.
constexpr std::size_t most_points = 12, most_bytes_of_points = std::size_t{12} << 20;

constexpr const char* style = R"(
body { font: 15px/1.5 system-ui, sans-serif; color: #1c1c1c; background: #fff; max-width: 72rem; margin: 2rem auto; padding: 0 1rem }
h1 { margin-bottom: 0; overflow-wrap: anywhere } h2 { margin-top: 2rem; font-size: 1.15rem } p { margin: .4rem 0 }
.scroll { overflow: auto; max-height: 28rem; margin: .8rem 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { text-align: left; padding: .2rem 1.4rem .2rem 0; border-bottom: 1px solid #e4e4e4; white-space: nowrap }
th { position: sticky; top: 0; background: #fff } h3 { font-size: 1rem; margin: 1rem 0 0 }
details { border-top: 1px solid #e4e4e4; padding: .5rem 0 } summary { cursor: pointer; font-weight: 600 }
td.FAIL, td.flaw { color: #b3261e; font-weight: 600 } td.pass { color: #1b6e3c }
.warning { background: #fff4e0; border-left: 4px solid #e69f00; padding: .4rem .8rem; overflow-wrap: anywhere }
.charts { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 28rem), 1fr)); gap: 1rem }
figure { margin: 0 } figcaption { font-weight: 600 } svg { width: 100%; height: auto }
pre { background: #f5f5f5; padding: .8rem; overflow: auto; max-height: 28rem }
@media (max-width: 30rem) { table, pre { font-size: 13px } th, td { padding-right: .8rem } }
)";

std::string element(const std::string& tag, const std::string& text, const std::string& type = "") {
  return fmt::format("<{0}{1}>{2}</{0}>\n", tag, type.empty() ? "" : " class=\"" + type + "\"", escaped(text));
}

std::string table(const TextRows& rows) {
  std::string html = "<div class=\"scroll\"><table>\n";
  for (std::size_t i = 0; i < std::min(rows.size(), most_rows); ++i) {
    html += "<tr>";
    for (const std::string& cell : rows[i])
      html += element(i == 0 ? "th" : "td", cell, cell == "pass" || cell == "FAIL" || cell == "flaw" ? cell : "");
    html += "</tr>\n";
  }
  html += "</table></div>\n";
  return html + (rows.size() > most_rows
                     ? element("p", fmt::format("{} more rows are left out; `mcsim show --csv` prints them all.",
                                                rows.size() - most_rows))
                     : "");
}

std::string titled_table(const TitledRows& titled) {
  return titled.rows.empty() ? "" : (titled.title.empty() ? "" : element("h3", titled.title)) + table(titled.rows);
}

std::string section(const std::string& title, const std::vector<Chart>& charts) {
  std::string html;
  for (std::size_t i = 0; i < std::min(charts.size(), most_charts); ++i) {
    const std::string svg = draw(charts[i]);
    if (!svg.empty()) html += "<figure>" + element("figcaption", charts[i].title) + svg + "</figure>\n";
  }
  if (html.empty()) return "";
  return (title.empty() ? "" : element("h2", title)) + "<div class=\"charts\">\n" + html + "</div>\n" +
         (charts.size() > most_charts
              ? element("p", fmt::format("{} more charts are left out.", charts.size() - most_charts))
              : "");
}

std::string page(const std::string& title, const std::string& body) {
  return fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
      "<meta name=\"viewport\" content=\"width=device-width, "
      "initial-scale=1\">\n{}<style>{}</style></head><body>\n{}{}</body></html>\n",
      element("title", title), style, element("h1", title), body);
}

void add_spread_rows(const std::string& name, const Estimate& e, TextRows& quantiles, TextRows& tails) {
  for (const Quantile& q : e.quantiles) {
    const double error = error_of_interval(q.low, q.high);
    quantiles.push_back({name, fmt::format("{}", q.p), rounded(q.value, error), interval_text(q.low, q.high, error)});
  }
  for (const auto& [p, value, error] : e.expected_shortfall)
    tails.push_back({name, fmt::format("expected shortfall at {}", p), with_error(value, error)});
  if (e.shortest_interval.p > 0)
    tails.push_back({name, fmt::format("shortest interval that holds {}", e.shortest_interval.p), shortest_text(e)});
}

/// Where each tally's weight went.
std::string tally_table(const Result& result) {
  TextRows rows{{"tally", "where", "weight a sample"}};
  for (const Output& tally : result.outputs) {
    if (tally.kind != Output::Kind::tally) continue;
    rows.push_back({tally.name, "in its bins", fmt::format("{:.4g}", weight_in_bins(tally))});
    if (total_of(tally.outside) == 0) rows.push_back({"", "outside them", "0"});
    for (std::size_t i = 0; i < tally.outside.size(); ++i) {
      const Axis& axis = tally.axes[i / 3];
      const std::string where[] = {fmt::format("{} under {:g}", axis.name, axis.values.front()),
                                   fmt::format("{} over {:g}", axis.name, axis.values.back()), axis.name + " NaN"};
      const Estimate& e = tally.outside[i];
      if (e.mean != 0) rows.push_back({"", where[i % 3], with_error(e.mean, e.error)});
    }
  }
  return rows.size() > 1 ? table(rows) : "";
}

std::string estimates(const Plan& plan, const Result& result) {
  TextRows rows{{"output", "mean ± standard error", "95% for the mean", "sd of a sample", "doubts", ""}};
  TextRows quantiles{{"output", "quantile", "value", "95% for the quantile"}}, tails{{"output", "", "value"}};
  for (const Output& output : result.outputs) {
    if (binned(output)) {
      const std::string doubted = doubted_bins_text(output);
      if (!doubted.empty()) rows.push_back({output.name, "", "", "", doubted, output.help});
      continue;
    }
    for (std::size_t i = 0; i < output.elements.size(); ++i) {
      const Estimate& e = output.elements[i];
      const std::string gain = gain_text(e);
      rows.push_back({element_name(output, i), with_error(e.mean, e.error), mean_interval_text(e),
                      e.variance >= 0 ? fmt::format("{:.4g}", std::sqrt(e.variance)) : "", doubts_text(e.doubts),
                      output.help + (gain.empty() || output.help.empty() ? "" : "; ") + gain});
      add_spread_rows(rows.back()[0], e, quantiles, tails);
    }
  }
  std::string html = table(rows) + (quantiles.size() > 1 ? table(quantiles) : "") +
                     (tails.size() > 1 ? table(tails) : "") + tally_table(result) +
                     titled_table(driver_table(plan, result)) + titled_table(ladder_table(plan, result));
  for (const TitledRows& each : dependence_tables(plan, result)) html += titled_table(each);
  return html + section("", dependence_charts(plan, result));
}

/// The point that was asked for; or else all, or some from end to end. Each opens when it is clicked.
std::string point_sections(const Plan& plan, const Report& report, std::optional<std::size_t> wanted) {
  const Sweep& sweep = plan.sweep;
  const auto point_section = [&](std::size_t point, bool open) {
    const Result result = split_by_rung(report.points[point]);
    return (open ? "<details open>" : "<details>") +
           element("summary", fmt::format("Point {}: {}", point, sweep.label(point))) + estimates(plan, result) +
           section("", point_charts(plan, result)) + "</details>\n";
  };
  std::string html = point_section(wanted.value_or(0), true);
  const std::size_t all = sweep.size();
  const std::size_t shown =
      wanted ? 1 : std::min({all, most_points, std::max<std::size_t>(most_bytes_of_points / html.size(), 1)});
  for (const std::size_t point : end_to_end(all, shown)) {
    if (point > 0) html += point_section(point, false);
  }
  if (shown < all)
    html += element("p", fmt::format("`mcsim report --point P` shows any other, from 0 to {}.", all - 1));
  return element("h2", "At single points") + html;
}

std::string provenance(const Run& run, const std::string& file) {
  TextRows facts{{"mcsim", run.version}};
  for (const auto& [name, value] : run.facts) facts.push_back({name, value});
  const std::string shard = run.shard.count > 1 ? fmt::format(" --shard {}/{}", run.shard.index, run.shard.count) : "";
  return element("h2", "To run it again") +
         element("pre", fmt::format("mcsim show {} --config > again.toml\nmcsim run again.toml{}",
                                    shell_word(file.starts_with('-') ? "./" + file : file), shard)) +
         (run.plan.fingerprint.empty()
              ? ""
              : element("p", "A Python or embedded model takes these options from its own program instead.")) +
         element("pre", rerun_config(run)) +
         (run.plan.source.empty() ? "" : element("h2", "The model's source") + element("pre", run.plan.source)) +
         element("h2", "Where it ran") + table(facts);
}

}  // namespace

std::string run_page(const Run& run, const std::string& file, std::optional<std::size_t> point) {
  const Sweep& sweep = run.plan.sweep;
  const Report report = estimate(run);
  std::string body = element("p", headline(run));
  for (const Warning& warning : report.warnings) body += element("p", warning.text, "warning");
  if (samples_of(run) == 0) return page(file, body + provenance(run, file));
  body += section("The sweep, with 95% intervals", sweep_charts(run.plan, report)) + element("h2", "Estimates");
  if (sweep.keys.empty()) {
    const Result result = split_by_rung(report.points[0]);
    body += estimates(run.plan, result) + section("Distributions and tallies", point_charts(run.plan, result));
  } else {
    for (const TitledRows& each : sweep_tables(run.plan, report)) body += titled_table(each);
    body += point_sections(run.plan, report, point);
  }
  body += section("Convergence" + sweep.at(0) + ", with the 95% band", convergence_charts(run, report.points[0]));
  return page(file, body + provenance(run, file));
}

std::string seeding_page(const SeedingOutcome& outcome) {
  std::string body = element("p", outcome.verdict(), outcome.passed() ? "" : "warning");
  for (const TextRows& rows : seeding_tables(outcome)) body += table(rows);
  if (outcome.reports.size() > 1) {
    for (const SeedingReport& report : outcome.reports) {
      body += element("h2", report.subject);
      for (const TextRows& rows : seeding_tables({.reports = {report}, .effects = {}, .command = ""}))
        body += table(rows);
    }
  }
  return page("Seeding tests", body + element("h2", "To run it again") + element("pre", outcome.command));
}

}  // namespace mc::detail
