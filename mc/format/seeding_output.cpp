#include "seeding_output.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "../seeding/family.hpp"
#include "text_output.hpp"

namespace mc::detail {
namespace {

std::string p_text(double p) { return p < 1e-300 ? "< 1e-300" : fmt::format("{:.2g}", p); }

TextRows test_rows(const char* heading, const std::vector<SeedingTest>& tests, const char* failure) {
  TextRows rows{{heading, "", "p", "worst case"}};
  for (const SeedingTest& test : tests)
    rows.push_back({test.name, test.passed ? "pass" : failure, p_text(test.p_value), test.worst});
  return rows;
}

std::vector<TextRows> grid_tables(const std::vector<SeedingReport>& reports) {
  TextRows grid{{"generator"}}, failures{{"seeding", "failed tests"}};
  std::ranges::copy(scheme_names(), std::back_inserter(grid[0]));
  for (std::size_t i = 0; i < reports.size(); ++i) {
    if (i % scheme_names().size() == 0) grid.push_back({reports[i].subject.substr(0, reports[i].subject.find(' '))});
    grid.back().emplace_back(reports[i].passed ? "pass" : "FAIL");
    std::vector<std::string> failed;
    for (const SeedingTest& test : reports[i].tests) {
      if (!test.passed) failed.push_back(test.name);
    }
    if (!failed.empty()) failures.push_back({reports[i].subject, fmt::format("{}", fmt::join(failed, ", "))});
  }
  return {grid, failures};
}

TextRows effect_rows(const std::vector<Effect>& effects) {
  TextRows rows{{"output", "", "p", "bias", "a run's error", "scatter / error (reference)", "coverage (reference)"}};
  for (const Effect& e : effects) {
    rows.push_back({e.output, e.p_value >= failing_p ? "pass" : "FAIL", p_text(e.p_value),
                    with_error(e.bias, e.bias_error), rounded(e.error, e.error),
                    fmt::format("{:.2f} ({:.2f})", e.suspect.scatter, e.reference.scatter),
                    fmt::format("{:.0f}% ({:.0f}%)", 100 * e.suspect.coverage, 100 * e.reference.coverage)});
  }
  return rows;
}

}  // namespace

bool SeedingOutcome::passed() const {
  return std::ranges::all_of(reports, &SeedingReport::passed) &&
         std::ranges::all_of(effects, [](const Effect& effect) { return effect.p_value >= failing_p; });
}

std::string SeedingOutcome::verdict() const {
  if (reports.size() == 1) return reports[0].verdict + (effects.empty() ? "" : " " + effect_verdict(effects));
  return fmt::format(
      "{} of {} seedings failed, over {} streams and {} draws. Seed by subsequence: curand_init(seed, k, 0, &state).",
      std::ranges::count(reports, false, &SeedingReport::passed), reports.size(), reports[0].streams, reports[0].draws);
}

std::vector<TextRows> seeding_tables(const SeedingOutcome& outcome) {
  if (outcome.reports.size() > 1) return grid_tables(outcome.reports);
  const SeedingReport& report = outcome.reports[0];
  std::vector<TextRows> tables{test_rows("across streams", report.tests, "FAIL")};
  if (!report.generator_tests.empty())
    tables.push_back(test_rows("the generator itself", report.generator_tests, "flaw"));
  if (!outcome.effects.empty()) tables.push_back(effect_rows(outcome.effects));
  return tables;
}

std::string seeding_text(const SeedingOutcome& outcome) {
  std::string text;
  for (const TextRows& rows : seeding_tables(outcome)) text += table_text(rows) + "\n";
  return text + outcome.verdict() + "\n";
}

}  // namespace mc::detail
