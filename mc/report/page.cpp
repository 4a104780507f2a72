#include "page.hpp"

#include <fmt/format.h>

#include "../file/output_fields.hpp"
#include "../format/text_output.hpp"
#include "../system/process.hpp"

#include "charts.hpp"

namespace mc::detail {
namespace {

constexpr std::size_t most_charts = 24, most_rows = 300;

constexpr const char* style = R"(
body { font: 15px/1.5 system-ui, sans-serif; color: #1c1c1c; background: #fff; max-width: 72rem; margin: 2rem auto; padding: 0 1rem }
h1 { margin-bottom: 0 } h2 { margin-top: 2rem; font-size: 1.15rem } p { margin: .4rem 0 }
.scroll { overflow: auto; max-height: 28rem; margin: .8rem 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { text-align: left; padding: .2rem 1.4rem .2rem 0; border-bottom: 1px solid #e4e4e4 }
td.FAIL, td.flaw { color: #b3261e; font-weight: 600 } td.pass { color: #1b6e3c }
.warning { background: #fff4e0; border-left: 4px solid #e69f00; padding: .4rem .8rem }
.charts { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 28rem), 1fr)); gap: 1rem }
figure { margin: 0 } figcaption { font-weight: 600 } svg { width: 100%; height: auto }
pre { background: #f5f5f5; padding: .8rem; overflow: auto; max-height: 28rem }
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

std::string section(const std::string& title, const std::vector<Chart>& charts) {
  std::string html;
  for (std::size_t i = 0; i < std::min(charts.size(), most_charts); ++i) {
    const std::string svg = draw(charts[i]);
    if (!svg.empty()) html += "<figure>" + element("figcaption", charts[i].title) + svg + "</figure>\n";
  }
  if (html.empty()) return "";
  return element("h2", title) + "<div class=\"charts\">\n" + html + "</div>\n" +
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
    const double error = (q.high - q.low) / 4;
    quantiles.push_back({name, fmt::format("{}", q.p), rounded(q.value, error), interval_text(q.low, q.high, error)});
  }
  for (const auto& [p, value, error] : e.expected_shortfall)
    tails.push_back({name, fmt::format("expected shortfall at {}", p), with_error(value, error)});
  if (e.shortest_interval.p > 0)
    tails.push_back({name, fmt::format("shortest interval that holds {}", e.shortest_interval.p), shortest_text(e)});
}

std::string estimates(const Result& result) {
  TextRows rows{{"output", "mean ± standard error", "95% for the mean", "sd of a sample", "doubts", ""}};
  TextRows quantiles{{"output", "quantile", "value", "95% for the quantile"}}, tails{{"output", "", "value"}};
  for (const Output& output : result.outputs) {
    if (output.kind == Output::Kind::tally) {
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
  return table(rows) + (quantiles.size() > 1 ? table(quantiles) : "") + (tails.size() > 1 ? table(tails) : "");
}

std::string provenance(const Run& run, const std::string& file) {
  TextRows facts{{"mcsim", run.version}};
  for (const auto& [name, value] : run.facts) facts.push_back({name, value});
  const std::string shard = run.shard.count > 1 ? fmt::format(" --shard {}/{}", run.shard.index, run.shard.count) : "";
  return element("h2", "To run it again") +
         element("pre", fmt::format("mcsim show {} --config > again.toml\nmcsim run again.toml{}",
                                    shell_word(file.starts_with('-') ? "./" + file : file), shard)) +
         element("pre", rerun_config(run)) +
         (run.plan.source.empty() ? "" : element("h2", "The model's source") + element("pre", run.plan.source)) +
         element("h2", "Where it ran") + table(facts);
}

}  // namespace

std::string run_page(const Run& run, const std::string& file) {
  const Sweep& sweep = run.plan.sweep;
  const Report report = estimate(run);
  const std::string at = sweep.at(0);
  std::string body = element("p", headline(run));
  for (const Warning& warning : report.warnings) body += element("p", warning.text, "warning");
  body += section("The sweep, with 95% intervals", sweep_charts(run.plan, report));
  body += element("h2", "Estimates") +
          (sweep.keys.empty() ? estimates(report.points[0]) : table(sweep_rows(run.plan, report)));
  body += section("Distributions and tallies" + at, point_charts(report.points[0]));
  body += section("Convergence" + at + ", with the 95% band", convergence_charts(run, report.points[0]));
  return page(file, body + provenance(run, file));
}

std::string seeding_page(const SeedingOutcome& outcome) {
  std::string body = element("p", outcome.verdict(), outcome.passed() ? "" : "warning");
  for (const TextRows& rows : seeding_tables(outcome)) body += table(rows);
  for (const SeedingReport& report : outcome.reports) {
    if (outcome.reports.size() == 1) break;
    body += element("h2", report.subject);
    for (const TextRows& rows : seeding_tables({{report}, {}, ""})) body += table(rows);
  }
  return page("Seeding tests", body + element("h2", "To run it again") + element("pre", outcome.command));
}

}  // namespace mc::detail
